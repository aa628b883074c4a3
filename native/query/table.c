/* Tables: cells in the order of their making, and an order of rows that sorting changes. */
#include "query/table.h"

#include <math.h>
#include <strings.h>

#include "base/c_locale.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/vector.h"

union cell {
    int64_t integer;
    double real;
    const char *text;
};

struct pl_table {
    struct pl_arena texts;
    PL_VECTOR(struct pl_column) columns;
    PL_VECTOR(union cell) cells;
    PL_VECTOR(uint32_t) order; /* for each row as it is read, the row as it was made */
    uint32_t depth_column;     /* PL_NONE unless the rows are a tree */
    bool failed;
};

struct pl_error *pl_table_create(const struct pl_column *columns, size_t count,
                                 struct pl_table **table)
{
    struct pl_table *created = calloc(1, sizeof *created);
    PL_TRY_ALLOC(created);
    created->depth_column = PL_NONE;
    for (size_t index = 0; index < count; index++)
        pl_table_add_column(created, columns[index].name, columns[index].format);
    *table = created;
    return NULL;
}

void pl_table_destroy(struct pl_table *table)
{
    if (!table)
        return;
    pl_arena_deinit(&table->texts);
    pl_vector_deinit(&table->columns);
    pl_vector_deinit(&table->cells);
    pl_vector_deinit(&table->order);
    free(table);
}

void pl_table_add_column(struct pl_table *table, const char *name, enum pl_column_format format)
{
    struct pl_column column = {name ? pl_arena_string(&table->texts, name) : NULL, format};
    if (!column.name || !pl_vector_push(&table->columns, column))
        table->failed = true;
}

void pl_table_make_tree(struct pl_table *table, const char *depth_column)
{
    table->depth_column = pl_table_find_column(table, depth_column);
}

static void put(struct pl_table *table, union cell cell)
{
    if (!pl_vector_push(&table->cells, cell))
        table->failed = true;
}

void pl_table_put_integer(struct pl_table *table, int64_t value)
{
    put(table, (union cell){.integer = value});
}

void pl_table_put_unsigned(struct pl_table *table, uint64_t value)
{
    pl_table_put_integer(table, (int64_t)value);
}

void pl_table_put_id(struct pl_table *table, uint32_t id)
{
    pl_table_put_integer(table, id == PL_NONE ? PL_NO_VALUE : (int64_t)id);
}

void pl_table_put_real(struct pl_table *table, double value)
{
    put(table, (union cell){.real = value});
}

void pl_table_put_lasting_text(struct pl_table *table, const char *text)
{
    put(table, (union cell){.text = text ? text : ""});
}

void pl_table_put_text(struct pl_table *table, const char *text)
{
    const char *copy = text && *text ? pl_arena_string(&table->texts, text) : "";
    if (!copy)
        table->failed = true;
    pl_table_put_lasting_text(table, copy);
}

void pl_table_put_buffer(struct pl_table *table, struct pl_buffer *text)
{
    pl_table_put_text(table, text->size ? pl_buffer_text(text) : "");
    table->failed |= text->failed;
}

const char *pl_table_keep_text(struct pl_table *table, const char *text)
{
    return pl_arena_string(&table->texts, text);
}

void pl_table_put_format(struct pl_table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    PL_AUTO_FREE char *text = pl_format_list(format, arguments);
    va_end(arguments);
    if (!text)
        table->failed = true;
    pl_table_put_text(table, text);
}

struct pl_error *pl_table_finish(struct pl_table **table, struct pl_table **result)
{
    struct pl_table *built = *table;
    size_t rows = built->columns.count ? built->cells.count / built->columns.count : 0;
    PL_TRY_ALLOC(!built->failed && pl_vector_resize(&built->order, rows));
    for (uint32_t row = 0; row < rows; row++)
        built->order.items[row] = row;
    *result = PL_TAKE(*table);
    return NULL;
}

uint32_t pl_table_row_count(const struct pl_table *table)
{
    return (uint32_t)table->order.count;
}

uint32_t pl_table_column_count(const struct pl_table *table)
{
    return (uint32_t)table->columns.count;
}

const char *pl_table_column_name(const struct pl_table *table, uint32_t column)
{
    return column < table->columns.count ? table->columns.items[column].name : "";
}

uint32_t pl_table_find_column(const struct pl_table *table, const char *name)
{
    for (uint32_t column = 0; column < table->columns.count; column++) {
        if (pl_equals(table->columns.items[column].name, name))
            return column;
    }
    return PL_NO_ID;
}

enum pl_column_format pl_table_column_format(const struct pl_table *table, uint32_t column)
{
    return column < table->columns.count ? table->columns.items[column].format : PL_FORMAT_TEXT;
}

enum pl_column_type pl_table_column_type(const struct pl_table *table, uint32_t column)
{
    switch (pl_table_column_format(table, column)) {
    case PL_FORMAT_TEXT:
        return PL_COLUMN_TEXT;
    case PL_FORMAT_REAL:
    case PL_FORMAT_PERCENT:
    case PL_FORMAT_SECONDS:
        return PL_COLUMN_REAL;
    default:
        return PL_COLUMN_INTEGER;
    }
}

static const union cell *cell_at(const struct pl_table *table, uint32_t row, uint32_t column,
                                 enum pl_column_type type)
{
    if (row >= table->order.count || column >= table->columns.count ||
        pl_table_column_type(table, column) != type)
        return NULL;
    return &table->cells.items[table->order.items[row] * table->columns.count + column];
}

int64_t pl_table_integer(const struct pl_table *table, uint32_t row, uint32_t column)
{
    const union cell *cell = cell_at(table, row, column, PL_COLUMN_INTEGER);
    return cell ? cell->integer : 0;
}

double pl_table_real(const struct pl_table *table, uint32_t row, uint32_t column)
{
    const union cell *cell = cell_at(table, row, column, PL_COLUMN_REAL);
    return cell ? cell->real : 0;
}

const char *pl_table_text(const struct pl_table *table, uint32_t row, uint32_t column)
{
    const union cell *cell = cell_at(table, row, column, PL_COLUMN_TEXT);
    return cell ? cell->text : "";
}

uint32_t pl_table_find_row(const struct pl_table *table, uint32_t column, int64_t value)
{
    for (uint32_t row = 0; row < table->order.count; row++) {
        const union cell *cell = cell_at(table, row, column, PL_COLUMN_INTEGER);
        if (cell && cell->integer == value)
            return row;
    }
    return PL_NO_ID;
}

struct sort_key {
    union cell cell;
    uint32_t row;
};

struct sort_rule {
    enum pl_column_format format;
    enum pl_column_type type;
    bool descending;
};

static int compare_cells(union cell left, union cell right, const struct sort_rule *rule)
{
    if (rule->type == PL_COLUMN_TEXT) {
        int order = strcasecmp(left.text, right.text);
        return order ? order : strcmp(left.text, right.text);
    }
    if (rule->type == PL_COLUMN_REAL)
        return PL_COMPARE(isnan(left.real) ? -HUGE_VAL : left.real,
                          isnan(right.real) ? -HUGE_VAL : right.real);
    /* Adding one puts PL_NO_VALUE first. */
    if (rule->format == PL_FORMAT_ADDRESS)
        return PL_COMPARE((uint64_t)left.integer + 1, (uint64_t)right.integer + 1);
    return PL_COMPARE(left.integer, right.integer);
}

static int compare_keys(const void *left_item, const void *right_item, void *context)
{
    const struct sort_key *left = left_item;
    const struct sort_key *right = right_item;
    const struct sort_rule *rule = context;
    int order = rule->descending ? compare_cells(right->cell, left->cell, rule)
                                 : compare_cells(left->cell, right->cell, rule);
    return order ? order : PL_COMPARE(left->row, right->row);
}

struct tree_row {
    uint32_t parent;
    uint32_t size;     /* of its subtree */
    uint32_t placed;   /* how many rows below it have their position */
    uint32_t position; /* at first, relative to its parent's */
};

static int64_t depth_of(const struct pl_table *table, uint32_t row)
{
    return table->cells.items[row * table->columns.count + table->depth_column].integer;
}

/* Puts the rows depth first, with siblings in the order of `keys`. */
static struct pl_error *order_tree(struct pl_table *table, const struct sort_key *keys)
{
    uint32_t root = (uint32_t)table->order.count;
    PL_AUTO_FREE struct tree_row *rows = calloc((size_t)root + 1, sizeof *rows);
    PL_TRY_ALLOC(rows);
    for (uint32_t row = 0; row < root; row++) {
        uint32_t parent = row ? row - 1 : root;
        while (parent != root && depth_of(table, parent) >= depth_of(table, row))
            parent = rows[parent].parent;
        rows[row] = (struct tree_row){.parent = parent, .size = 1};
    }
    for (uint32_t row = root; row-- > 0;)
        rows[rows[row].parent].size += rows[row].size;
    for (uint32_t index = 0; index < root; index++) {
        struct tree_row *row = &rows[keys[index].row];
        row->position = rows[row->parent].placed;
        rows[row->parent].placed += row->size;
    }
    for (uint32_t row = 0; row < root; row++) {
        if (rows[row].parent != root)
            rows[row].position += rows[rows[row].parent].position + 1;
        table->order.items[rows[row].position] = row;
    }
    return NULL;
}

struct pl_error *pl_table_sort(struct pl_table *table, uint32_t column, bool descending)
{
    PL_USE_C_LOCALE();
    if (column >= table->columns.count)
        return pl_error_create(PL_ERROR_ARGUMENT, "the table has no column %u", column);
    size_t rows = table->order.count;
    PL_AUTO_FREE struct sort_key *keys = calloc(rows + 1, sizeof *keys);
    PL_TRY_ALLOC(keys);
    for (size_t index = 0; index < rows; index++) {
        uint32_t row = table->order.items[index];
        keys[index] =
            (struct sort_key){table->cells.items[row * table->columns.count + column], row};
    }
    struct sort_rule rule = {pl_table_column_format(table, column),
                             pl_table_column_type(table, column), descending};
    qsort_r(keys, rows, sizeof *keys, compare_keys, &rule);
    if (table->depth_column != PL_NONE)
        return order_tree(table, keys);
    for (size_t index = 0; index < rows; index++)
        table->order.items[index] = keys[index].row;
    return NULL;
}
