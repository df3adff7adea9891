/* The kernel's generic hardware, software and cache events, as perf spells them. */
#pragma once

#include "events/entry.h"
#include "events/event.h"

bool generic_parse(Events *events, const char *name, Event *event, GError **error);
void generic_list(GPtrArray *entries);

/* Reads "r1a8". */
bool raw_code_parse(const char *name, uint64_t *code);
