/* cmocka, with assertions for Pathline's errors and a scratch folder for each test. */
#ifndef PL_TESTS_CHECK_H
#define PL_TESTS_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"

#define assert_ok(call) check_ok((call), __FILE__, __LINE__)
/* The error must have `code`, and `words` in its message. */
#define assert_fails(call, code, words) check_fails((call), (code), (words), __FILE__, __LINE__)

void check_ok(struct pl_error *error, const char *file, int line);
void check_fails(struct pl_error *error, enum pl_error_code code, const char *words,
                 const char *file, int line);

/* A test whose `*state` is the path of an empty folder. */
#define scratch_test(test) cmocka_unit_test_setup_teardown(test, scratch_create, scratch_remove)
int scratch_create(void **state);
int scratch_remove(void **state);

#endif
