#include "core/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/memory.h"

static char *make_room(struct text *text, size_t more)
{
    if (text->capacity - text->size <= more) {
        text->capacity = MAX_OF(text->size + more + 64, 2 * text->capacity);
        text->data = memory_resize(text->data, text->capacity, 1);
    }
    return text->data + text->size;
}

void text_add_bytes(struct text *text, const void *bytes, size_t size)
{
    char *end = make_room(text, size);
    if (size)
        memcpy(end, bytes, size);
    end[size] = '\0';
    text->size += size;
}

void text_add(struct text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

void text_addv(struct text *text, const char *format, va_list arguments)
{
    char *formatted = NULL;
    int size = vasprintf(&formatted, format, arguments);
    text_add_bytes(text, memory_required(size < 0 ? NULL : formatted), (size_t)size);
    free(formatted);
}

void text_addf(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_addv(text, format, arguments);
    va_end(arguments);
}

char *text_format(const char *format, ...)
{
    struct text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_addv(&text, format, arguments);
    va_end(arguments);
    return text.data;
}

void text_add_shell_word(struct text *text, const char *string)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,@=";
    /* zsh expands a leading "=" */
    if (*string && *string != '=' && !string[strspn(string, plain)]) {
        text_add(text, string);
        return;
    }
    text_add(text, "'");
    for (; *string; string++) {
        if (*string == '\'')
            text_add(text, "'\\''");
        else
            text_add_bytes(text, string, 1);
    }
    text_add(text, "'");
}

/* The length of the UTF-8 character that starts here; 0 if there is none. */
static size_t character_length(const unsigned char *bytes)
{
    unsigned char first = bytes[0];
    if (first < 0x80)
        return 1;
    if (first < 0xc2 || first > 0xf4)
        return 0;
    /* These bounds rule out overlong forms, surrogates and all above U+10FFFF. */
    unsigned char low = first == 0xe0 ? 0xa0 : first == 0xf0 ? 0x90 : 0x80;
    unsigned char high = first == 0xed ? 0x9f : first == 0xf4 ? 0x8f : 0xbf;
    if (bytes[1] < low || bytes[1] > high)
        return 0;
    size_t length = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
    for (size_t i = 2; i < length; i++)
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
    return length;
}

void text_add_json_string(struct text *text, const char *string)
{
    text_add(text, "\"");
    for (const unsigned char *at = (const unsigned char *)string; *at;) {
        size_t length = character_length(at);
        if (!length)
            text_add(text, "\\ufffd");
        else if (*at == '"' || *at == '\\')
            text_addf(text, "\\%c", *at);
        else if (*at == '\n')
            text_add(text, "\\n");
        else if (iscntrl(*at))
            text_addf(text, "\\u%04x", *at);
        else
            text_add_bytes(text, at, length);
        at += MAX_OF(length, 1);
    }
    text_add(text, "\"");
}

void text_add_printable(struct text *text, const char *string)
{
    text_add(text, "");
    for (const unsigned char *at = (const unsigned char *)string; *at; at++) {
        if (iscntrl(*at) && *at != '\n' && *at != '\t')
            text_addf(text, "\\x%02x", *at);
        else
            text_add_bytes(text, at, 1);
    }
}

const char *text_string(const struct text *text)
{
    return text->data ? text->data : "";
}

void text_free(struct text *text)
{
    free(text->data);
    *text = (struct text){0};
}

bool text_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool text_starts_with(const char *string, const char *start)
{
    return strncmp(string, start, strlen(start)) == 0;
}

bool text_ends_with(const char *string, const char *end)
{
    size_t length = strlen(string);
    return length >= strlen(end) && strcmp(string + length - strlen(end), end) == 0;
}

const char *text_after_bom(const char *string)
{
    static const char mark[] = "\xef\xbb\xbf";
    return text_starts_with(string, mark) ? string + strlen(mark) : string;
}

const char *text_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

bool text_to_number(const char *string, uint64_t *number)
{
    size_t digits = strspn(string, "0123456789");
    if (!digits || digits > 19 || string[digits])
        return false;
    *number = strtoull(string, NULL, 10);
    return true;
}

bool text_to_size(const char *string, uint64_t *bytes)
{
    static const char letters[] = "KMGT";
    char *unit = NULL;
    double size = strtod(string, &unit);
    if (!isdigit((unsigned char)*string) || unit != string + strspn(string, "0123456789."))
        return false;
    unit += strspn(unit, " ");
    const char *letter = *unit ? strchr(letters, toupper((unsigned char)*unit)) : NULL;
    if (letter) {
        bool decimal = strcasecmp(++unit, "B") == 0;
        if (*unit && !decimal && strcasecmp(unit, "iB") != 0)
            return false;
        for (const char *step = letters; step <= letter; step++)
            size *= decimal ? 1000 : 1024;
    } else if (*unit && strcasecmp(unit, "B") != 0) {
        return false;
    }
    if (size > 1e18)
        return false;
    *bytes = (uint64_t)(size + 0.5);
    return true;
}

struct phrase text_of_size(uint64_t bytes)
{
    static const char *const units[] = {"kB", "MB", "GB", "TB"};
    struct phrase phrase;
    double size = (double)bytes / 1000;
    size_t unit = 0;
    for (; size >= 999.95 && unit + 1 < COUNT_OF(units); unit++)
        size /= 1000;
    if (bytes < 1000)
        snprintf(phrase.text, sizeof(phrase.text), "%" PRIu64 " byte%s", bytes, text_plural(bytes));
    else
        snprintf(phrase.text, sizeof(phrase.text), "%.1f %s", size, units[unit]);
    return phrase;
}

struct phrase text_of_limit(uint64_t bytes)
{
    struct phrase phrase = text_of_size(bytes);
    if (bytes && bytes % (1 << 20) == 0)
        snprintf(phrase.text, sizeof(phrase.text), "%" PRIu64 " MiB", bytes >> 20);
    return phrase;
}

struct phrase text_of_duration(double seconds)
{
    struct phrase phrase;
    unsigned whole = (unsigned)MIN_OF(MAX_OF(seconds, 0), 1e9);
    if (whole < 10)
        snprintf(phrase.text, sizeof(phrase.text), "%.1f s", seconds);
    else if (whole < 60)
        snprintf(phrase.text, sizeof(phrase.text), "%u s", whole);
    else if (whole < 3600)
        snprintf(phrase.text, sizeof(phrase.text), "%u min %02u s", whole / 60, whole % 60);
    else
        snprintf(phrase.text, sizeof(phrase.text), "%u h %02u min", whole / 3600, whole / 60 % 60);
    return phrase;
}

/* Edits to turn one word into the other. Case is free, and two swapped letters count as one edit. */
static size_t edit_distance(const char *a, const char *b)
{
    enum {
        LONGEST = 64
    };
    size_t rows = strnlen(a, LONGEST);
    size_t columns = strnlen(b, LONGEST);
    size_t cost[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            bool differ = strncasecmp(&a[i - 1], &b[j - 1], 1) != 0;
            cost[i][j] = MIN_OF(MIN_OF(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + differ);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = MIN_OF(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

const char *text_nearest(const char *typed, const char *const *known)
{
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    for (; *known; known++) {
        size_t distance = edit_distance(typed, *known);
        if (strlen(typed) > 2 && text_starts_with(*known, typed))
            distance = MIN_OF(distance, 1);
        if (distance < least) {
            least = distance;
            nearest = *known;
        }
    }
    return nearest;
}

const char *text_near(const char *typed, const char *const *known)
{
    const char *nearest = text_nearest(typed, known);
    bool is_near = nearest && (edit_distance(typed, nearest) <= 1 + strlen(typed) / 5 ||
                               (strlen(typed) > 2 && text_starts_with(nearest, typed)));
    return is_near ? nearest : NULL;
}
