#include "collect/probe.h"

#include "model/machine.h"
#include "model/names.h"

#include <sched.h>

/* Long enough for three turns of the kernel's rotation at its slowest common rate. */
enum { PATIENCE_MICROSECONDS = 12000 };

static int choose_cpu(const Probe *probe, const Pmu *core)
{
    const GArray *candidates = core ? core->cpus : probe->cpus;
    if (!candidates)
        return sched_getcpu();
    for (size_t i = 0; i < candidates->len; i++) {
        const int32_t cpu = g_array_index(candidates, int32_t, i);
        if (!probe->cpus || id_list_has(probe->cpus, cpu))
            return cpu;
    }
    return -1;
}

/* Appends the descriptors to `fds`, and the leader's to `leaders`. */
static bool open_group(const Probe *probe, const GPtrArray *group, const Pmu *core, int cpu,
                       GArray *fds, GArray *leaders)
{
    const bool on_cpu = probe->events->access.cpus;
    int leader = -1;
    for (size_t i = 0; i < group->len; i++) {
        const Encoding *encoding = event_encoding_on(group->pdata[i], core);
        if (!encoding)
            continue;
        struct perf_event_attr attr = event_attr(probe->events, group->pdata[i], encoding);
        attr.disabled = leader < 0;
        attr.read_format =
            PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
        const int fd = kernel_perf_open(&attr, on_cpu ? -1 : 0, on_cpu ? cpu : -1, leader);
        if (fd < 0)
            return false;
        g_array_append_val(fds, fd);
        leader = leader < 0 ? fd : leader;
    }
    if (leader >= 0) {
        kernel_perf_enable(leader, true);
        g_array_append_val(leaders, leader);
    }
    return true;
}

static bool all_run(const GArray *leaders, size_t members)
{
    g_autofree uint64_t *words = g_new0(uint64_t, 3 + members);
    for (size_t i = 0; i < leaders->len; i++) {
        kernel_perf_read(g_array_index(leaders, int, i), words, (3 + members) * sizeof *words);
        if (words[2] == 0 || (leaders->len > 1 && words[2] < words[1] - words[1] / 100))
            return false;
    }
    return true;
}

static Fit try_on(const Probe *probe, const GPtrArray *group, const Pmu *core, int cpu)
{
    g_autoptr(GArray) fds = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GArray) leaders = g_array_new(FALSE, FALSE, sizeof(int));
    Fit fit = FIT_RUNS;
    for (int copy = 0; copy < probe->copies && fit == FIT_RUNS; copy++)
        if (!open_group(probe, group, core, cpu, fds, leaders))
            fit = FIT_REFUSED;

    const int64_t deadline = g_get_monotonic_time() + (probe->patient ? PATIENCE_MICROSECONDS : 0);
    while (fit == FIT_RUNS && !all_run(leaders, group->len))
        if (g_get_monotonic_time() >= deadline)
            fit = FIT_NEVER_RUNS;

    for (size_t i = fds->len; i-- > 0;)
        kernel_perf_close(g_array_index(fds, int, i));
    return fit;
}

/* Who may not count a CPU must go there to try its kind of core. */
static Fit try_on_core(const Probe *probe, const GPtrArray *group, const Pmu *core)
{
    const int cpu = choose_cpu(probe, core);
    if (cpu < 0)
        return FIT_RUNS;
    if (!core || probe->events->access.cpus)
        return try_on(probe, group, core, cpu);

    cpu_set_t before[CPU_ID_LIMIT / CPU_SETSIZE];
    cpu_set_t there[CPU_ID_LIMIT / CPU_SETSIZE] = {0};
    CPU_SET_S((size_t)cpu, sizeof there, there);
    if (sched_getaffinity(0, sizeof before, before) != 0 ||
        sched_setaffinity(0, sizeof there, there) != 0)
        return FIT_RUNS;
    const Fit fit = try_on(probe, group, core, cpu);
    sched_setaffinity(0, sizeof before, before);
    return fit;
}

Fit probe_group(const Probe *probe, const GPtrArray *group)
{
    const GPtrArray *cores = probe->events->cores;
    if (cores->len < 2)
        return try_on_core(probe, group, NULL);
    Fit fit = FIT_RUNS;
    for (size_t i = 0; i < cores->len && fit == FIT_RUNS; i++)
        fit = try_on_core(probe, group, cores->pdata[i]);
    return fit;
}
