#include "output/output.h"

#include "model/error.h"

bool output_format_parse(const char *name, OutputFormat *format, GError **error)
{
    static const char *const names[] = {"table", "csv", "json", "prometheus"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_ascii_strcasecmp(name, names[i]) == 0) {
            *format = (OutputFormat)i;
            return true;
        }
    return FAIL(error, ERROR_USAGE, "unknown format '%s'; choose table, csv, json or prometheus",
                name);
}

void output_report(Output *output, const Table *table, GString *text)
{
    output->reports++;
    switch (output->format) {
    case OUTPUT_TABLE:
        text_report(output, table, text);
        break;
    case OUTPUT_CSV:
        csv_report(output, table, text);
        break;
    case OUTPUT_JSON:
        json_report(output, table, text);
        break;
    case OUTPUT_PROMETHEUS:
        prometheus_report(output, table, text);
        break;
    }
}

void output_clear(Output *output)
{
    g_clear_pointer(&output->csv_columns, g_ptr_array_unref);
    g_clear_pointer(&output->exporter, exporter_free);
}

bool output_is_user_only(const Table *table)
{
    for (size_t c = 0; c < table->column_count; c++)
        if (table->columns[c].user_only)
            return true;
    return false;
}
