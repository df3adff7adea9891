#include "model/facts.h"

static void fact_clear(void *data)
{
    const Fact *fact = data;
    g_free(fact->section);
    g_free(fact->name);
    g_free(fact->text);
}

GArray *facts_new(void)
{
    GArray *facts = g_array_new(FALSE, FALSE, sizeof(Fact));
    g_array_set_clear_func(facts, fact_clear);
    return facts;
}

void facts_add(GArray *facts, const char *section, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const Fact fact = {g_utf8_make_valid(section, -1), g_utf8_make_valid(name, -1),
                       g_utf8_make_valid(text, -1)};
    g_array_append_vals(facts, &fact, 1);
}
