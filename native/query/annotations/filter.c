/* Parses and applies the Log's filter. Any text is a valid one, so that it works while it is typed.
 */
#include "query/annotations/filter.h"

#include "base/text.h"

enum field {
    FIELD_TEXT,
    FIELD_KIND,
    FIELD_GROUP,
    FIELD_CHANNEL,
    FIELD_THREAD,
    FIELD_ANY,
    FIELD_LONGER,
    FIELD_SHORTER,
};

struct pl_filter_term {
    enum field field;
    bool is_negated;
    const char *text;
    double duration_ns;
};

/* Not strtod, whose decimal point depends on the locale of the program around the library. */
static bool parse_duration(const char *text, double *duration_ns)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"ns", 1}, {"us", 1e3}, {"\xc2\xb5s", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"", 1e9}};
    const char *next = text;
    double digits = 0;
    double divisor = 0;
    for (; (*next >= '0' && *next <= '9') || (*next == '.' && divisor == 0); next++) {
        digits = *next == '.' ? digits : digits * 10 + (*next - '0');
        divisor = *next == '.' ? 1 : divisor * 10;
    }
    for (size_t i = 0; next > text && i < PL_COUNT_OF(units); i++) {
        if (pl_equals(next, units[i].name)) {
            *duration_ns = digits * units[i].ns / PL_MAX(divisor, 1);
            return true;
        }
    }
    return false;
}

static struct pl_filter_term parse_term(const char *word, bool is_quoted)
{
    static const char *const prefixes[] = {"text:", "kind:", "group:", "channel:", "thread:"};
    struct pl_filter_term term = {FIELD_ANY, .is_negated = !is_quoted && *word == '-' && word[1]};
    term.text = word + term.is_negated;
    if (is_quoted)
        return term;
    if ((*term.text == '>' || *term.text == '<') &&
        parse_duration(term.text + 1, &term.duration_ns))
        term.field = *term.text == '>' ? FIELD_LONGER : FIELD_SHORTER;
    for (enum field field = 0; field < PL_COUNT_OF(prefixes) && term.field == FIELD_ANY; field++) {
        if (pl_starts_with(term.text, prefixes[field])) {
            term.field = field;
            term.text += strlen(prefixes[field]);
        }
    }
    return term;
}

struct pl_error *pl_entry_filter_init(struct pl_entry_filter *filter, struct pl_request *request)
{
    const char *next = request->query.filter ? request->query.filter : "";
    char *words;
    *filter = (struct pl_entry_filter){.model = request->model};
    PL_TRY_ARRAY(&request->arena, words, strlen(next));
    PL_TRY_ARRAY(&request->arena, filter->terms, strlen(next));
    while (*(next += strspn(next, " "))) {
        const char *word = words;
        bool is_quoted = *next == '"';
        for (bool is_inside = false; *next && (is_inside || *next != ' '); next++) {
            if (*next == '"')
                is_inside = !is_inside;
            else
                *words++ = *next;
        }
        words++;
        filter->terms[filter->count++] = parse_term(word, is_quoted);
    }
    return NULL;
}

static bool meets(const struct pl_model *model, const struct pl_filter_term *term,
                  const struct pl_entry *entry)
{
    const struct pl_report_track *track = &model->tracks.items[entry->track];
    double duration_ns = (double)(entry->end_ns - entry->start_ns);
    if (term->field > FIELD_ANY)
        return pl_track_has_spans(track) &&
               (term->field == FIELD_LONGER ? duration_ns > term->duration_ns
                                            : duration_ns < term->duration_ns);
    const char *fields[] = {entry->text, pl_track_kind_name(track), track->group, track->name,
                            model->threads.items[entry->thread].name};
    for (enum field field = 0; field < FIELD_ANY; field++) {
        bool is_asked = term->field == field || (term->field == FIELD_ANY && field != FIELD_KIND);
        if (is_asked && strcasestr(fields[field], term->text))
            return true;
    }
    return false;
}

bool pl_entry_filter_passes(const struct pl_entry_filter *filter, const struct pl_entry *entry)
{
    for (size_t i = 0; i < filter->count; i++) {
        if (meets(filter->model, &filter->terms[i], entry) == filter->terms[i].is_negated)
            return false;
    }
    return true;
}
