/* Lays a table out as text. Every cell is formatted twice: to measure it, and to print it. */
#include "cli/text_table.h"

#include "base/terminal.h"
#include "base/text.h"
#include "base/vector.h"
#include "cli/text_cell.h"
#include "query/cells.h"

enum {
    GAP = 2,
    NARROWEST_TEXT = 12,
    /* Off a terminal nothing is cut, but one long name must not pad all the other rows. */
    WIDEST_PADDING = 72,
    DEEPEST_INDENT = 32,
    NAME_SIZE = 64,
};

enum field_kind {
    FIELD_CELL,
    FIELD_BAR,
    FIELD_LOCATION, /* a file; the line is the next column */
    FIELD_FUNCTION,
};

struct field {
    enum field_kind kind;
    uint32_t column;
    size_t width;
    bool is_left_aligned;
};

struct printer {
    const struct pl_table *table;
    const struct pl_layout *layout;
    struct pl_buffer *output;
    size_t terminal_width; /* 0 off a terminal */
    bool is_styled;
    PL_VECTOR(struct field) fields;
    struct pl_buffer cell;
    size_t tail_size; /* the ASCII end of the cell that stays when the cell is cut */
};

static void printer_deinit(struct printer *printer)
{
    pl_vector_deinit(&printer->fields);
    pl_buffer_deinit(&printer->cell);
}

/* Takes the next name from a list, and returns its column; PL_NO_ID at the end. */
static uint32_t next_column(const struct pl_table *table, const char **list, bool *has_line)
{
    char name[NAME_SIZE] = "";
    if (!*list)
        return PL_NO_ID;
    *list += strspn(*list, " ");
    size_t length = strcspn(*list, " +");
    memcpy(name, *list, PL_MIN(length, sizeof name - 1));
    *has_line = (*list)[length] == '+';
    *list += strcspn(*list, " ");
    return pl_table_find_column(table, name);
}

static struct pl_error *add_field(struct printer *printer, enum field_kind kind, uint32_t column)
{
    enum pl_column_format format = pl_table_column_format(printer->table, column);
    struct field field = {.kind = kind,
                          .column = column,
                          .is_left_aligned = kind != FIELD_CELL || format == PL_FORMAT_TEXT ||
                                             format == PL_FORMAT_FLAG};
    PL_TRY_ALLOC(pl_vector_push(&printer->fields, field));
    return NULL;
}

static struct pl_error *add_other_sources(struct printer *printer)
{
    for (uint32_t column = 0; column < pl_table_column_count(printer->table); column++) {
        if (pl_starts_with(pl_table_column_name(printer->table, column), "self_percent:"))
            PL_TRY(add_field(printer, FIELD_CELL, column));
    }
    return NULL;
}

static struct pl_error *choose_fields(struct printer *printer)
{
    const struct pl_table *table = printer->table;
    const struct pl_layout *layout = printer->layout;
    for (uint32_t column = 0; !layout->columns && column < pl_table_column_count(table); column++)
        PL_TRY(add_field(printer, FIELD_CELL, column));
    const char *list = layout->columns;
    bool has_line;
    for (uint32_t column; (column = next_column(table, &list, &has_line)) != PL_NO_ID;) {
        const char *name = pl_table_column_name(table, column);
        enum field_kind kind = pl_equals(name, "function") ? FIELD_FUNCTION : FIELD_CELL;
        PL_TRY(add_field(printer, has_line ? FIELD_LOCATION : kind, column));
        if (layout->bar && pl_equals(name, layout->bar) && printer->is_styled &&
            pl_locale_is_utf8())
            PL_TRY(add_field(printer, FIELD_BAR, column));
        if (pl_equals(name, "self"))
            PL_TRY(add_other_sources(printer));
    }
    return NULL;
}

static void format_function(struct printer *printer, uint32_t row, uint32_t column)
{
    const struct pl_table *table = printer->table;
    struct pl_buffer *cell = &printer->cell;
    int64_t depth = printer->layout->is_tree ? pl_cell_integer(table, row, "depth") : 0;
    pl_buffer_print(cell, "%*s", (int)PL_MIN(depth, DEEPEST_INDENT), "");
    if (depth > DEEPEST_INDENT)
        pl_buffer_print(cell, "%lld: ", (long long)depth);
    const char *kind = pl_table_text(table, row, pl_table_find_column(table, "kind"));
    pl_put_cell(cell, table, row, column);
    size_t name_end = cell->size;
    if (pl_equals(kind, "process") || pl_equals(kind, "thread")) {
        const char *id = pl_equals(kind, "process") ? "pid" : "tid";
        if (pl_table_find_column(table, id) != PL_NO_ID)
            pl_buffer_print(cell, " (%s %lld)", kind, (long long)pl_cell_integer(table, row, id));
    } else if (pl_cell_integer(table, row, "is_inlined")) {
        pl_buffer_print(cell, " (inlined)");
    }
    printer->tail_size = cell->size - name_end;
}

static void format_location(struct printer *printer, uint32_t row, uint32_t column)
{
    int64_t line = pl_table_integer(printer->table, row, column + 1);
    pl_put_plain_text(&printer->cell, pl_path_name(pl_table_text(printer->table, row, column)));
    size_t name_end = printer->cell.size;
    if (line > 0)
        pl_buffer_print(&printer->cell, ":%lld", (long long)line);
    printer->tail_size = printer->cell.size - name_end;
}

static void format_cell(struct printer *printer, uint32_t row, uint32_t column)
{
    const struct pl_table *table = printer->table;
    enum pl_column_format format = pl_table_column_format(table, column);
    if (printer->layout->hides_zeros &&
        (format == PL_FORMAT_COUNT || format == PL_FORMAT_PERCENT) &&
        !pl_table_integer(table, row, column) && pl_table_real(table, row, column) == 0)
        return;
    if (pl_equals(pl_table_column_name(table, column), "stack_bytes") &&
        pl_table_integer(table, row, column) != PL_NO_VALUE &&
        pl_equals(pl_table_column_name(table, column + 1), "is_stack_exact") &&
        !pl_table_integer(table, row, column + 1))
        pl_buffer_print(&printer->cell, ">= ");
    pl_put_cell(&printer->cell, table, row, column);
}

static void format_heading(struct printer *printer, uint32_t column)
{
    const char *name = pl_table_column_name(printer->table, column);
    const char *separator = printer->layout->drops_prefix ? strchr(name, '_') : NULL;
    pl_put_heading(&printer->cell, separator ? separator + 1 : name);
}

/* Row PL_NO_ID is the headings. The text is valid until the next call. */
static const char *format_field(struct printer *printer, const struct field *field, uint32_t row)
{
    printer->cell.size = printer->tail_size = 0;
    if (row == PL_NO_ID && field->kind == FIELD_LOCATION)
        return pl_equals(pl_table_column_name(printer->table, field->column), "hot_file")
                   ? "Hottest line"
                   : "Location";
    if (row == PL_NO_ID && field->kind == FIELD_BAR)
        return "";
    if (row == PL_NO_ID)
        format_heading(printer, field->column);
    else if (field->kind == FIELD_BAR)
        pl_put_bar(&printer->cell, pl_table_real(printer->table, row, field->column));
    else if (field->kind == FIELD_LOCATION)
        format_location(printer, row, field->column);
    else if (field->kind == FIELD_FUNCTION)
        format_function(printer, row, field->column);
    else
        format_cell(printer, row, field->column);
    return pl_buffer_text(&printer->cell);
}

static size_t text_width(const char *text)
{
    size_t width;
    pl_text_fit(text, SIZE_MAX, &width);
    return width;
}

static void measure_fields(struct printer *printer, uint32_t rows)
{
    size_t kept = 0;
    for (size_t index = 0; index < printer->fields.count; index++) {
        struct field field = printer->fields.items[index];
        for (uint32_t row = 0; row < rows; row++) {
            size_t width = text_width(format_field(printer, &field, row));
            field.width = PL_MAX(field.width, width);
        }
        if (rows && !field.width)
            continue;
        size_t heading_width = text_width(format_field(printer, &field, PL_NO_ID));
        field.width = PL_MAX(field.width, heading_width);
        if (!printer->terminal_width)
            field.width = PL_MIN(field.width, WIDEST_PADDING);
        printer->fields.items[kept++] = field;
    }
    printer->fields.count = kept;
}

/* A function's name matters most, so it may stay twice as wide as any other text. */
static size_t excess_of(const struct field *field)
{
    if (!field->is_left_aligned || field->width <= NARROWEST_TEXT)
        return 0;
    return field->kind == FIELD_FUNCTION ? field->width : 2 * field->width;
}

static void fit_terminal(struct printer *printer)
{
    size_t total = 0;
    for (size_t index = 0; index < printer->fields.count; index++) {
        struct field *field = &printer->fields.items[index];
        field->width = PL_MIN(field->width, printer->terminal_width);
        total += field->width + (index ? GAP : 0);
    }
    for (; total > printer->terminal_width; total--) {
        struct field *widest = printer->fields.items;
        for (size_t index = 1; index < printer->fields.count; index++) {
            if (excess_of(&printer->fields.items[index]) > excess_of(widest))
                widest = &printer->fields.items[index];
        }
        if (!excess_of(widest))
            return;
        widest->width--;
    }
}

static void print_row(struct printer *printer, uint32_t row)
{
    const char *ellipsis = pl_locale_is_utf8() ? "…" : "~";
    size_t blanks = 0; /* written only when something follows them */
    for (size_t index = 0; index < printer->fields.count; index++) {
        const struct field *field = &printer->fields.items[index];
        const char *text = format_field(printer, field, row);
        size_t length = strlen(text);
        size_t width = text_width(text);
        bool is_cut = printer->terminal_width && width > field->width;
        size_t tail_size =
            is_cut && printer->tail_size < field->width / 2 && printer->tail_size < length
                ? printer->tail_size
                : 0;
        const char *tail = text + length - tail_size;
        if (is_cut) {
            length = pl_text_fit(text, field->width - 1 - tail_size, &width);
            width += 1 + tail_size;
        }
        size_t padding = field->width > width ? field->width - width : 0;
        blanks += field->is_left_aligned ? 0 : padding;
        if (*text) {
            pl_buffer_print(printer->output, "%*s%.*s%s%s", (int)blanks, "", (int)length, text,
                            is_cut ? ellipsis : "", tail);
            blanks = 0;
        }
        blanks += GAP + (field->is_left_aligned ? padding : 0);
    }
}

static struct pl_error *print_notes(struct printer *printer, uint32_t row)
{
    const char *list = printer->layout->notes;
    bool has_line;
    for (uint32_t column; (column = next_column(printer->table, &list, &has_line)) != PL_NO_ID;) {
        PL_AUTO_FREE char *lines = strdup(pl_table_text(printer->table, row, column));
        PL_TRY_ALLOC(lines);
        char *rest = lines;
        printer->cell.size = 0;
        if (!*lines)
            pl_put_cell(&printer->cell, printer->table, row, column);
        for (char *line; (line = strsep(&rest, "\n")); printer->cell.size = 0) {
            pl_put_plain_text(&printer->cell, line);
            if (!printer->cell.size)
                continue;
            pl_buffer_print(printer->output, "%s", printer->fields.count ? "    " : "");
            pl_put_heading(printer->output, pl_table_column_name(printer->table, column));
            pl_buffer_print(printer->output, ": %s\n", pl_buffer_text(&printer->cell));
        }
    }
    return NULL;
}

static void print_section(struct printer *printer, uint32_t row)
{
    uint32_t column = pl_table_find_column(printer->table, printer->layout->section);
    const char *name = pl_table_text(printer->table, row, column);
    if (row && pl_equals(name, pl_table_text(printer->table, row - 1, column)))
        return;
    pl_buffer_print(printer->output, "%s", row ? "\n" : "");
    pl_put_plain_text(printer->output, name);
    pl_buffer_print(printer->output, ":\n");
}

struct pl_error *pl_write_text_table(const struct pl_table *table, uint32_t rows,
                                     const struct pl_layout *layout, struct pl_sink *sink)
{
    PL_CLEANUP(printer_deinit)
    struct printer printer = {.table = table,
                              .layout = layout,
                              .output = &sink->waiting,
                              .terminal_width = pl_terminal_width(sink->fd)};
    const char *terminal = getenv("TERM");
    printer.is_styled = printer.terminal_width && terminal && !pl_equals(terminal, "dumb");
    bool is_bold = printer.is_styled && !getenv("NO_COLOR");
    PL_TRY(choose_fields(&printer));
    measure_fields(&printer, rows);
    if (printer.terminal_width)
        fit_terminal(&printer);
    if (printer.fields.count) {
        pl_buffer_print(printer.output, "%s", is_bold ? "\033[1m" : "");
        print_row(&printer, PL_NO_ID);
        pl_buffer_print(printer.output, "%s\n", is_bold ? "\033[0m" : "");
    }
    for (uint32_t row = 0; row < rows; row++) {
        if (layout->section)
            print_section(&printer, row);
        print_row(&printer, row);
        pl_buffer_print(printer.output, "%s", printer.fields.count ? "\n" : "");
        PL_TRY(print_notes(&printer, row));
        PL_TRY(pl_sink_drain(sink));
    }
    if (rows < pl_table_row_count(table)) {
        pl_put_grouped(printer.output, pl_table_row_count(table) - rows);
        pl_buffer_print(printer.output, " more; --limit 0 shows all\n");
    }
    PL_TRY_ALLOC(!printer.cell.failed);
    return NULL;
}
