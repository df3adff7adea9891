#include "collect/schedstat.h"

#include "collect/procfs.h"

#include <stdlib.h>

struct Schedstat {
    const Plan *plan;
    int proc;
    int32_t pid;
    GHashTable *counts;   /* tid to its count at the last read */
    GHashTable *growths;  /* tid, or NO_ID for their sum, to the growth in the last interval */
    uint64_t exited_time; /* of the process's past threads */
    bool lost_thread;     /* one exited in that interval, and took its last switches with it */
};

Schedstat *schedstat_new(const Plan *plan, int proc, int32_t pid)
{
    if (!plan_has_slot(plan, SLOT_SWITCHES))
        return NULL;
    Schedstat *schedstat = g_new(Schedstat, 1);
    *schedstat = (Schedstat){.plan = plan,
                             .proc = proc,
                             .pid = pid,
                             .counts = g_hash_table_new(NULL, NULL),
                             .growths = g_hash_table_new(NULL, NULL)};
    schedstat_read(schedstat);
    return schedstat;
}

void schedstat_free(Schedstat *schedstat)
{
    g_hash_table_unref(schedstat->counts);
    g_hash_table_unref(schedstat->growths);
    g_free(schedstat);
}

void schedstat_read(Schedstat *schedstat)
{
    g_autoptr(GHashTable) before = schedstat->counts;
    schedstat->counts = g_hash_table_new(NULL, NULL);
    g_hash_table_remove_all(schedstat->growths);
    uint64_t exited_time = 0;
    uint64_t sum = 0;
    const bool alive = process_clock(schedstat->pid, &exited_time);
    g_autoptr(GArray) tids = procfs_list(schedstat->proc, schedstat->pid);
    for (size_t i = 0; i < tids->len && alive; i++) {
        const int32_t tid = g_array_index(tids, int32_t, i);
        char text[128];
        char *at = text;
        if (!procfs_read(schedstat->proc, schedstat->pid, tid, "schedstat", text, sizeof text))
            continue;
        exited_time -= MIN(exited_time, strtoull(text, &at, 10));
        strtoull(at, &at, 10);
        const uint64_t count = strtoull(at, NULL, 10);
        const uint64_t growth = counter_growth(
            GPOINTER_TO_SIZE(g_hash_table_lookup(before, GINT_TO_POINTER(tid))), count);
        sum += growth;
        g_hash_table_insert(schedstat->counts, GINT_TO_POINTER(tid), GSIZE_TO_POINTER(count));
        g_hash_table_insert(schedstat->growths, GINT_TO_POINTER(tid), GSIZE_TO_POINTER(growth));
    }
    if (g_hash_table_size(schedstat->growths) > 0)
        g_hash_table_insert(schedstat->growths, GINT_TO_POINTER(NO_ID), GSIZE_TO_POINTER(sum));
    schedstat->lost_thread = exited_time > schedstat->exited_time;
    schedstat->exited_time = MAX(schedstat->exited_time, exited_time);
}

void schedstat_fill(const Schedstat *schedstat, int32_t tid, uint64_t time, Reading *readings)
{
    void *growth = NULL;
    Reading switches = reading_missing(READING_UNWATCHED, time);
    if (g_hash_table_lookup_extended(schedstat->growths, GINT_TO_POINTER(tid), NULL, &growth)) {
        switches = reading_exact((double)GPOINTER_TO_SIZE(growth), time);
        switches.flags |= tid == NO_ID && schedstat->lost_thread ? READING_APPROXIMATE : 0;
    }
    for (size_t s = 0; s < schedstat->plan->slots->len; s++) {
        const Slot *slot = plan_slot(schedstat->plan, s);
        if (plan_slot(schedstat->plan, slot->kind == SLOT_BUSY ? slot->source : s)->kind ==
            SLOT_SWITCHES)
            readings[s] = switches;
    }
}
