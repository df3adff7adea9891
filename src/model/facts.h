/* Named lines of text in sections: the machine page, the help, and a process's details. */
#pragma once

#include <glib.h>

typedef struct {
    char *section;
    char *name;
    char *text;
} Fact;

/* An array of Fact that owns their texts, which are valid UTF-8. */
GArray *facts_new(void);

void facts_add(GArray *facts, const char *section, const char *name, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

static inline const Fact *facts_at(const GArray *facts, size_t index)
{
    return &g_array_index(facts, Fact, index);
}
