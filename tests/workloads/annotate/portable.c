/* Uses every call, in what is both C and C++, after a header that fixes the C library's features.
 * Built with and without SECOND, it is the two files of one program. */
#include <errno.h>

#include "pathline_annotate.h"

void second_file(void);

#ifdef SECOND
void second_file(void)
{
    pathline_span_end("portable");
}
#else
int main(void)
{
    errno = EDOM;
    pathline_span_beginf("portable", "across %d files", 2);
#ifdef __cplusplus
    {
        pathline::span scope("portable", "inner");
    }
#else
    pathline_span_begin("portable", "inner");
    pathline_span_end("portable");
#endif
    second_file();
    pathline_marker(NULL);
    pathline_markerf("formatted");
    pathline_counter_set("wide", "", INT64_C(-5000000000));
    pathline_counter_add("amount", "bytes", 7);
    return errno != EDOM;
}
#endif
