#include "model/table.h"

#include "model/names.h"

#include <string.h>

static bool has_cpu_rows(const Sample *sample)
{
    for (size_t r = 0; r < sample->rows->len; r++)
        if (sample_row(sample, r)->kind == ROW_CPU)
            return true;
    return false;
}

/* Where tasks were asked for, a row of CPUs holds what those tasks did there. */
static bool adds_cpu_rows(const View *view, const Sample *sample)
{
    if (view->of_cpus)
        return true;
    if (view->by == BY_TOTAL)
        return sample->whole_machine && !view->filter && has_cpu_rows(sample);
    return grouping_is_of_cpus(view->by) && !view->scope_count && !sample->targeted;
}

/* Even then every CPU has its row, and a socket its own uncore counts. */
static bool borrows_cpu_rows(const View *view, bool of_cpus)
{
    return !of_cpus && grouping_is_of_cpus(view->by) && !view->scope_count;
}

static char *scaled_title(const TableColumn *bound, Scale scale)
{
    const Column *column = bound->column;
    const bool is_rate = column_is_rate(column);
    const int length = (int)strlen(column->title) - (is_rate ? 2 : 0);
    const bool per_second = (is_rate && scale != SCALE_SUMS) ||
                            (column->is_event && scale == SCALE_RATES && !bound->is_level);
    return g_strdup_printf("%.*s%s%s", length, column->title, bound->user_only ? ":u" : "",
                           per_second ? "/s" : "");
}

static void bind_column(Table *table, const Column *column, bool of_cpus, bool required)
{
    const Sample *sample = table->sample;
    const size_t events = column->formula ? column->formula->events->len : 0;
    TableColumn *bound = &table->columns[table->column_count];
    *bound = (TableColumn){
        .column = column, .counters = g_new(int, events + 1), .seconds = sample->seconds};
    if (column->formula)
        column_bind(column, sample, bound->counters);
    for (size_t e = 0; e < events; e++) {
        if (bound->counters[e] == NO_ID)
            continue;
        const Counter *counter = sample_counter(sample, (size_t)bound->counters[e]);
        if (!required && !(of_cpus ? counter->on_cpus : counter->task_flags & READING_COUNTED)) {
            g_free(bound->counters);
            return;
        }
        bound->seconds = MIN(bound->seconds, counter->seconds);
        bound->is_level |= (counter->task_flags & READING_LEVEL) != 0;
        bound->on_cores |= (counter->task_flags & READING_COUNTED) != 0;
        bound->user_only |= !of_cpus && (counter->task_flags & READING_USER_ONLY);
    }
    bound->title = scaled_title(bound, table->scale);
    table->column_count++;
}

static void bind_columns(Table *table, const View *view, bool of_cpus)
{
    const bool of_sockets = of_cpus && (view->by == BY_SOCKET || view->by == BY_TOTAL);
    table->columns = g_new(TableColumn, view->columns->len + 1);
    for (size_t c = 0; c < view->columns->len; c++) {
        const Column *column = view->columns->pdata[c];
        if ((column->problem && !column->required) || (column->socket_rows && !of_sockets))
            continue;
        bind_column(table, of_cpus && column->on_cpus ? column->on_cpus : column, of_cpus,
                    column->required);
    }
}

static Value evaluate(const Table *table, const TableColumn *bound, const Reading *readings)
{
    const Column *column = bound->column;
    if (!column->formula)
        return (Value){.quality = VALUE_ABSENT};

    Value operands[FORMULA_LENGTH_LIMIT / 4 + 1];
    for (size_t e = 0; e < column->formula->events->len; e++) {
        const int index = bound->counters[e];
        operands[e] =
            index == NO_ID ? (Value){.quality = VALUE_UNWATCHED} : reading_value(&readings[index]);
        /* In totals, an event that was added later covers less time than the others. */
        const double seconds =
            index == NO_ID ? 0 : sample_counter(table->sample, (size_t)index)->seconds;
        if (seconds > bound->seconds && !bound->is_level) {
            operands[e].number *= bound->seconds / seconds;
            operands[e].quality = MAX(operands[e].quality, VALUE_ESTIMATED);
        }
    }

    const bool as_sum = table->scale == SCALE_SUMS && column_is_rate(column);
    Value value = formula_evaluate(column->formula, operands, as_sum ? 1 : bound->seconds);
    if (table->scale == SCALE_RATES && column->is_event && !bound->is_level && bound->seconds > 0)
        value.number /= bound->seconds;
    /* A metric's name promises all of a row's work, which an event of one kind of core is not. */
    if (column->built_in && bound->on_cores && (value.extent & EXTENT_SOME_CPUS))
        value.quality = MAX(value.quality, VALUE_ESTIMATED);
    return value;
}

static bool is_in_view(const View *view, const Row *row, const Machine *machine, bool of_cpus)
{
    if ((row->kind == ROW_CPU) != of_cpus)
        return borrows_cpu_rows(view, of_cpus);
    if (grouping_is_of_cpus(view->by) && row->cpu == NO_ID && row->time == 0)
        return false;
    for (size_t s = 0; s < view->scope_count; s++)
        if (grouping_key(view->scopes[s].by, row, machine) != view->scopes[s].key)
            return false;
    if (view->by == BY_TOTAL && view->filter)
        return text_contains(row->command, view->filter);
    return of_cpus || view->idle || row->time > 0 || row->pinned || row->quiet_ticks > 0 ||
           view->by == BY_TOTAL;
}

/* Gives each of the sample's rows the index + 1 of its table row, or 0. */
static size_t *assign_rows(Table *table, const View *view, bool of_cpus)
{
    const Sample *sample = table->sample;
    size_t *positions = g_new0(size_t, sample->rows->len + 1);
    g_autoptr(GHashTable) by_key = g_hash_table_new(NULL, NULL);
    GArray *rows = g_array_sized_new(FALSE, FALSE, sizeof(TableRow), 16);
    for (size_t r = 0; r < sample->rows->len; r++) {
        const Row *row = sample_row(sample, r);
        if (!is_in_view(view, row, table->machine, of_cpus))
            continue;
        const RowKey key = grouping_key(view->by, row, table->machine);
        positions[r] = GPOINTER_TO_SIZE(g_hash_table_lookup(by_key, GSIZE_TO_POINTER(key)));
        if (positions[r] == 0) {
            TableRow first = {.key = key, .row = *row};
            first.row.time = 0;
            first.row.exited = false;
            g_array_append_val(rows, first);
            positions[r] = rows->len;
            g_hash_table_insert(by_key, GSIZE_TO_POINTER(key), GSIZE_TO_POINTER(positions[r]));
        }
    }
    if (view->by == BY_TOTAL && rows->len == 0)
        g_array_append_vals(rows, &(TableRow){.key = 1, .row = row_blank(ROW_OTHER)}, 1);
    table->row_count = rows->len;
    table->rows = (void *)g_array_free(rows, FALSE);
    return positions;
}

/* A row has exited when its main thread has; later rows have the newer names. */
static void merge_labels(Row *sum, const Row *row, Grouping by)
{
    const uint64_t time = sum->time + row->time;
    const bool is_main = by == BY_THREAD || (by == BY_PROCESS && row_is_main(row));
    const bool exited = sum->exited || (is_main && row->exited);
    if (is_main && row->quiet_ticks == 0)
        *sum = *row;
    sum->time = time;
    sum->exited = exited;
}

static void add_row(const Table *table, TableRow *sum, size_t index, bool of_cpus)
{
    const Sample *sample = table->sample;
    const bool borrowed = !of_cpus && sample_row(sample, index)->kind == ROW_CPU;
    if (!borrowed)
        merge_labels(&sum->row, sample_row(sample, index), table->by);
    for (size_t c = 0; c < sample->counters->len; c++)
        if (!borrowed || !(sample_counter(sample, c)->task_flags & READING_COUNTED))
            reading_add(&sum->readings[c], &sample_readings(sample, index)[c]);
}

static void add_rows(Table *table, const View *view, bool of_cpus)
{
    const Sample *sample = table->sample;
    const size_t width = sample->counters->len;
    g_autofree size_t *positions = assign_rows(table, view, of_cpus);
    table->readings = g_new0(Reading, (table->row_count + 1) * width + 1);
    table->cells = g_new(Value, (table->row_count + 1) * table->column_count + 1);
    for (size_t r = 0; r < table->row_count; r++) {
        table->rows[r].readings = table->readings + r * width;
        table->rows[r].cells = table->cells + r * table->column_count;
    }
    for (size_t r = 0; r < sample->rows->len; r++)
        if (positions[r] > 0)
            add_row(table, &table->rows[positions[r] - 1], r, of_cpus);

    /* After the rows' readings come those of a task at rest. */
    const bool guessed = !of_cpus && !sample->exact_cpus &&
                         (view_splits_tasks_by_cpu(view) || grouping_is_of_cpus(view->by));
    for (size_t i = 0; i < (table->row_count + 1) * width; i++) {
        Reading *reading = &table->readings[i];
        const uint32_t at_rest = sample_counter(sample, i % width)->task_flags;
        if (reading->flags == 0 && !of_cpus &&
            (i / width == table->row_count || table->rows[i / width].row.time == 0))
            reading->flags = at_rest;
        reading->flags |= guessed && (at_rest & READING_COUNTED) ? READING_APPROXIMATE : 0;
    }
    table->resting.readings = table->readings + table->row_count * width;
    table->resting.cells = table->cells + table->row_count * table->column_count;
    for (size_t c = 0; c < table->column_count; c++)
        table->resting.cells[c] = evaluate(table, &table->columns[c], table->resting.readings);
}

static Table *calculate(const View *view, const Sample *sample, const Machine *machine)
{
    Table *table = g_new(Table, 1);
    *table = (Table){.by = view->by, .sample = sample, .machine = machine, .scale = view->scale};
    const bool of_cpus = adds_cpu_rows(view, sample);
    bind_columns(table, view, of_cpus);
    add_rows(table, view, of_cpus);

    size_t kept = 0;
    for (size_t r = 0; r < table->row_count; r++) {
        TableRow *row = &table->rows[r];
        if (view->filter && view->by != BY_TOTAL && !table_row_matches(table, row, view->filter))
            continue;
        for (size_t c = 0; c < table->column_count; c++)
            row->cells[c] = evaluate(table, &table->columns[c], row->readings);
        row->quiet = !of_cpus && (row->row.time == 0 || row->row.exited);
        table->rows[kept++] = *row;
    }
    table->row_count = kept;
    return table;
}

static void subtract_baseline(Table *table, const Table *before)
{
    g_autoptr(GHashTable) earlier = g_hash_table_new(NULL, NULL);
    for (size_t r = 0; r < before->row_count; r++)
        g_hash_table_insert(earlier, GSIZE_TO_POINTER(before->rows[r].key), before->rows[r].cells);
    g_autofree int *matches = g_new(int, table->column_count + 1);
    for (size_t c = 0; c < table->column_count; c++)
        matches[c] = table_find_column(before, table->columns[c].column->name);

    for (size_t r = 0; r < table->row_count; r++) {
        const Value *old = g_hash_table_lookup(earlier, GSIZE_TO_POINTER(table->rows[r].key));
        if (!old)
            old = before->resting.cells;
        for (size_t c = 0; c < table->column_count; c++) {
            Value *cell = &table->rows[r].cells[c];
            if (table->columns[c].column->labels)
                continue;
            const Value was =
                matches[c] == NO_ID ? (Value){.quality = VALUE_UNWATCHED} : old[matches[c]];
            cell->number -= was.number;
            cell->quality = MAX(cell->quality, was.quality);
        }
    }
    table->is_change = true;
}

Table *table_new(const View *view, const Sample *sample, const Sample *baseline,
                 const Machine *machine)
{
    Table *table = calculate(view, sample, machine);
    if (baseline) {
        g_autoptr(Table) before = calculate(view, baseline, machine);
        subtract_baseline(table, before);
    }
    table_sort(table, view);
    if (view->top > 0)
        table->row_count = MIN(table->row_count, view->top);
    return table;
}

void table_free(Table *table)
{
    if (!table)
        return;
    for (size_t c = 0; c < table->column_count; c++) {
        g_free(table->columns[c].title);
        g_free(table->columns[c].counters);
    }
    g_free(table->columns);
    g_free(table->rows);
    g_free(table->readings);
    g_free(table->cells);
    g_free(table);
}

const TableRow *table_find_row(const Table *table, RowKey key)
{
    for (size_t r = 0; r < table->row_count; r++)
        if (table->rows[r].key == key)
            return &table->rows[r];
    return NULL;
}

int table_find_column(const Table *table, const char *name)
{
    for (size_t c = 0; c < table->column_count; c++) {
        const Column *column = table->columns[c].column;
        if (name_equal(column->name, name) || name_equal(column->title, name))
            return (int)c;
    }
    return NO_ID;
}

Label table_label(const Table *table, const TableRow *row, LabelId id)
{
    const GroupingInfo *info = grouping_info(table->by);
    const bool is_name =
        grouping_is_of_tasks(table->by) && id == info->labels[info->label_count - 1];
    if (is_name && row->row.kind != ROW_TASK && (row->row.pid == NO_ID || id == LABEL_THREAD))
        return (Label){.number = NO_ID, .text = row->row.kind == ROW_IDLE ? "[idle]" : "[other]"};
    return label_of(id, &row->row, table->machine);
}

bool table_row_matches(const Table *table, const TableRow *row, const char *text)
{
    const GroupingInfo *info = grouping_info(table->by);
    if (info->label_count == 0)
        return false;
    char number[NUMBER_SIZE];
    const Label first = table_label(table, row, info->labels[0]);
    const Label last = table_label(table, row, info->labels[info->label_count - 1]);
    return text_contains(last.text, text) ||
           (table->by == BY_THREAD && text_contains(row->row.command, text)) ||
           (first.number != NO_ID && strcmp(format_number(number, first.number), text) == 0);
}

double table_coverage(const Table *table, const TableRow *row, size_t column)
{
    const TableColumn *bound = &table->columns[column];
    if (row->cells[column].quality > VALUE_UNDEFINED)
        return 0;
    double least = 1;
    for (size_t e = 0; e < bound->column->formula->events->len; e++) {
        const Reading *reading = &row->readings[MAX(bound->counters[e], 0)];
        if (bound->counters[e] != NO_ID && value_is_known(reading_value(reading)))
            least = MIN(least, reading_coverage(reading));
    }
    return least;
}

static void add_event(GArray *events, TableEvent event)
{
    for (size_t i = 0; i < events->len; i++)
        if (name_equal(g_array_index(events, TableEvent, i).name, event.name))
            return;
    g_array_append_val(events, event);
}

GArray *table_events(const Table *table)
{
    GArray *events = g_array_new(FALSE, FALSE, sizeof(TableEvent));
    for (size_t c = 0; c < table->column_count; c++)
        if (table->columns[c].column->is_event)
            add_event(events, (TableEvent){table->columns[c].column->name, (int)c, NO_ID});
    for (size_t c = 0; c < table->column_count; c++) {
        const TableColumn *bound = &table->columns[c];
        const Formula *formula = bound->column->is_event ? NULL : bound->column->formula;
        for (size_t e = 0; formula && e < formula->events->len; e++)
            add_event(events, (TableEvent){formula->events->pdata[e], NO_ID, bound->counters[e]});
    }
    return events;
}

Value table_event_value(const Table *table, const TableRow *row, const TableEvent *event,
                        double *coverage)
{
    if (event->column != NO_ID) {
        *coverage = table_coverage(table, row, (size_t)event->column);
        return row->cells[event->column];
    }
    const Reading reading = event->counter == NO_ID ? (Reading){0} : row->readings[event->counter];
    *coverage = reading_coverage(&reading);
    return reading_value(&reading);
}
