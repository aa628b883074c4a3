/* Building and reading a rule. */
#include "unwind/rule.h"

const struct pl_saved_register *pl_rule_saved(const struct pl_rule *rule, unsigned index)
{
    for (size_t i = 0; i < rule->saved_count; i++) {
        if (rule->saved[i].index == index)
            return &rule->saved[i];
    }
    return NULL;
}

bool pl_rule_save(struct pl_rule *rule, unsigned index, int64_t offset)
{
    const struct pl_saved_register *known = pl_rule_saved(rule, index);
    size_t place = known ? (size_t)(known - rule->saved) : rule->saved_count;
    if (place == PL_RULE_MOST_SAVED || offset != (int32_t)offset)
        return false;
    rule->saved[place] = (struct pl_saved_register){(uint8_t)index, (int32_t)offset};
    if (!known)
        rule->saved_count++;
    return true;
}
