#include "record/codec.h"

#include <math.h>

static json_t *encode_text(const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string_nocheck(valid) : json_null();
}

static json_t *encode_id(int32_t id)
{
    return id == NO_ID ? json_null() : json_integer(id);
}

json_t *encode_machine(const Machine *machine)
{
    json_t *places = json_array();
    for (size_t cpu = 0; cpu < machine->places->len; cpu++) {
        const Place *place = machine_place(machine, (int32_t)cpu);
        json_array_append_new(
            places, json_pack("[iiis?]", place->core, place->socket, place->node, place->kind));
    }
    json_t *facts = json_array();
    for (size_t i = 0; i < machine->facts->len; i++) {
        const Fact *fact = facts_at(machine->facts, i);
        json_array_append_new(facts, json_pack("[sss]", fact->section, fact->name, fact->text));
    }
    return json_pack("{ss ss ss so so}", "host", machine->host, "model", machine->model, "identity",
                     machine->identity, "cpus", places, "facts", facts);
}

static json_t *encode_column(const Column *column)
{
    json_t *labels = column->labels ? json_array() : NULL;
    for (size_t i = 0; labels && i < column->labels->len; i++)
        json_array_append_new(labels, encode_text(column->labels->pdata[i]));
    return json_pack("{so so so so si sb sb sb sb so* so*}", "name", encode_text(column->name),
                     "title", encode_text(column->title), "help", encode_text(column->help),
                     "formula", encode_text(column->formula ? column->formula->text->str : NULL),
                     "format", column->format, "event", column->is_event, "built_in",
                     column->built_in, "required", column->required, "sockets", column->socket_rows,
                     "labels", labels, "on_cpus",
                     column->on_cpus ? encode_column(column->on_cpus) : NULL);
}

json_t *encode_layout(const Sample *sample, const GPtrArray *columns, const char *sort)
{
    json_t *counters = json_array();
    for (size_t c = 0; c < sample->counters->len; c++) {
        const Counter *counter = sample_counter(sample, c);
        json_array_append_new(counters,
                              json_pack("{so si si sb}", "event", encode_text(counter->event),
                                        "group", counter->group, "task_flags", counter->task_flags,
                                        "on_cpus", counter->on_cpus));
    }
    json_t *shown = json_array();
    for (size_t c = 0; c < columns->len; c++) {
        const Column *column = columns->pdata[c];
        if (!column->problem || column->required)
            json_array_append_new(shown, encode_column(column));
    }
    return json_pack("{si sb sb sb so so so}", "perftop", RECORDING_VERSION, "whole_machine",
                     sample->whole_machine, "targeted", sample->targeted, "exact_cpus",
                     sample->exact_cpus, "counters", counters, "columns", shown, "sort",
                     encode_text(sort));
}

static json_t *encode_count(double count)
{
    return count == floor(count) && fabs(count) < 9e18 ? json_integer((json_int_t)count)
                                                       : json_real(count);
}

static json_t *encode_reading(const Reading *reading, uint64_t time)
{
    const bool throughout = reading->enabled == time && reading->running == time && !reading->blind;
    if (throughout && reading->flags == READING_COUNTED)
        return reading->count == (double)time ? json_true() : encode_count(reading->count);
    if (throughout)
        return json_pack("[oi]", encode_count(reading->count), reading->flags);
    return json_pack("[oiIII]", encode_count(reading->count), reading->flags,
                     (json_int_t)reading->enabled, (json_int_t)reading->running,
                     (json_int_t)reading->blind);
}

static json_t *encode_row(const Sample *sample, size_t index)
{
    const Row *row = sample_row(sample, index);
    json_t *const fields[FIELD_COUNT] = {
        [FIELD_STATE] = json_integer(row->kind | (row->exited ? STATE_EXITED : 0) |
                                     (row->pinned ? STATE_PINNED : 0)),
        [FIELD_PID] = encode_id(row->pid),
        [FIELD_TID] = encode_id(row->tid),
        [FIELD_PROCESS_SERIAL] = json_integer((json_int_t)row->process_serial),
        [FIELD_THREAD_SERIAL] = json_integer((json_int_t)row->thread_serial),
        [FIELD_COMMAND] = encode_text(row->command),
        [FIELD_THREAD_NAME] = encode_text(row->thread_name),
        [FIELD_USER] = encode_text(row->user),
        [FIELD_CGROUP] = encode_text(row->cgroup),
        [FIELD_CPU] = encode_id(row->cpu),
        [FIELD_TIME] = json_integer((json_int_t)row->time),
    };
    json_t *array = json_array();
    for (size_t f = 0; f < FIELD_COUNT; f++)
        json_array_append_new(array, fields[f]);
    for (size_t c = 0; c < sample->counters->len; c++)
        json_array_append_new(array, encode_reading(&sample_readings(sample, index)[c], row->time));
    return array;
}

json_t *encode_sample(const Sample *sample)
{
    json_t *rows = json_array();
    for (size_t r = 0; r < sample->rows->len; r++)
        json_array_append_new(rows, encode_row(sample, r));
    return json_pack("{sI sI sI so}", "tick", (json_int_t)sample->tick, "time",
                     (json_int_t)sample->time, "span", (json_int_t)llround(sample->seconds * 1e9),
                     "rows", rows);
}
