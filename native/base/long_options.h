/* getopt_long takes any unambiguous start of a name, which a later release's option could make
 * ambiguous. So that no script comes to rely on that, names must be whole. */
#ifndef PL_BASE_LONG_OPTIONS_H
#define PL_BASE_LONG_OPTIONS_H

#include <getopt.h>

#include "base/text.h"

/* As getopt_long, but an abbreviation gives '?', with `optind` just past it. */
static inline int pl_next_option(int count, char **words, const char *letters,
                                 const struct option *options)
{
    int index = -1;
    int code = getopt_long(count, words, letters, options, &index);
    if (index < 0 || !options[index].name || code == '?' || code == ':')
        return code;
    int place = optind - (optarg && optarg == words[optind - 1] ? 2 : 1);
    if (strcspn(words[place], "=") == strlen("--") + strlen(options[index].name))
        return code;
    optind = place + 1;
    return '?';
}

#endif
