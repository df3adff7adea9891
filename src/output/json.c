/* The keys repeat in every row, so they are quoted once and each row is put together as text. */
#include "output/output.h"

#include <jansson.h>
#include <string.h>

static int append_bytes(const char *bytes, size_t size, void *text)
{
    g_string_append_len(text, bytes, (gssize)size);
    return 0;
}

void json_append_string(GString *text, const char *string)
{
    g_autofree char *valid = string ? g_utf8_make_valid(string, -1) : NULL;
    json_t *value = valid ? json_string_nocheck(valid) : json_null();
    json_dump_callback(value, append_bytes, text, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    json_decref(value);
}

typedef struct {
    const Table *table;
    GArray *events;
    GPtrArray *keys; /* quoted: those of the events, then those of the columns */
    GString *coverage;
    GString *estimated;
} Report;

static void add_key(Report *report, const char *name)
{
    GString *key = g_string_new(NULL);
    json_append_string(key, name);
    g_ptr_array_add(report->keys, g_string_free(key, FALSE));
}

/* Starts an item of the list or object that `text` ends in. */
static GString *append_item(GString *text, const char *item)
{
    if (!strchr("{[", text->str[text->len - 1]))
        g_string_append_c(text, ',');
    return g_string_append(text, item);
}

static void append_value(Report *report, GString *text, const char *key, Value value,
                         const char *word)
{
    char number[NUMBER_SIZE];
    g_string_append_c(append_item(text, key), ':');
    if (word)
        json_append_string(text, word);
    else
        g_string_append(text, value_is_known(value) ? format_number(number, value.number) : "null");
    if (value.quality == VALUE_ESTIMATED)
        append_item(report->estimated, key);
}

static void append_labels(const Table *table, const TableRow *row, GString *text)
{
    const GroupingInfo *info = grouping_info(table->by);
    for (size_t l = 0; l < info->label_count; l++) {
        char number[NUMBER_SIZE];
        const Label label = table_label(table, row, info->labels[l]);
        g_string_append(g_string_append(g_string_append(text, ",\""), label_name(info->labels[l])),
                        "\":");
        if (label.number != NO_ID)
            g_string_append(text, format_number(number, label.number));
        else
            json_append_string(text, label.text);
    }
}

static void append_row(Report *report, const TableRow *row, GString *text)
{
    const Table *table = report->table;
    append_labels(table, row, text);
    g_string_assign(report->coverage, "},\"coverage\":{");
    g_string_assign(report->estimated, "},\"estimated\":[");

    g_string_append(text, ",\"counts\":{");
    for (size_t e = 0; e < report->events->len; e++) {
        char number[NUMBER_SIZE];
        double coverage = 0;
        const Value value =
            table_event_value(table, row, &g_array_index(report->events, TableEvent, e), &coverage);
        append_value(report, text, report->keys->pdata[e], value, NULL);
        g_string_append_c(append_item(report->coverage, report->keys->pdata[e]), ':');
        g_string_append(report->coverage, coverage == 1   ? "1.0"
                                          : coverage == 0 ? "0.0"
                                                          : format_number(number, coverage));
    }
    g_string_append(g_string_append(text, report->coverage->str), "},\"metrics\":{");
    for (size_t c = 0; c < table->column_count; c++) {
        const Column *column = table->columns[c].column;
        if (!column->is_event)
            append_value(report, text, report->keys->pdata[report->events->len + c], row->cells[c],
                         column_word(column, row->cells[c]));
    }
    g_string_append(g_string_append(text, report->estimated->str), "]}\n");
}

void json_report(const Output *output, const Table *table, GString *text)
{
    g_autoptr(GArray) events = table_events(table);
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) coverage = g_string_new(NULL);
    g_autoptr(GString) estimated = g_string_new(NULL);
    Report report = {table, events, keys, coverage, estimated};
    for (size_t e = 0; e < events->len; e++)
        add_key(&report, g_array_index(events, TableEvent, e).name);
    for (size_t c = 0; c < table->column_count; c++)
        add_key(&report, table->columns[c].column->name);

    char time[NUMBER_SIZE];
    char seconds[NUMBER_SIZE];
    g_autofree char *start = g_strdup_printf(
        "{\"tick\":%" G_GINT64_FORMAT ",\"time\":\"%s\",\"seconds\":%s,\"by\":\"%s\"%s",
        output->reports, format_time(time, table->sample->time),
        format_number(seconds, table->sample->seconds), grouping_info(table->by)->name,
        output_is_user_only(table) ? ",\"user_only\":true" : "");
    for (size_t r = 0; r < table->row_count; r++)
        append_row(&report, &table->rows[r], g_string_append(text, start));
}
