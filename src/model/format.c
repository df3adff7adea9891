#include "model/format.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

bool format_parse(const char *name, Format *format)
{
    static const char *const names[] = {"auto", "percent", "ratio"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_ascii_strcasecmp(name, names[i]) == 0) {
            *format = (Format)i;
            return true;
        }
    return false;
}

/* Writes by hand, as printf's decimal point follows the locale and this runs for every cell. */
static char *write_digits(char *out, uint64_t scaled, int decimals)
{
    char digits[24];
    int count = 0;
    for (; scaled > 0 || count <= decimals; scaled /= 10)
        digits[count++] = (char)('0' + scaled % 10);
    while (count > 0) {
        if (count == decimals)
            *out++ = '.';
        *out++ = digits[--count];
    }
    *out = '\0';
    return out;
}

static char *write_fixed(char *out, double number, int decimals)
{
    static const double powers[] = {1, 10, 100, 1000};
    return write_digits(out, (uint64_t)llround(number * powers[decimals]), decimals);
}

static void write_auto(char *out, double number)
{
    static const char prefixes[] = " kMGTPE";
    if (number >= 999.5e18 || (number > 0 && number < 0.0005)) {
        g_ascii_formatd(out, 8, "%.0e", number);
        /* Three digits of exponent would not fit, and nothing counted gets there. */
        if (strlen(out) > 5)
            memcpy(out, number > 1 ? ">1e99" : "0.000", 6);
        return;
    }
    size_t prefix = 0;
    for (; number >= 999.5; prefix++)
        number /= 1000;
    int decimals = (number < 99.95) + (number < 9.995) + (number < 0.0995);
    if (prefix == 0 && number == floor(number))
        decimals = 0;
    out = write_fixed(out, number, decimals);
    if (prefix > 0)
        *out++ = prefixes[prefix];
    *out = '\0';
}

const char *format_value(char buffer[NUMBER_SIZE], Value value, Format format, bool with_sign)
{
    if (!value_is_known(value))
        return value.quality == VALUE_UNDEFINED ? "-" : "?";

    char *out = buffer;
    const double size = fabs(value.number);
    if (value.quality == VALUE_ESTIMATED)
        *out++ = '~';
    if (value.number < 0 || (with_sign && size > 0))
        *out++ = value.number < 0 ? '-' : '+';

    if (format == FORMAT_PERCENT && size > 0 && size < 999.95)
        write_fixed(out, size, 1);
    else if (format == FORMAT_RATIO && size > 0 && size < 99.995)
        write_fixed(out, size, 2);
    else
        write_auto(out, size);
    return buffer;
}

const char *format_number(char buffer[NUMBER_SIZE], double number)
{
    if (number == floor(number) && number >= 0 && number < 9e18)
        write_digits(buffer, (uint64_t)number, 0);
    else
        g_ascii_formatd(buffer, NUMBER_SIZE, "%.12g", number);
    return buffer;
}

const char *format_time(char buffer[NUMBER_SIZE], int64_t time)
{
    const time_t seconds = time / G_USEC_PER_SEC;
    struct tm parts = {0};
    gmtime_r(&seconds, &parts);
    const size_t length = strftime(buffer, NUMBER_SIZE, "%Y-%m-%dT%H:%M:%S", &parts);
    snprintf(buffer + length, NUMBER_SIZE - length, ".%03dZ", (int)(time % G_USEC_PER_SEC / 1000));
    return buffer;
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
