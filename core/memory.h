/* Allocation never returns NULL: without memory the process ends with a message and exit code 1. That is
 * safe because both programs must bear kill -9 at any point anyway. */
#ifndef CORE_MEMORY_H
#define CORE_MEMORY_H

#include <stddef.h>

#include "core/error.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))

#define AUTO_FREE __attribute__((cleanup(memory_free_variable)))
#define NEVER_NULL __attribute__((returns_nonnull))

void *memory_alloc(size_t count, size_t size) NEVER_NULL; /* zeroed */
void *memory_resize(void *memory, size_t count, size_t size) NEVER_NULL;
/* For what a library allocated: ends the process if it is NULL. */
void *memory_required(void *memory) NEVER_NULL;
/* After a call that can fail for other reasons too: ends the process if errno blames the memory. */
void memory_check_errno(void);
void memory_free_variable(void *address_of_pointer);

/* Owns many allocations that end together. Starts as {0}, must not be copied, and is safe among threads. */
struct arena {
    struct arena_piece *first;
};

#define AUTO_ARENA __attribute__((cleanup(arena_free)))

void *arena_alloc(struct arena *arena, size_t count, size_t size) NEVER_NULL; /* zeroed */
char *arena_copy(struct arena *arena, const char *text) NEVER_NULL;
char *arena_copy_bytes(struct arena *arena, const void *bytes, size_t size) NEVER_NULL; /* adds a NUL */
/* The same, without the white space at its ends. */
char *arena_copy_trimmed(struct arena *arena, const char *text, size_t size) NEVER_NULL;
char *arena_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2) NEVER_NULL;
void *arena_make_room(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size);
void *arena_resize(struct arena *arena, void *memory, size_t size) NEVER_NULL; /* as realloc */
void arena_release(void *memory); /* frees one allocation early; takes NULL */
void arena_free(struct arena *arena);

/* A growing array in an arena. Pushing may move the items. */
#define VECTOR(type)                                                                                         \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }

#define vector_push(arena, vector, ...)                                                                      \
    do {                                                                                                     \
        (vector)->items = arena_make_room(arena, (vector)->items, (vector)->count, &(vector)->capacity,      \
                                          sizeof(__typeof__(*(vector)->items)));                             \
        (vector)->items[(vector)->count] = (__VA_ARGS__);                                                    \
        (vector)->count++;                                                                                   \
    } while (0)

/* Declares `item` as a pointer to each element in turn. */
#define FOR_EACH(item, vector)                                                                               \
    for (__typeof__(&*(vector)->items) item = (vector)->items;                                               \
         item && item < (vector)->items + (vector)->count; item++)

typedef VECTOR(const char *) strings;

void strings_sort(strings *list); /* bytewise */
bool strings_contain(const strings *list, const char *text);
/* Adds `text` itself, not a copy, unless it is NULL or the list has it. Returns whether it did. */
bool strings_add_once(struct arena *arena, strings *list, const char *text);
/* The non-empty pieces between any of the separator characters. */
strings strings_split(struct arena *arena, const char *text, const char *separators);
char *strings_join(struct arena *arena, const strings *list, const char *separator);

#endif
