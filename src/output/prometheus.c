/* Prometheus's text format. Its counters only grow, so each series keeps a running sum. */
#include "output/output.h"

#include "model/names.h"
#include "model/text.h"

#include <string.h>

enum { SERIES_LIMIT = 500, EXPIRY_SECONDS = 300 };

/* One row's series: one for each event. */
typedef struct {
    GArray *sums; /* double, by the event's place in the exporter's list */
    double last_active;
    GArray *latest; /* Value, likewise; empty if the row was not in the latest table */
    const TableRow *row;
} Series;

struct Exporter {
    GTree *series;     /* label text to Series */
    GPtrArray *events; /* names */
    double clock;
};

/* The lines of each metric family, which must stand together. */
typedef enum {
    FAMILY_EVENTS,
    FAMILY_CLOCKS,
    FAMILY_METRICS,
    FAMILY_ESTIMATED,
    FAMILY_COUNT
} Family;

static const char *const families[FAMILY_COUNT][3] = {
    {"perftop_events_total", "counter", "Events counted since the series began."},
    {"perftop_clock_seconds_total", "counter", "Time on a CPU since the series began."},
    {"perftop_metric", "gauge", "A metric's value over the last interval."},
    {"perftop_estimated", "gauge",
     "1 for an event or metric that was estimated in the last interval."},
};

typedef struct {
    Exporter *exporter;
    const Table *table;
    GArray *events; /* TableEvent */
    GString *lines[FAMILY_COUNT];
    GPtrArray *expired;
} Report;

static void series_free(void *data)
{
    Series *series = data;
    g_array_unref(series->sums);
    g_array_unref(series->latest);
    g_free(series);
}

static int compare_labels(const void *left, const void *right, void *context G_GNUC_UNUSED)
{
    return strverscmp(left, right);
}

void exporter_free(Exporter *exporter)
{
    g_tree_unref(exporter->series);
    g_ptr_array_unref(exporter->events);
    g_free(exporter);
}

static void append_label(GString *text, const char *name, const char *untrusted)
{
    g_autofree char *safe = text_safe(untrusted);
    g_string_append(g_string_append(text, name), "=\"");
    for (const char *at = safe; *at; at++) {
        if (*at == '"' || *at == '\\')
            g_string_append_c(text, '\\');
        g_string_append_c(text, *at);
    }
    g_string_append_c(text, '"');
}

/* With no row, the labels of the series that takes what is beyond the limit. */
static char *row_labels(const Table *table, const TableRow *row)
{
    const GroupingInfo *info = grouping_info(table->by);
    GString *text = g_string_new(NULL);
    for (size_t l = row ? 0 : info->label_count - 1; l < info->label_count; l++) {
        char number[NUMBER_SIZE];
        const Label label =
            row ? table_label(table, row, info->labels[l]) : (Label){NO_ID, "[more]"};
        if (!label.text && label.number == NO_ID)
            continue;
        append_label(text, label_name(info->labels[l]),
                     label.text ? label.text : format_number(number, label.number));
        g_string_append_c(text, ',');
    }
    if (output_is_user_only(table))
        g_string_append(text, "mode=\"user\",");
    return g_string_free(text, FALSE);
}

static Series *find_series(Report *report, const TableRow *row)
{
    GTree *all = report->exporter->series;
    g_autofree char *labels = row_labels(report->table, row);
    Series *series = g_tree_lookup(all, labels);
    if (series)
        return series;
    if (row && grouping_is_of_tasks(report->table->by) && g_tree_nnodes(all) >= SERIES_LIMIT)
        return find_series(report, NULL);
    series = g_new0(Series, 1);
    series->sums = g_array_new(FALSE, TRUE, sizeof(double));
    series->latest = g_array_new(FALSE, TRUE, sizeof(Value));
    series->row = row;
    g_tree_insert(all, g_steal_pointer(&labels), series);
    return series;
}

static size_t event_place(Exporter *exporter, const char *name)
{
    guint place = 0;
    if (g_ptr_array_find_with_equal_func(exporter->events, name, g_str_equal, &place))
        return place;
    g_ptr_array_add(exporter->events, g_strdup(name));
    return exporter->events->len - 1;
}

static void add_row(Report *report, const TableRow *row, const size_t *places)
{
    Series *series = find_series(report, row);
    /* Where rows share a series, a ratio of one of them would not be that of their sum. */
    series->row = series->latest->len == 0 ? row : NULL;
    series->last_active = report->exporter->clock;
    g_array_set_size(series->sums, report->exporter->events->len);
    g_array_set_size(series->latest, report->exporter->events->len);
    for (size_t e = 0; e < report->events->len; e++) {
        double coverage = 0;
        const Value value = table_event_value(
            report->table, row, &g_array_index(report->events, TableEvent, e), &coverage);
        Value *latest = &g_array_index(series->latest, Value, places[e]);
        latest->quality = MAX(latest->quality, value.quality);
        if (value_is_known(value))
            g_array_index(series->sums, double, places[e]) += MAX(value.number, 0);
    }
}

static void append_sample(Report *report, Family family, const char *labels, const char *name,
                          double number)
{
    char buffer[NUMBER_SIZE];
    GString *lines = report->lines[family];
    g_string_append(g_string_append_c(g_string_append(lines, families[family][0]), '{'), labels);
    append_label(lines, family <= FAMILY_CLOCKS ? "event" : "name", name);
    g_string_append_c(g_string_append(g_string_append(lines, "} "), format_number(buffer, number)),
                      '\n');
}

static void append_value(Report *report, Family family, const char *labels, const char *name,
                         Value value)
{
    if (value_is_known(value))
        append_sample(report, family, labels, name, value.number);
    if (value.quality == VALUE_ESTIMATED)
        append_sample(report, FAMILY_ESTIMATED, labels, name, 1);
}

static void append_counters(Report *report, const char *labels, const Series *series)
{
    for (size_t e = 0; e < report->events->len; e++) {
        const TableEvent *event = &g_array_index(report->events, TableEvent, e);
        const size_t place = event_place(report->exporter, event->name);
        if (place >= series->sums->len ||
            (event->column != NO_ID && report->table->columns[event->column].is_level))
            continue;
        /* A task that has no row did not run, and its sums stand. */
        Value value =
            series->latest->len
                ? g_array_index(series->latest, Value, place)
                : table_event_value(report->table, &report->table->resting, event, &(double){0});
        g_autofree char *key = event_key(event->name);
        const bool is_clock =
            g_str_has_prefix(key, "task-clock") || g_str_has_prefix(key, "cpu-clock");
        value.number = g_array_index(series->sums, double, place) / (is_clock ? 1e9 : 1);
        append_value(report, is_clock ? FAMILY_CLOCKS : FAMILY_EVENTS, labels, event->name, value);
    }
}

static gboolean append_series(void *labels, void *data, void *context)
{
    Report *report = context;
    Series *series = data;
    if (report->exporter->clock - series->last_active > EXPIRY_SECONDS) {
        g_ptr_array_add(report->expired, labels);
        return FALSE;
    }
    append_counters(report, labels, series);
    for (size_t c = 0; series->row && c < report->table->column_count; c++) {
        const Column *column = report->table->columns[c].column;
        if ((!column->is_event || report->table->columns[c].is_level) && !column->labels)
            append_value(report, FAMILY_METRICS, labels, column->name, series->row->cells[c]);
    }
    series->row = NULL;
    g_array_set_size(series->latest, 0);
    return FALSE;
}

void prometheus_report(Output *output, const Table *table, GString *text)
{
    if (!output->exporter) {
        output->exporter = g_new0(Exporter, 1);
        output->exporter->series = g_tree_new_full(compare_labels, NULL, g_free, series_free);
        output->exporter->events = g_ptr_array_new_with_free_func(g_free);
    }
    g_autoptr(GArray) events = table_events(table);
    g_autoptr(GPtrArray) expired = g_ptr_array_new();
    Report report = {
        .exporter = output->exporter, .table = table, .events = events, .expired = expired};
    report.exporter->clock += table->sample->seconds;
    g_autofree size_t *places = g_new(size_t, events->len + 1);
    for (size_t e = 0; e < events->len; e++)
        places[e] = event_place(report.exporter, g_array_index(events, TableEvent, e).name);
    for (size_t r = 0; r < table->row_count; r++)
        add_row(&report, &table->rows[r], places);

    for (Family f = 0; f < FAMILY_COUNT; f++)
        report.lines[f] = g_string_new(NULL);
    g_tree_foreach(report.exporter->series, append_series, &report);
    for (size_t i = 0; i < expired->len; i++)
        g_tree_remove(report.exporter->series, expired->pdata[i]);
    for (Family f = 0; f < FAMILY_COUNT; f++) {
        if (report.lines[f]->len > 0)
            g_string_append_printf(text, "# HELP %s %s\n# TYPE %s %s\n%s", families[f][0],
                                   families[f][2], families[f][0], families[f][1],
                                   report.lines[f]->str);
        g_string_free(report.lines[f], TRUE);
    }
}
