#include "model/machine.h"

static const Place nowhere = {.core = -1, .socket = -1, .node = -1};

static const char *keep(Machine *machine, const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? g_string_chunk_insert_const(machine->texts, valid) : NULL;
}

Machine *machine_new(const char *host, const char *model, const char *identity)
{
    Machine *machine = g_new0(Machine, 1);
    machine->places = g_array_new(FALSE, FALSE, sizeof(Place));
    machine->facts = facts_new();
    machine->texts = g_string_chunk_new(256);
    machine->host = keep(machine, host);
    machine->model = keep(machine, model);
    machine->identity = keep(machine, identity);
    return machine;
}

void machine_free(Machine *machine)
{
    if (!machine)
        return;
    g_array_unref(machine->places);
    g_array_unref(machine->facts);
    g_string_chunk_free(machine->texts);
    g_free(machine);
}

void machine_set_place(Machine *machine, uint32_t cpu, Place place)
{
    while (machine->places->len <= cpu)
        g_array_append_vals(machine->places, &nowhere, 1);
    place.kind = keep(machine, place.kind);
    g_array_index(machine->places, Place, cpu) = place;
}

const Place *machine_place(const Machine *machine, int32_t cpu)
{
    return (uint32_t)cpu < machine->places->len ? &g_array_index(machine->places, Place, cpu)
                                                : &nowhere;
}
