/* Parses an expression by precedence climbing, to a bounded depth. */
#include <string.h>

#include "base/text.h"
#include "query/timeline/expression.h"

enum {
    MAX_BYTES = 2000,
    MAX_NESTING = 32,
    DECIMAL = 10,
    MAX_EXPONENT = 1000,
    SHOWN_AROUND_MISTAKE = 36,
};

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define DIGITS "0123456789"

struct parser {
    const struct pl_catalogue *catalogue;
    const char *text;
    const char *next;
    unsigned nesting;
    struct pl_expression *expression;
};

/* Longer signs come before their beginnings. */
static const struct binary {
    const char *sign;
    unsigned precedence;
    enum pl_operation operation;
} BINARIES[] = {
    {"||", 1, PL_OPERATION_OR},       {"&&", 2, PL_OPERATION_AND},
    {"==", 3, PL_OPERATION_EQUAL},    {"!=", 3, PL_OPERATION_UNEQUAL},
    {"<=", 4, PL_OPERATION_AT_MOST},  {">=", 4, PL_OPERATION_AT_LEAST},
    {"<", 4, PL_OPERATION_LESS},      {">", 4, PL_OPERATION_GREATER},
    {"+", 5, PL_OPERATION_ADD},       {"-", 5, PL_OPERATION_SUBTRACT},
    {"*", 6, PL_OPERATION_MULTIPLY},  {"/", 6, PL_OPERATION_DIVIDE},
    {"%", 6, PL_OPERATION_REMAINDER},
};

static const struct function {
    const char *name;
    enum pl_operation operation;
    unsigned arguments;
    const char *usage;
} FUNCTIONS[] = {
    {"if", PL_OPERATION_IF, 3, "if takes a condition and two values"},
    {"min", PL_OPERATION_MIN, 2, "min takes two or more values"},
    {"max", PL_OPERATION_MAX, 2, "max takes two or more values"},
    {"abs", PL_OPERATION_ABS, 1, "abs takes one value"},
    {"floor", PL_OPERATION_FLOOR, 1, "floor takes one value"},
    {"ceil", PL_OPERATION_CEIL, 1, "ceil takes one value"},
    {"round", PL_OPERATION_ROUND, 1, "round takes one value"},
    {"rate", PL_OPERATION_RATE, 1, "rate takes one series that is summed, as in rate($cycles)"},
};

static bool starts_character(char byte)
{
    const unsigned char continuation = 0x80;
    const unsigned char top_bits = 0xc0;
    return ((unsigned char)byte & top_bits) != continuation;
}

static uint32_t count_characters(const char *text, const char *end)
{
    uint32_t count = 0;
    for (; text < end; text++)
        count += starts_character(*text);
    return count;
}

/* Always returns false. */
static bool fail(struct parser *parser, const char *start, const char *end, const char *mistake)
{
    parser->expression->mistake = mistake;
    parser->expression->mistake_start = count_characters(parser->text, start);
    parser->expression->mistake_length = count_characters(start, end);
    return false;
}

static bool fail_here(struct parser *parser, const char *mistake)
{
    return fail(parser, parser->next, parser->next + (*parser->next != '\0'), mistake);
}

static bool looks_at(struct parser *parser, const char *sign)
{
    parser->next += strspn(parser->next, " \t\r\n");
    return pl_starts_with(parser->next, sign);
}

static bool accept(struct parser *parser, const char *sign)
{
    bool is_there = looks_at(parser, sign);
    parser->next += is_there ? strlen(sign) : 0;
    return is_there;
}

/* Always returns true. There is room, because every term has a byte of the text to itself. */
static bool emit(struct parser *parser, struct pl_term term)
{
    parser->expression->terms[parser->expression->count++] = term;
    parser->expression->has_cores |= term.series && term.series->has_cores;
    return true;
}

/* Not strtod, which follows the host program's locale. */
static bool parse_number(struct parser *parser)
{
    const char *start = parser->next;
    const char *next = start;
    double digits = 0;
    long exponent = 0;
    for (bool is_fraction = false; strspn(next, DIGITS) || (*next == '.' && !is_fraction); next++) {
        if (*next == '.') {
            is_fraction = true;
            continue;
        }
        digits = digits * DECIMAL + (*next - '0');
        exponent -= is_fraction;
    }
    bool has_digits = strcspn(start, DIGITS) < (size_t)(next - start);
    if ((*next == 'e' || *next == 'E') &&
        strspn(next + 1 + (next[1] == '-' || next[1] == '+'), DIGITS)) {
        char *end;
        long written = strtol(next + 1, &end, DECIMAL);
        exponent += PL_MAX(-MAX_EXPONENT, PL_MIN(written, MAX_EXPONENT));
        next = end;
    }
    double power = pow(DECIMAL, (double)labs(exponent));
    double number = exponent < 0 ? digits / power : digits * power;
    parser->next = next + strspn(next, LETTERS DIGITS ".");
    if (!has_digits || parser->next != next || !isfinite(number))
        return fail(parser, start, parser->next, "this is no number, or too large a one");
    return emit(parser, (struct pl_term){PL_OPERATION_NUMBER, .number = number});
}

/* A hyphen belongs to a name only before a letter, so that `$a-$b` and `$a-1` subtract. */
static size_t bare_name_length(const char *text)
{
    size_t length = strspn(text, LETTERS DIGITS ".:");
    while (length && text[length] == '-' && strspn(text + length + 1, LETTERS))
        length += 1 + strspn(text + length + 1, LETTERS DIGITS ".:");
    return length;
}

const char *pl_expression_reference(struct pl_arena *arena, const char *name)
{
    if (*name && !name[bare_name_length(name)])
        return pl_arena_format(arena, "$%s", name);
    PL_AUTO_BUFFER struct pl_buffer text = {0};
    for (; *name; name++)
        pl_buffer_print(&text, "%s%c", *name == '}' || *name == '\\' ? "\\" : "", *name);
    return text.failed ? NULL : pl_arena_format(arena, "${%s}", pl_buffer_text(&text));
}

static bool fail_unknown_name(struct parser *parser, const char *start, const char *end,
                              const char *name)
{
    static const char prefix[] = "samples:";
    const struct pl_catalogue *catalogue = parser->catalogue;
    for (size_t index = 0; index < catalogue->count; index++) {
        const char *known = catalogue->items[index].name;
        if (pl_starts_with(known, prefix) && pl_equals(known + strlen(prefix), name))
            return fail(parser, start, end,
                        "this was sampled rather than counted; put samples: before its name");
    }
    return fail(parser, start, end, "the report has no series of this name");
}

static bool parse_reference(struct parser *parser)
{
    const char *start = parser->next++;
    char name[MAX_BYTES + 1];
    size_t length = bare_name_length(parser->next);
    memcpy(name, parser->next, length);
    parser->next += length;
    if (start[1] == '{') {
        for (parser->next++; *parser->next && *parser->next != '}'; parser->next++) {
            parser->next += parser->next[0] == '\\' && parser->next[1];
            name[length++] = *parser->next;
        }
        if (!*parser->next)
            return fail(parser, start, start + 2, "this name lacks its closing }");
        parser->next++;
    }
    name[length] = '\0';
    if (!length)
        return fail(parser, start, parser->next, "a series' name must follow the $");
    bool is_ambiguous;
    const struct pl_series *series = pl_catalogue_find(parser->catalogue, name, &is_ambiguous);
    if (is_ambiguous)
        return fail(parser, start, parser->next, "several series fit this name; write it exactly");
    if (!series)
        return fail_unknown_name(parser, start, parser->next, name);
    return emit(parser, (struct pl_term){PL_OPERATION_VALUE, .series = series});
}

/* NOLINTBEGIN(misc-no-recursion): parse_operand bounds the depth */
static bool parse_binary(struct parser *parser, unsigned least_precedence);

static bool parse_call(struct parser *parser, const struct function *function, const char *start)
{
    struct pl_expression *expression = parser->expression;
    size_t count_before = expression->count;
    unsigned arguments = 0;
    if (!accept(parser, "("))
        return fail_here(parser, "a ( must follow a function's name");
    for (bool has_more = !looks_at(parser, ")"); has_more; has_more = accept(parser, ",")) {
        if (!parse_binary(parser, 0))
            return false;
        if (++arguments > 2 && function->arguments == 2) {
            emit(parser, (struct pl_term){.operation = function->operation});
            arguments--;
        }
    }
    if (!accept(parser, ")"))
        return fail_here(parser, "an operator, a comma or a ) must come here");
    if (arguments != function->arguments)
        return fail(parser, start, parser->next, function->usage);
    if (function->operation != PL_OPERATION_RATE)
        return emit(parser, (struct pl_term){.operation = function->operation});
    struct pl_term *operand = &expression->terms[count_before];
    if (expression->count != count_before + 1 || operand->operation != PL_OPERATION_VALUE ||
        !pl_series_is_amount(operand->series))
        return fail(parser, start, parser->next, function->usage);
    operand->operation = PL_OPERATION_RATE;
    return true;
}

static bool parse_word(struct parser *parser)
{
    const char *start = parser->next;
    size_t length = strspn(start, LETTERS DIGITS);
    parser->next += length;
    for (size_t index = 0; index < PL_COUNT_OF(FUNCTIONS); index++) {
        if (strlen(FUNCTIONS[index].name) == length && pl_starts_with(start, FUNCTIONS[index].name))
            return parse_call(parser, &FUNCTIONS[index], start);
    }
    if (looks_at(parser, "("))
        return fail(parser, start, start + length,
                    "the functions are if, min, max, abs, floor, ceil, round and rate");
    const char *end = start + bare_name_length(start);
    if (start == parser->text && !*end)
        return fail_unknown_name(parser, start, end, start);
    return fail(parser, start, end, "in a formula, a series' name starts with $");
}

static bool parse_operand(struct parser *parser);

static bool parse_nested_operand(struct parser *parser)
{
    if (accept(parser, "-"))
        return parse_operand(parser) &&
               emit(parser, (struct pl_term){.operation = PL_OPERATION_NEGATE});
    if (accept(parser, "!"))
        return parse_operand(parser) &&
               emit(parser, (struct pl_term){.operation = PL_OPERATION_NOT});
    if (accept(parser, "("))
        return parse_binary(parser, 0) &&
               (accept(parser, ")") || fail_here(parser, "an operator or a ) must come here"));
    if (looks_at(parser, "$"))
        return parse_reference(parser);
    if (strspn(parser->next, DIGITS "."))
        return parse_number(parser);
    if (strspn(parser->next, LETTERS))
        return parse_word(parser);
    return fail_here(parser, "a number, a $name, a function or a ( must come here");
}

static bool parse_operand(struct parser *parser)
{
    if (parser->nesting > MAX_NESTING)
        return fail_here(parser, "the expression is nested too deeply");
    parser->nesting++;
    bool is_valid = parse_nested_operand(parser);
    parser->nesting--;
    return is_valid;
}

static const struct binary *next_binary(struct parser *parser)
{
    for (size_t index = 0; index < PL_COUNT_OF(BINARIES); index++) {
        if (looks_at(parser, BINARIES[index].sign))
            return &BINARIES[index];
    }
    return NULL;
}

static bool parse_binary(struct parser *parser, unsigned least_precedence)
{
    if (!parse_operand(parser))
        return false;
    const struct binary *binary;
    while ((binary = next_binary(parser)) && binary->precedence >= least_precedence) {
        parser->next += strlen(binary->sign);
        if (!parse_binary(parser, binary->precedence + 1))
            return false;
        emit(parser, (struct pl_term){.operation = binary->operation});
    }
    return true;
}
/* NOLINTEND(misc-no-recursion) */

struct pl_error *pl_expression_parse(struct pl_request *request,
                                     const struct pl_catalogue *catalogue, const char *text,
                                     struct pl_expression *expression)
{
    struct parser parser = {catalogue, text, text, 0, expression};
    size_t size = strlen(text);
    *expression = (struct pl_expression){0};
    PL_TRY_ARRAY(&request->arena, expression->terms, PL_MIN(size, (size_t)MAX_BYTES));
    bool is_ambiguous;
    const struct pl_series *named = pl_catalogue_find(catalogue, text, &is_ambiguous);
    if (named && (pl_equals(named->name, text) || !text[bare_name_length(text)]))
        emit(&parser, (struct pl_term){PL_OPERATION_VALUE, .series = named});
    else if (size > MAX_BYTES)
        fail(&parser, text + MAX_BYTES, text + size, "the expression is too long");
    else if (parse_binary(&parser, 0) && *parser.next)
        fail_here(&parser, *parser.next == ')' ? "this ) closes nothing"
                                               : "an operator, such as + or ==, must come here");
    return NULL;
}

struct pl_error *pl_expression_compile(const struct pl_viewport *viewport, const char *text,
                                       struct pl_expression *expression)
{
    PL_TRY(pl_expression_parse(viewport->request, &viewport->catalogue, text, expression));
    if (!expression->mistake)
        return NULL;
    uint32_t start = expression->mistake_start;
    PL_AUTO_BUFFER struct pl_buffer before = {0};
    PL_AUTO_BUFFER struct pl_buffer place = {0};
    for (uint32_t count = 0; *text; text++) {
        count += starts_character(*text);
        if (count + SHOWN_AROUND_MISTAKE <= start || count > start + SHOWN_AROUND_MISTAKE)
            continue;
        if (count <= start + expression->mistake_length)
            pl_buffer_put(count <= start ? &before : &place, text, 1);
    }
    struct pl_error *error =
        pl_error_create(PL_ERROR_ARGUMENT, "column %u of the expression, at %s%s%s%s%s%s: %s",
                        start + 1, place.size ? "\"" : "its end", pl_buffer_text(&place),
                        place.size ? "\"" : "", before.size ? " after \"" : "",
                        pl_buffer_text(&before), before.size ? "\"" : "", expression->mistake);
    return pl_error_advise(error, "the series view lists the names; in a shell, put a formula in "
                                  "single quotes");
}
