/* settings FILE: lists a configuration, in the user's locale. */
#include <locale.h>
#include <stdio.h>

#include "pathline.h"

int main(int count, char **words)
{
    struct pl_configuration *configuration = NULL;
    struct pl_table *table = NULL;
    if (count != 2 || !setlocale(LC_ALL, ""))
        return 2;
    struct pl_error *error = pl_configuration_load(words[1], &configuration);
    if (!error)
        error = pl_configuration_list(configuration, &table);
    for (uint32_t row = 0; !error && row < pl_table_row_count(table); row++)
        printf("%s=%s\n", pl_table_text(table, row, 0), pl_table_text(table, row, 1));
    if (error)
        fprintf(stderr, "%s\n", pl_error_message(error));
    pl_table_destroy(table);
    pl_configuration_destroy(configuration);
    pl_error_destroy(error);
    return error != NULL;
}
