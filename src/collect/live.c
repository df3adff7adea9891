#include "collect/live.h"

#include "collect/ledger.h"
#include "collect/remainder.h"
#include "collect/survey.h"
#include "collect/tasks.h"
#include "events/sysfs.h"
#include "model/error.h"

#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

typedef struct {
    Source source;
    Events *events;
    const Target *target;
    Roster *roster;
    char *signature; /* of the columns and needs that all below was opened for */
    Plan *plan;
    Cpus *cpus; /* NULL where nothing needs them; likewise the two collectors */
    Ledger *ledger;
    Tasks *tasks;
    Remainder rest;    /* what the CPUs counted beyond the per-task collector's rows */
    char *without_bpf; /* why the BPF collector is not used */
    bool cpu_hardware;
    bool takes_turns;
    bool cpus_paused;
    bool started;
    bool told_shortage;
    int64_t tick;
    uint64_t since;
} Live;

static bool covers_machine(const Live *live)
{
    return target_is_machine(live->target) && live->events->access.cpus;
}

static bool shows_cpus(const Live *live, const Needs *needs)
{
    return needs->cpus || (needs->total && covers_machine(live));
}

static bool shows_tasks(const Live *live, const Needs *needs)
{
    return needs->tasks || (needs->total && !covers_machine(live));
}

static bool live_check(Source *source, const char *name, const Needs *needs, char **problem,
                       GError **error)
{
    Live *live = (Live *)source;
    Event *event = events_resolve(live->events, name, error);
    if (!event)
        return false;
    const bool tasks = shows_tasks(live, needs);
    const char *why = tasks && plan_reads_from_proc(live->events, event, live->target->cpus)
                          ? NULL
                          : event_problem(live->events, event);
    const bool no_pmu = event->placement == PLACE_CORE && !live->events->access.credible;
    if (!tasks && !event_is_clock(event) && !no_pmu && !live->events->access.cpus)
        why = access_explain_cpus(&live->events->access);
    if (!why && event->placement == PLACE_UNCORE && !shows_cpus(live, needs))
        why = "it is counted for whole sockets, never for tasks: use --by socket";
    *problem = g_strdup(why);
    return true;
}

static void notify(Live *live, char *notice)
{
    if (notice)
        g_ptr_array_add(live->source.notices, notice);
}

static void close_counters(Live *live)
{
    g_clear_pointer(&live->tasks, tasks_free);
    g_clear_pointer(&live->cpus, cpus_close);
    remainder_clear(&live->rest);
    live->takes_turns = live->cpus_paused = false;
}

static bool open_cpus(Live *live, bool hardware, GError **error)
{
    cpus_close(live->cpus);
    live->cpu_hardware = hardware;
    live->cpus = cpus_open(live->plan, live->target->cpus, live->source.machine, hardware, error);
    return live->cpus != NULL;
}

static bool open_ledger(Live *live, GError **error)
{
    Ledger *previous = g_steal_pointer(&live->ledger);
    if (!live->events->access.cpus)
        g_set_error(error, PERFTOP_ERROR, ERROR_CANNOT_RUN,
                    "it needs root, or CAP_BPF with CAP_PERFMON");
    else if (open_cpus(live, true, error))
        live->ledger = ledger_new(live->cpus, live->roster, previous, error);
    ledger_free(previous);
    if (!live->ledger)
        g_clear_pointer(&live->cpus, cpus_close);
    return live->ledger != NULL;
}

/*
 * The kernel places groups on CPUs before groups on tasks, and never rotates between the two. So
 * where both do not fit, tasks that were asked for come first, and otherwise the two take turns.
 */
static bool open_per_task(Live *live, const Needs *needs, GError **error)
{
    const bool cpus_shown = shows_cpus(live, needs);
    const bool tasks_shown = shows_tasks(live, needs);
    const bool with_cpus = cpus_shown || needs->both || covers_machine(live);
    int copies = tasks_shown || needs->both ? plan_copies(live->plan, live->target->cpus, 3) : 1;
    const bool with_tasks = tasks_shown || (needs->both && copies > 1);

    live->takes_turns = cpus_shown && tasks_shown && copies == 1 && covers_machine(live);
    const bool cpu_hardware =
        live->events->access.cpus && (!tasks_shown || copies > 1 || live->takes_turns);
    if (with_cpus && !open_cpus(live, cpu_hardware, error))
        return false;
    if (!with_tasks)
        return true;

    copies -= with_cpus && cpu_hardware;
    const TasksSetup setup = {.room = copies > 1,
                              .has_remainder = covers_machine(live),
                              .before_exec = live->target->command && !live->started};
    if (setup.has_remainder)
        remainder_init(&live->rest, live->plan);
    live->tasks = tasks_new(live->plan, live->roster, setup, error);
    return live->tasks != NULL;
}

static bool has_busy_slot(const Plan *plan)
{
    for (size_t s = 0; s < plan->slots->len; s++)
        if (plan_slot(plan, s)->kind == SLOT_BUSY)
            return true;
    return false;
}

static bool open_collectors(Live *live, const Needs *needs, GError **error)
{
    const CollectorKind kind = live->target->collector;
    const bool useful = shows_tasks(live, needs) || needs->both || has_busy_slot(live->plan);
    g_autoptr(GError) cause = NULL;
    /* Only BPF can name a command's short-lived children, or tell on which CPU a task counted. */
    const bool needed = needs->tasks_by_cpu || (live->target->command && needs->tasks);
    const char *why = kind == COLLECTOR_TASK ? "the per-task collector was asked for"
                      : target_is_fixed(live->target) && !needed
                          ? "it would slow every task, to count a few"
                      : !useful ? "no task is shown"
                                : NULL;
    if ((kind == COLLECTOR_BPF || !why) && open_ledger(live, &cause))
        return true;
    if (kind == COLLECTOR_BPF)
        return FAIL(error, ERROR_CANNOT_RUN, "cannot use the BPF collector: %s", cause->message);
    g_clear_pointer(&live->ledger, ledger_free);
    g_free(live->without_bpf);
    live->without_bpf = g_strdup(cause ? cause->message : why);
    return open_per_task(live, needs, error);
}

static void tell_limits(Live *live, const Needs *needs)
{
    const Access *access = &live->events->access;
    if (!access->cpus && !target_is_fixed(live->target) && shows_tasks(live, needs))
        notify(live, g_strdup_printf("your own tasks only%s; sudo or CAP_PERFMON shows the rest",
                                     access->kernel ? "" : ", in user mode (:u)"));
    else if (!access->kernel && shows_tasks(live, needs))
        notify(live,
               g_strdup_printf("counting user mode only (:u): %s", access_explain_kernel(access)));

    if (live->plan->core_groups > 1) {
        const bool watchdog = live->plan->short_of_counters &&
                              sysfs_read_number(0, "/proc/sys/kernel/nmi_watchdog") != 0;
        notify(live,
               g_strdup_printf(
                   "the events take turns in %zu groups, so their figures are estimates (~)%s",
                   live->plan->core_groups, watchdog ? "; the NMI watchdog holds a counter" : ""));
    }
}

static Sample *start_sample(const Live *live, double seconds)
{
    Sample *sample = sample_new();
    sample->time = g_get_real_time();
    sample->seconds = seconds;
    sample->whole_machine = covers_machine(live);
    sample->targeted = !target_is_machine(live->target);
    sample->exact_cpus = live->ledger != NULL;
    for (size_t s = 0; s < live->plan->slots->len; s++) {
        const Slot *slot = plan_slot(live->plan, s);
        const Event *event = slot->event;
        const bool core = event->placement == PLACE_CORE;
        const bool of_tasks =
            event->placement != PLACE_UNCORE && !event->is_level && !event->per_package;
        const Counter counter = {
            .event = event->name,
            .group = core ? (int32_t)slot->group : NO_ID,
            .task_flags = slot->flags | (of_tasks ? READING_COUNTED : READING_ABSENT),
            .on_cpus =
                slot_is_time(slot) || (live->events->access.cpus && (!core || live->cpu_hardware)),
            .seconds = seconds,
        };
        sample_add_counter(sample, &counter);
    }
    return sample;
}

/* Without BPF, all that is known of the idle loop is its time. */
static void add_idle_and_rest(Live *live, Sample *sample, uint64_t idle_time)
{
    Row idle = row_blank(ROW_IDLE);
    idle.time = idle_time;
    Reading *readings = sample_add_row(sample, &idle);
    for (size_t s = 0; s < live->plan->slots->len; s++) {
        const Slot *slot = plan_slot(live->plan, s);
        readings[s] =
            slot_is_time(slot)
                ? reading_exact(slot->kind == SLOT_BUSY ? 0 : (double)idle_time, idle_time)
                : reading_missing(READING_ABSENT, idle_time);
        readings[s].flags |= slot->kind == SLOT_CLOCK ? READING_APPROXIMATE : 0;
    }
    remainder_add_rows(&live->rest, sample, 0);
    remainder_take(&live->rest, sample, row_blank(ROW_OTHER), true);
}

/* `listed_all` is cleared unless every task that ran has a row. */
static Sample *read_collectors(Live *live, bool *listed_all)
{
    const uint64_t now = kernel_clock();
    Sample *sample = start_sample(live, (double)(now - live->since) / 1e9);
    live->since = now;
    uint64_t idle_time = 0;
    if (live->ledger) {
        *listed_all &= ledger_read(live->ledger, sample);
    } else if (live->cpus) {
        cpus_read(live->cpus, sample, NULL, NULL);
        if (live->rest.plan || has_busy_slot(live->plan))
            cpus_estimate_busy(live->cpus, sample, &idle_time);
    }
    if (live->tasks)
        tasks_read(live->tasks, sample);
    if (live->rest.plan)
        add_idle_and_rest(live, sample, idle_time);
    return sample;
}

/* Seconds that grow only while perftop itself is off the CPU. */
static double time_away(void)
{
    uint64_t own = 0;
    process_clock(0, &own);
    return (double)g_get_monotonic_time() / 1e6 - (double)own / 1e9;
}

/*
 * A stop or a wait for the CPU in mid-read would give the counters read after it more time than
 * the interval has. So the interval goes on until a read ends it cleanly. Reads that are all held
 * up delay both ends of an interval alike, so each further one is allowed more.
 */
static Sample *collect(Live *live)
{

    const double tolerated_seconds = 0.0005;
    bool listed_all = live->ledger || live->tasks;
    double away = time_away();
    Sample *sample = read_collectors(live, &listed_all);
    double tolerated_share = 0.05;
    while (time_away() - away > MAX(tolerated_share * sample->seconds, tolerated_seconds)) {
        tolerated_share *= 4;
        away = time_away();
        g_autoptr(Sample) sequel = read_collectors(live, &listed_all);
        sample_extend(sample, sequel);
    }
    if (listed_all)
        roster_add_resting(live->roster, sample);
    return sample;
}

void live_restart(Source *source)
{
    Live *live = (Live *)source;
    live->since = kernel_clock();
    sample_free(collect(live));
    live->started = true;
    roster_discard_tick(live->roster);
}

static bool live_configure(Source *source, const GPtrArray *columns, const Needs *needs,
                           GError **error)
{
    Live *live = (Live *)source;
    live->roster->needs = *needs;
    live->roster->threads_scanned = false;
    if (needs->places && source->machine->places->len == 0)
        survey_places(source->machine, live->events);
    if (needs->facts && source->machine->facts->len == 0)
        survey_facts(source->machine, live->events);

    g_autofree char *events = plan_signature(columns);
    g_autofree char *signature =
        g_strdup_printf("%d %d %s", shows_cpus(live, needs), shows_tasks(live, needs), events);
    if (g_strcmp0(signature, live->signature) == 0) {
        if (live->tasks)
            tasks_review(live->tasks);
        return true;
    }

    /* The old program holds on to its counters, which must leave the PMU for the probes. */
    if (live->cpus)
        cpus_pause(live->cpus, true);
    if (!live->target->command)
        g_clear_pointer(&live->ledger, ledger_free);
    close_counters(live);
    plan_free(live->plan);
    g_clear_pointer(&live->signature, g_free);
    live->plan = plan_new(live->events, columns, live->target->cpus);
    if (!open_collectors(live, needs, error))
        return false;
    live->signature = g_steal_pointer(&signature);
    tell_limits(live, needs);
    if (live->started)
        live_restart(source);
    return true;
}

/* Counters die with their CPU and stay dead when it returns. */
static bool follow_hotplug(Live *live, GError **error)
{
    events_refresh(live->events);
    if (live->source.machine->places->len > 0)
        survey_places(live->source.machine, live->events);
    cpus_pause(live->cpus, true);
    if (!(live->ledger ? open_ledger(live, error) : open_cpus(live, live->cpu_hardware, error)))
        return false;
    live_restart(&live->source);
    return true;
}

static Sample *live_read(Source *source, GError **error)
{
    Live *live = (Live *)source;
    g_autoptr(Sample) sample = collect(live);
    sample->tick = ++live->tick;
    source->finished = roster_is_deserted(live->roster);
    roster_sweep(live->roster, sample);

    if (live->tasks && !live->told_shortage) {
        char *shortage = tasks_shortage(live->tasks);
        live->told_shortage = shortage != NULL;
        notify(live, shortage);
    }
    if (live->cpus && live->cpus->stale && !follow_hotplug(live, error))
        return NULL;
    return g_steal_pointer(&sample);
}

static void live_free(Source *source)
{
    Live *live = (Live *)source;
    ledger_free(live->ledger);
    close_counters(live);
    plan_free(live->plan);
    roster_free(live->roster);
    machine_free(source->machine);
    g_ptr_array_unref(source->notices);
    g_free(live->signature);
    g_free(live->without_bpf);
    g_free(live);
}

Source *live_new(Events *events, Machine *machine, const Target *target, GError **error)
{
    Live *live = g_new0(Live, 1);
    live->source = (Source){live_check, live_configure, live_read,
                            live_free,  machine,        g_ptr_array_new_with_free_func(g_free),
                            false};
    live->events = events;
    live->target = target;
    g_autoptr(Source) source = &live->source;
    if (!events->access.tasks) {
        g_autofree char *why = access_explain_refusal(&events->access);
        g_set_error(error, PERFTOP_ERROR, ERROR_CANNOT_RUN, "nothing may be counted: %s", why);
        return NULL;
    }
    if (target->has_user && target->user != getuid() && !events->access.cpus) {
        g_set_error(error, PERFTOP_ERROR, ERROR_CANNOT_RUN,
                    "another user's tasks need sudo or CAP_PERFMON");
        return NULL;
    }
    if (target->cpus && !cpus_check(target->cpus, error))
        return NULL;

    struct rlimit descriptors;
    if (getrlimit(RLIMIT_NOFILE, &descriptors) == 0) {
        descriptors.rlim_cur = descriptors.rlim_max;
        setrlimit(RLIMIT_NOFILE, &descriptors);
    }
    live->roster = roster_new(target, error);
    return live->roster ? g_steal_pointer(&source) : NULL;
}

bool live_work(Source *source)
{
    Live *live = (Live *)source;
    return live->tasks && tasks_work(live->tasks);
}

bool live_takes_turns(const Source *source)
{
    return ((const Live *)source)->takes_turns;
}

void live_next_turn(Source *source)
{
    Live *live = (Live *)source;
    live->cpus_paused = live->takes_turns && !live->cpus_paused;
    if (live->cpus)
        cpus_pause(live->cpus, live->cpus_paused);
}

char *live_describe(const Source *source)
{
    const Live *live = (const Live *)source;
    GString *text = g_string_new(live->ledger  ? "collector: bpf"
                                 : live->tasks ? "collector: task"
                                               : "collector: none");
    if (!live->ledger)
        g_string_append_printf(text, " (no BPF: %s)", live->without_bpf);
    for (size_t g = 0; g < live->plan->group_count; g++) {
        g_string_append_printf(text, "\ngroup %zu:", g);
        for (size_t s = 0; s < live->plan->slots->len; s++)
            if (plan_slot(live->plan, s)->group == g)
                g_string_append_printf(text, " %s", plan_slot(live->plan, s)->event->name);
    }
    return g_string_free(text, FALSE);
}

size_t live_turns_for(Source *source, const GPtrArray *columns)
{
    Live *live = (Live *)source;
    if (live->cpus)
        cpus_pause(live->cpus, true);
    g_autoptr(Plan) plan = plan_new(live->events, columns, live->target->cpus);
    if (live->cpus)
        cpus_pause(live->cpus, live->cpus_paused);
    return plan->core_groups;
}
