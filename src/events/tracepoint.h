/* Tracepoints, as SUBSYSTEM:NAME. */
#pragma once

#include "events/entry.h"
#include "events/event.h"

bool tracepoint_parse(Events *events, const char *name, Event *event, GError **error);
void tracepoints_list(Events *events, GPtrArray *entries);

/* Why tracepoints have no names for this user, or NULL. */
const char *tracepoints_problem(Events *events);
