/*
 * Preloaded into tiptop, which exits where there is no PMU. It turns hardware events into software
 * ones, so that tiptop can be timed on the same kind of events as the others.
 */
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <sys/syscall.h>

long syscall(long number, ...);

long syscall(long number, ...)
{
    long (*real)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    va_list list;
    va_start(list, number);
    void *first = va_arg(list, void *);
    long rest[5];
    for (int i = 0; i < 5; i++)
        rest[i] = va_arg(list, long);
    va_end(list);

    struct perf_event_attr attr;
    if (number == SYS_perf_event_open) {
        attr = *(const struct perf_event_attr *)first;
        attr.type = PERF_TYPE_SOFTWARE;
        attr.config = PERF_COUNT_SW_TASK_CLOCK + attr.config % 4;
        attr.size = sizeof attr;
        first = &attr;
    }
    return real(number, first, rest[0], rest[1], rest[2], rest[3], rest[4]);
}
