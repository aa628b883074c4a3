/* Chooses the format of a command's output. */
#include "cli/output.h"

#include "query/formats/formats.h"

const struct pl_option pl_output_option_list[] = {
    {"format", 0, "FORMAT", "table (default), csv or json"},
    {0},
};

struct pl_error *pl_output_parse(const struct pl_arguments *arguments, struct pl_output *output)
{
    static const char *const formats[] = {"table", "csv", "json", NULL};
    *output = (struct pl_output){.format = PL_OUTPUT_TABLE};
    return pl_option_choice(arguments, "format", formats, &output->format);
}

struct pl_error *pl_output_table(const struct pl_output *output, const char *view,
                                 const struct pl_table *table, const struct pl_layout *layout)
{
    uint32_t rows = pl_table_row_count(table);
    if (output->limit)
        rows = PL_MIN(rows, output->limit);
    fflush(stdout);
    PL_AUTO_SINK struct pl_sink sink = {.fd = fileno(stdout), .name = "the output"};
    if (output->format == PL_OUTPUT_CSV)
        PL_TRY(pl_write_csv(table, rows, &sink));
    else if (output->format == PL_OUTPUT_JSON)
        PL_TRY(pl_write_json(table, rows, view, &sink));
    else
        PL_TRY(pl_write_text_table(table, rows, layout ? layout : &(struct pl_layout){0}, &sink));
    return pl_sink_flush(&sink);
}
