#include "core/format/parts.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/os/file.h"
#include "core/os/folder.h"
#include "core/path.h"

#define PART_NAME "%s.%03zu"

enum {
    MOST_HELD_OPEN = 16 /* later parts are opened for each block: a process may have only 1,024 files open */
};

const char *parts_path(struct arena *arena, const char *head, size_t part)
{
    return part ? arena_format(arena, PART_NAME, head, part) : head;
}

static bool read_part_header(const char *path, struct header *header)
{
    AUTO_ERROR struct error ignored = {0};
    AUTO_CLOSE int fd = -1;
    uint64_t size = 0;
    return file_open_regular(path, &fd, &size, &ignored) && header_read(fd, 0, header) && header->part;
}

void parts_list_after(struct arena *arena, const char *head, size_t last, strings *paths)
{
    size_t size = strlen(head) + sizeof(".999");
    AUTO_FREE char *path = memory_alloc(size, 1);
    for (size_t part = last + 1; part <= INDEX_MAX_PARTS; part++) {
        struct header header;
        snprintf(path, size, PART_NAME, head, part);
        if (file_exists(path) && read_part_header(path, &header))
            vector_push(arena, paths, arena_copy(arena, path));
    }
}

/* One name of the head file. Its folder is listed only when needed, and only once. */
struct neighbourhood {
    const char *head;
    strings names;
    bool listed;
};

struct finder {
    struct arena *arena;
    struct neighbourhood places[2]; /* as given, and with links followed */
};

static const char *real_path_of(struct arena *arena, const char *path)
{
    AUTO_FREE char *real = file_real_path(path);
    return real ? arena_copy(arena, real) : path;
}

static struct finder finder_for(struct arena *arena, const char *head)
{
    return (struct finder){arena, {{.head = head}, {.head = real_path_of(arena, head)}}};
}

/* ISO 9660 has capitals only, and "_" for a hyphen and for every dot but the last. */
static bool names_alike(const char *a, const char *b)
{
    for (; *a && *b; a++, b++)
        if (tolower((unsigned char)*a) != tolower((unsigned char)*b) &&
            !(strchr("._-+ ", *a) && strchr("._-+ ", *b)))
            return false;
    return *a == *b;
}

/* With `owner`, a name that is only alike must be one of its parts: it may well belong to another bundle. */
static const char *find_alike(struct arena *arena, struct neighbourhood *place, const char *suffix,
                              const struct header *owner)
{
    AUTO_ERROR struct error ignored = {0};
    AUTO_FREE char *folder = path_folder(place->head);
    if (!place->listed && !folder_list(arena, folder, &place->names, &ignored))
        place->names = (strings){0};
    place->listed = true;
    const char *wanted = arena_format(arena, "%s%s", path_name(place->head), suffix);
    FOR_EACH (name, &place->names) {
        if (!names_alike(*name, wanted))
            continue;
        AUTO_FREE char *path = path_join(folder, *name);
        struct header header;
        if (!owner || (read_part_header(path, &header) && header_same_bundle(&header, owner)))
            return arena_copy(arena, path);
    }
    return NULL;
}

static const char *find(struct finder *finder, const char *suffix, const struct header *owner)
{
    for (size_t i = 0; i < COUNT_OF(finder->places); i++) {
        const char *exact = arena_format(finder->arena, "%s%s", finder->places[i].head, suffix);
        const char *found =
            file_exists(exact) ? exact : find_alike(finder->arena, &finder->places[i], suffix, owner);
        if (found)
            return found;
    }
    return arena_format(finder->arena, "%s%s", finder->places[0].head, suffix);
}

const char *parts_find_beside(struct arena *arena, const char *head, const char *suffix)
{
    struct finder finder = finder_for(arena, head);
    return find(&finder, suffix, NULL);
}

static enum part_state state_of(struct bundle_file *file, const struct header *head, unsigned part)
{
    struct header found;
    if (!header_read(file->fd, 0, &found))
        return PART_BAD_HEADER;
    if (!header_same_bundle(&found, head))
        return PART_FOREIGN;
    file->found_part = found.part;
    if (found.part != part)
        return PART_SWAPPED;

    AUTO_ERROR struct error ignored = {0};
    struct header expected = header_of_part(head, part, file->expected_size);
    unsigned char bytes[2][HEADER_SIZE];
    header_encode(&expected, bytes[0]);
    bool same = file_read_at(file->fd, file->path, bytes[1], HEADER_SIZE, 0, &ignored) &&
                memcmp(bytes[0], bytes[1], HEADER_SIZE) == 0;
    return same ? PART_RIGHT : PART_BAD_HEADER;
}

void parts_open(struct bundle *bundle)
{
    struct arena *arena = &bundle->arena;
    struct bundle_file *files = arena_alloc(arena, bundle->layout.file_count, sizeof(*files));
    struct finder finder = finder_for(arena, bundle->files->path);
    files[0] = bundle->files[0];
    for (unsigned part = 1; part < bundle->layout.file_count; part++) {
        AUTO_ERROR struct error err = {0};
        struct bundle_file *file = &files[part];
        *file = (struct bundle_file){.path = find(&finder, parts_path(arena, "", part), &bundle->header),
                                     .fd = -1,
                                     .expected_size = bundle->layout.file_sizes[part],
                                     .state = PART_UNREADABLE};
        if (!file_open_regular(file->path, &file->fd, &file->size, &err)) {
            file->os_error = err.os_error;
            continue;
        }
        file->real_path = real_path_of(arena, file->path);
        file->state = state_of(file, &bundle->header, part);
        if (part > MOST_HELD_OPEN)
            file_close_variable(&file->fd);
    }
    bundle->files = files;
    bundle->file_count = bundle->layout.file_count;
}
