/* PMUs as sysfs describes them: their formats, named events, scales and units. */
#pragma once

#include "events/entry.h"
#include "events/event.h"

#define PMU_FOLDER "/sys/bus/event_source/devices"

/* Arm's architecture gives the codes below this one meaning on every core. */
enum { ARM_COMMON_EVENTS = 0x40 };

void pmus_load(Events *events);

/* "pmu/terms/", or the bare name of an event that some PMU lists. */
bool pmu_parse(Events *events, const char *name, Event *event, GError **error);

/* Adds the encoding of "name=value,flag,named-event" on one PMU. */
bool pmu_add_terms(const Pmu *pmu, const char *terms, Event *event, GError **error);

/* False for an architectural Arm event that the core does not list: it would open, and read 0. */
bool pmu_may_implement(const Pmu *core, uint64_t config);

GPtrArray *pmu_event_names(const Pmu *pmu);
void pmus_list(const Events *events, GPtrArray *entries);

/* The name that numbered units share: "uncore_imc" for "uncore_imc_3". */
char *pmu_family(const Pmu *pmu);

/* The core PMU that serves a CPU; NULL if all cores are alike. */
const Pmu *pmu_of_cpu(const Events *events, int32_t cpu);
