/* What this user may count, found by trying. */
#pragma once

#include <stdbool.h>

typedef struct {
    bool tasks;     /* one's own tasks, at least in user mode */
    bool kernel;    /* kernel mode too */
    bool cpus;      /* whole CPUs */
    bool pmu;       /* there are hardware counters */
    bool credible;  /* and they count a known loop plausibly */
    bool host_only; /* they open only with guests left out */
    int refusal;    /* the errno, if not even `tasks` */
    int paranoid;   /* kernel.perf_event_paranoid: for advice only */
} Access;

Access access_probe(void);

/* Each names a cause and a remedy that works here. */
char *access_explain_refusal(const Access *access);
const char *access_explain_kernel(const Access *access);
const char *access_explain_cpus(const Access *access);
const char *access_explain_pmu(const Access *access);
