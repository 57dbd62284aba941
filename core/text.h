/* Building, quoting and reading text. */
#ifndef CORE_TEXT_H
#define CORE_TEXT_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "core/error.h"

/* A growing run of bytes. Starts as {0}; once anything was added, `data` ends in an uncounted NUL. */
struct text {
    char *data;
    size_t size, capacity;
};

#define AUTO_TEXT __attribute__((cleanup(text_free)))

void text_add_bytes(struct text *text, const void *bytes, size_t size);
void text_add(struct text *text, const char *string);
void text_addf(struct text *text, const char *format, ...) PRINTF_LIKE(2);
void text_addv(struct text *text, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
/* As one word for sh, bash or zsh; quoted only where it has to be. */
void text_add_shell_word(struct text *text, const char *string);
/* As a JSON string, with its quotes. Bytes that are not UTF-8 become U+FFFD. */
void text_add_json_string(struct text *text, const char *string);
/* With control characters other than newline and tab as \xNN, so that they cannot steer a terminal. */
void text_add_printable(struct text *text, const char *string);
const char *text_string(const struct text *text); /* "" if nothing was added */
void text_free(struct text *text);

/* The caller frees the result. */
char *text_format(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

bool text_equal(const char *a, const char *b); /* NULL equals only NULL */
bool text_starts_with(const char *string, const char *start);
bool text_ends_with(const char *string, const char *end);
const char *text_after_bom(const char *string); /* past a UTF-8 byte order mark, if it starts with one */
const char *text_plural(uint64_t count);        /* "" or "s" */

/* Decimal digits only. */
MUST_CHECK bool text_to_number(const char *string, uint64_t *number);
/* "512", "1.5G", "700 MB", "4GiB": K, M, G, T and KiB... count in 1024s, kB, MB, GB and TB in 1000s. */
MUST_CHECK bool text_to_size(const char *string, uint64_t *bytes);

/* Short enough to return by value: printf("%s", text_of_size(n).text). */
struct phrase {
    char text[72];
};

struct phrase text_of_size(uint64_t bytes);     /* "1.5 GB", in 1000s */
struct phrase text_of_limit(uint64_t bytes);    /* "4 MiB" where that is exact, as the docs give limits */
struct phrase text_of_duration(double seconds); /* "0.4 s", "3 min 12 s", "6 h 02 min" */

/* Of a NULL-ended list, the word that `typed` is most likely a slip for; NULL only if the list is empty. */
const char *text_nearest(const char *typed, const char *const *known);
/* The same, but NULL where even that word is too unlike it to be a slip. */
const char *text_near(const char *typed, const char *const *known);

#endif
