/* Rounds figures and chooses their prefixes. */
#include "query/phrase.h"

#include <math.h>
#include <stdio.h>

#include "base/text.h"

struct pl_phrase pl_say_amount(double amount, const char *unit)
{
    static const char *const prefixes[] = {"n", "µ", "m", "", "k", "M", "G", "T"};
    const size_t no_prefix = 3;
    const double step = 1000;
    bool is_time = pl_equals(unit, "s");
    bool is_symbol = is_time || pl_equals(unit, "Hz") || pl_equals(unit, "W") ||
                     pl_equals(unit, "J") || pl_equals(unit, "V") || pl_equals(unit, "A");
    size_t prefix = no_prefix;
    for (; !is_time && fabs(amount) >= step && prefix + 1 < PL_COUNT_OF(prefixes); prefix++)
        amount /= step;
    for (; is_symbol && amount != 0 && fabs(amount) < 1 && prefix; prefix--)
        amount *= step;
    bool is_whole = amount == floor(amount) && prefix == no_prefix && !is_symbol;
    int decimals = is_whole || amount == 0 || fabs(amount) >= 100 ? 0 : fabs(amount) >= 10 ? 1 : 2;
    bool has_gap = prefix != no_prefix || (*unit && *unit != '%' && *unit != '/');
    struct pl_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.*f%s%s%s%.24s", decimals, amount,
             has_gap ? " " : "", prefixes[prefix],
             prefix != no_prefix && !is_symbol && *unit ? " " : "", unit);
    return phrase;
}
