#include "core/memory.h"

#include <ctype.h>
#include <errno.h>
#include <pthread.h>
#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/text.h"

/* Each piece is an allocation of its own, so that vectors grow in place and sanitizers see overruns. */
struct arena_piece {
    alignas(max_align_t) struct arena_piece *next;
    struct arena_piece **link_to_here;
};

static pthread_mutex_t arena_mutex = PTHREAD_MUTEX_INITIALIZER;

void *memory_required(void *memory)
{
    if (!memory) {
        fputs("airpack: out of memory. Free some, or use fewer threads with -j, and run the command again.\n",
              stderr);
        _exit(STATUS_ERROR);
    }
    return memory;
}

void memory_check_errno(void)
{
    if (errno == ENOMEM)
        memory_required(NULL);
}

static size_t total_size(size_t count, size_t size)
{
    if (size && count > SIZE_MAX / 2 / size)
        memory_required(NULL);
    return MAX_OF(count * size, 1);
}

void *memory_alloc(size_t count, size_t size)
{
    return memory_required(calloc(1, total_size(count, size)));
}

void *memory_resize(void *memory, size_t count, size_t size)
{
    return memory_required(realloc(memory, total_size(count, size)));
}

void memory_free_variable(void *address_of_pointer)
{
    free(*(void **)address_of_pointer);
}

static void *link_piece(struct arena *arena, struct arena_piece *piece)
{
    pthread_mutex_lock(&arena_mutex);
    piece->next = arena->first;
    piece->link_to_here = &arena->first;
    if (piece->next)
        piece->next->link_to_here = &piece->next;
    arena->first = piece;
    pthread_mutex_unlock(&arena_mutex);
    return piece + 1;
}

static struct arena_piece *unlink_piece(void *memory)
{
    struct arena_piece *piece = (struct arena_piece *)memory - 1;
    pthread_mutex_lock(&arena_mutex);
    *piece->link_to_here = piece->next;
    if (piece->next)
        piece->next->link_to_here = piece->link_to_here;
    pthread_mutex_unlock(&arena_mutex);
    return piece;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    return link_piece(arena, memory_alloc(1, sizeof(struct arena_piece) + total_size(count, size)));
}

void *arena_resize(struct arena *arena, void *memory, size_t size)
{
    return link_piece(
        arena, memory_resize(memory ? unlink_piece(memory) : NULL, 1, sizeof(struct arena_piece) + size));
}

void *arena_make_room(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size)
{
    if (count < *capacity)
        return items;
    bool owned = *capacity > 0; /* else the vector is empty, or a view of another array */
    *capacity = MAX_OF(2 * count, 4);
    void *grown = arena_resize(arena, owned ? items : NULL, total_size(*capacity, size));
    if (!owned && count)
        memcpy(grown, items, count * size);
    return grown;
}

char *arena_copy_bytes(struct arena *arena, const void *bytes, size_t size)
{
    char *copy = arena_alloc(arena, size + 1, 1);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_copy(struct arena *arena, const char *text)
{
    return arena_copy_bytes(arena, text, strlen(text));
}

char *arena_copy_trimmed(struct arena *arena, const char *text, size_t size)
{
    while (size && isspace((unsigned char)text[size - 1]))
        size--;
    for (; size && isspace((unsigned char)*text); size--)
        text++;
    return arena_copy_bytes(arena, text, size);
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    AUTO_TEXT struct text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_addv(&text, format, arguments);
    va_end(arguments);
    return arena_copy_bytes(arena, text.data, text.size);
}

void arena_release(void *memory)
{
    if (memory)
        free(unlink_piece(memory));
}

void arena_free(struct arena *arena)
{
    while (arena->first) {
        struct arena_piece *piece = arena->first;
        arena->first = piece->next;
        free(piece);
    }
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort(strings *list)
{
    if (list->count)
        qsort(list->items, list->count, sizeof(*list->items), compare_strings);
}

bool strings_contain(const strings *list, const char *text)
{
    FOR_EACH (item, list)
        if (text_equal(*item, text))
            return true;
    return false;
}

bool strings_add_once(struct arena *arena, strings *list, const char *text)
{
    if (!text || strings_contain(list, text))
        return false;
    vector_push(arena, list, text);
    return true;
}

strings strings_split(struct arena *arena, const char *text, const char *separators)
{
    strings pieces = {0};
    char *rest = NULL;
    for (char *piece = strtok_r(arena_copy(arena, text), separators, &rest); piece;
         piece = strtok_r(NULL, separators, &rest))
        vector_push(arena, &pieces, piece);
    return pieces;
}

char *strings_join(struct arena *arena, const strings *list, const char *separator)
{
    AUTO_TEXT struct text joined = {0};
    FOR_EACH (item, list)
        text_addf(&joined, "%s%s", item == list->items ? "" : separator, *item);
    return arena_copy(arena, text_string(&joined));
}
