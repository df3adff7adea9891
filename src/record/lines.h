/* The lines of a zstd stream, in bounded memory. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

typedef struct Lines Lines;

typedef enum {
    LINES_LINE,
    LINES_WAIT, /* a pipe has nothing yet */
    LINES_END,
    LINES_CUT, /* the end, within a frame or a line */
    LINES_ERROR,
} LinesStatus;

typedef struct {
    const char *text; /* valid until the next call, and not terminated */
    size_t length;
    off_t frame; /* where in the file its frame starts, if it is that frame's first line; else -1 */
} Line;

/* Borrows the descriptor. */
Lines *lines_new(int fd);
void lines_free(Lines *lines);

LinesStatus lines_next(Lines *lines, Line *line, GError **error);

/* Has the next call give the same line again. */
void lines_unread(Lines *lines, const Line *line);

/* For a regular file: starts again at a frame. */
void lines_seek(Lines *lines, off_t frame);
