#include "batch.h"

#include "model/error.h"
#include "model/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    Frontend frontend;
    Monitor *monitor;
    const Options *options;
    Output output;
    GString *text;
    int fd;        /* -1 if there is nowhere to write, or: */
    bool replaces; /* each report replaces the file */
} Batch;

void batch_tell(Monitor *monitor, bool quiet)
{
    for (size_t i = 0; i < monitor->notices->len && !quiet; i++) {
        g_autofree char *safe = text_safe(monitor->notices->pdata[i]);
        fprintf(stderr, "perftop: %s\n", safe);
    }
    g_ptr_array_set_size(monitor->notices, 0);
}

static void format_report(Output *output, const Monitor *monitor, View view, const Sample *sample,
                          GString *text)
{
    view.columns = monitor->columns;
    view.sort = monitor->sort;
    g_autoptr(Table) table = table_new(&view, sample, NULL, monitor->source->machine);
    output_report(output, table, text);
}

static bool report(Batch *batch, const Sample *sample, GError **error)
{
    if (batch->fd < 0 && !batch->replaces)
        return true;
    GString *text = g_string_truncate(batch->text, 0);
    format_report(&batch->output, batch->monitor, batch->options->view, sample, text);
    if (batch->replaces)
        return g_file_set_contents(batch->options->output, text->str, (gssize)text->len, error);

    for (size_t done = 0; done < text->len;) {
        const int stop = loop_stop_signal(&(bool){false});
        const ssize_t written = write(batch->fd, text->str + done, text->len - done);
        if (loop_stop_signal(&(bool){false}) != stop && (size_t)written < text->len - done)
            return FAIL(error, ERROR_READER_GONE, "stopped while the reader did not read");
        if (written < 0)
            return FAIL(error,
                        errno == EPIPE || errno == EINTR ? ERROR_READER_GONE : ERROR_CANNOT_RUN,
                        "cannot write the report: %s", g_strerror(errno));
        done += (size_t)written;
    }
    return true;
}

static bool on_sample(Frontend *frontend, GError **error)
{
    Batch *batch = (Batch *)frontend;
    return batch->options->total || report(batch, batch->monitor->latest, error);
}

static bool on_wake(Frontend *frontend, bool resized G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    Batch *batch = (Batch *)frontend;
    batch_tell(batch->monitor, batch->options->quiet);
    return true;
}

static bool is_same_file(const char *path, const char *other)
{
    struct stat a;
    struct stat b;
    return other && stat(path, &a) == 0 && stat(other, &b) == 0 && S_ISREG(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static bool open_destination(Batch *batch, GError **error)
{
    const Options *options = batch->options;
    const char *path = options->output;
    if (!path) {
        batch->fd = options_record_to_stdout(options) ? -1 : dup(STDOUT_FILENO);
        return true;
    }
    if (is_same_file(path, options->record) || is_same_file(path, options->replay))
        return FAIL(error, ERROR_USAGE, "%s is the recording; give -o another file", path);

    /* Renaming over a device or a link would destroy it. */
    struct stat status;
    batch->replaces = options->format == OUTPUT_PROMETHEUS &&
                      (lstat(path, &status) != 0 || S_ISREG(status.st_mode));
    if (batch->replaces)
        return g_file_set_contents(path, "", 0, error);
    batch->fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    return batch->fd >= 0 ||
           FAIL(error, ERROR_CANNOT_RUN, "cannot write to %s: %s", path, g_strerror(errno));
}

bool batch_run(Monitor *monitor, const Options *options, Launcher *launcher, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    Batch batch = {
        .frontend = {on_sample, on_wake, .input = -1, .wants_rest = options->total},
        .monitor = monitor,
        .options = options,
        .output = {.format = options->format},
        .text = text,
        .fd = -1,
    };
    bool done = open_destination(&batch, error) &&
                loop_run(monitor, &batch.frontend, launcher, options->iterations, error);
    batch_tell(monitor, options->quiet);
    /* What was counted before a failure is still reported. */
    if (options->total && monitor->latest)
        done &= report(&batch, totals_sample(monitor->totals), done ? error : NULL);
    output_clear(&batch.output);
    if (batch.fd >= 0)
        close(batch.fd);
    return done;
}

void batch_summarise(const Monitor *monitor, const Options *options)
{
    Output output = {.format = OUTPUT_TABLE};
    g_autoptr(GString) text = g_string_new(NULL);
    const View view = {.by = options->view.by, .top = 20};
    format_report(&output, monitor, view, totals_sample(monitor->totals), text);
    fputs(text->str, stderr);
}
