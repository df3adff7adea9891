#include "model/text.h"

void text_set(char **field, const char *text)
{
    char *copy = text && *text ? g_strdup(text) : NULL;
    g_free(*field);
    *field = copy;
}

bool text_contains(const char *text, const char *part)
{
    return text && strcasestr(text, part);
}

int text_compare_items(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static bool is_harmless(gunichar character)
{
    const GUnicodeType type = g_unichar_type(character);
    return g_unichar_isprint(character) && !g_unichar_iszerowidth(character) &&
           type != G_UNICODE_LINE_SEPARATOR && type != G_UNICODE_PARAGRAPH_SEPARATOR;
}

int text_append_safe(GString *out, const char *text, int width, bool ascii)
{
    int used = 0;
    while (*text && used < width) {
        if (g_ascii_isprint(*text)) {
            g_string_append_c(out, *text++);
            used++;
            continue;
        }
        const gunichar character = g_utf8_get_char_validated(text, -1);
        const bool valid = g_unichar_validate(character);
        const bool shown = valid && !ascii && is_harmless(character);
        const int cells = shown && g_unichar_iswide(character) ? 2 : 1;
        if (used + cells > width)
            break;
        g_string_append_unichar(out, shown ? character : '?');
        used += cells;
        text += valid ? g_utf8_skip[(unsigned char)*text] : 1;
    }
    return used;
}

void text_append_padded(GString *out, const char *text, int width, bool right_aligned, bool ascii)
{
    const gssize start = (gssize)out->len;
    for (int used = text_append_safe(out, text, width, ascii); used < width; used++)
        g_string_insert_c(out, right_aligned ? start : -1, ' ');
}

char *text_safe(const char *text)
{
    GString *safe = g_string_new(NULL);
    text_append_safe(safe, text, G_MAXINT, false);
    return g_string_free(safe, FALSE);
}

char *cgroup_short_name(const char *path)
{
    enum { CONTAINER_ID = 64, SHORT_ID = 12 };
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    for (size_t i = g_strv_length(parts); i-- > 0;) {
        const char *dash = strrchr(parts[i], '-');
        const char *id = dash ? dash + 1 : parts[i];
        if (strspn(id, "0123456789abcdef") == CONTAINER_ID) {
            const char *runtime = dash || i == 0 ? parts[i] : parts[i - 1];
            const int length = dash ? (int)(dash - runtime) : (int)strcspn(runtime, "-");
            return g_strdup_printf("%.*s:%.*s", length, runtime, SHORT_ID, id);
        }
        if (g_str_has_suffix(parts[i], ".service") || g_str_has_suffix(parts[i], ".scope"))
            return g_strjoinv("/", parts + i);
    }
    return g_strdup(path);
}
