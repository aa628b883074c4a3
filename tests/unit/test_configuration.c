/* A configuration comes back from its file as it was, whatever its values hold. */
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "capture/configuration.h"
#include "support/check.h"

static struct pl_configuration *configure(const char *const *pairs)
{
    struct pl_configuration *configuration;
    assert_ok(pl_configuration_create(&configuration));
    for (; *pairs; pairs += 2)
        assert_ok(pl_configuration_add(configuration, pairs[0], pairs[1]));
    return configuration;
}

#define CONFIGURE(...) configure((const char *[]){__VA_ARGS__, NULL})

static struct pl_configuration *save_and_load(const struct pl_configuration *saved,
                                              const char *folder)
{
    PL_AUTO_FREE char *path = pl_format("%s/a.plconf", folder);
    struct pl_configuration *loaded;
    assert_ok(pl_configuration_save(saved, path));
    assert_ok(pl_configuration_load(path, &loaded));
    return loaded;
}

static void every_short_value_survives(void **state)
{
    static const char letters[] = "a #'\"\\=\t";
    const size_t count = strlen(letters);
    for (size_t code = 0; code < count * count * count; code++) {
        const char value[] = {letters[code % count], letters[code / count % count],
                              letters[code / count / count], '\0'};
        PL_AUTO_BUFFER struct pl_buffer command = {0};
        pl_buffer_print(&command, "./run #1 ");
        pl_words_put(&command, value);
        PL_AUTO_CONFIGURATION struct pl_configuration *saved =
            CONFIGURE("cwd", value, "command", pl_buffer_text(&command));
        PL_AUTO_CONFIGURATION struct pl_configuration *loaded = save_and_load(saved, *state);
        assert_string_equal(loaded->options.working_directory, value);
        assert_int_equal(loaded->options.command_count, 3);
        assert_string_equal(loaded->options.command[1], "#1");
        assert_string_equal(loaded->options.command[2], value);
    }
}

static void paths_of_the_host_move_with_the_file(void **state)
{
    PL_AUTO_FREE char *top = pl_path_resolve(*state);
    PL_AUTO_FREE char *before = pl_format("%s/before", top);
    PL_AUTO_FREE char *after = pl_format("%s/after", top);
    PL_AUTO_FREE char *inside = pl_format("%s/build/app", before);
    PL_AUTO_FREE char *beside = pl_format("%s-root", before);
    assert_ok(pl_folder_create(before));
    PL_AUTO_CONFIGURATION struct pl_configuration *saved =
        CONFIGURE("image", inside, "sysroot", beside, "cwd", inside);
    pl_configuration_destroy(save_and_load(saved, before));
    assert_ok(pl_file_rename(before, after));

    PL_AUTO_FREE char *path = pl_format("%s/a.plconf", after);
    PL_AUTO_FREE char *moved = pl_format("%s/build/app", after);
    PL_AUTO_CONFIGURATION struct pl_configuration *loaded = NULL;
    assert_ok(pl_configuration_load(path, &loaded));
    assert_string_equal(loaded->settings.items[0].value, moved);
    assert_string_equal(loaded->settings.items[1].value, beside);
    assert_string_equal(loaded->options.working_directory, inside);
}

static void what_cannot_come_back_is_not_saved(void **state)
{
    PL_AUTO_FREE char *path = pl_format("%s/a.plconf", (const char *)*state);
    PL_AUTO_CONFIGURATION struct pl_configuration *lines = CONFIGURE("env", "A=1\nsudo = yes");
    assert_fails(pl_configuration_save(lines, path), PL_ERROR_ARGUMENT, "several lines");
    PL_AUTO_CONFIGURATION struct pl_configuration *proxy =
        CONFIGURE("ssh-option", "ProxyCommand=true");
    assert_fails(pl_configuration_save(proxy, path), PL_ERROR_PERMISSION, "ProxyCommand");
    assert_int_equal(pl_path_info(path).kind, PL_FILE_ABSENT);
}

static void an_older_caller_gets_only_its_own_fields(void **state)
{
    (void)state;
    PL_AUTO_CONFIGURATION struct pl_configuration *configuration = CONFIGURE("rate", "low");
    const uint32_t size = offsetof(struct pl_capture_options, user);
    struct pl_capture_options options = {.size = size};
    assert_ok(pl_configuration_fill(configuration, &options));
    assert_int_equal(options.size, size);
    assert_int_equal(options.rate_hz, 101);
    assert_ok(pl_configuration_add(configuration, "user", "www"));
    assert_fails(pl_configuration_fill(configuration, &options), PL_ERROR_UNSUPPORTED, "newer");
    assert_null(options.user);
}

int main(void)
{
    const struct CMUnitTest configuration[] = {
        scratch_test(every_short_value_survives),
        scratch_test(paths_of_the_host_move_with_the_file),
        scratch_test(what_cannot_come_back_is_not_saved),
        cmocka_unit_test(an_older_caller_gets_only_its_own_fields),
    };
    return cmocka_run_group_tests(configuration, NULL, NULL);
}
