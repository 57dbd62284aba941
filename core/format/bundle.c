#include "core/format/bundle.h"

#include <string.h>

#include "core/format/frame.h"
#include "core/format/parts.h"
#include "core/os/file.h"

#define COPY_AGAIN "Copy the file again, and compare it with its .sha256 file."

static bool starts_like_a_bundle(const struct bundle_file *file)
{
    AUTO_ERROR struct error ignored = {0};
    char start[128] = {0};
    return file_read_at(file->fd, file->path, start, MIN_OF(file->size, sizeof(start) - 1), 0, &ignored) &&
           strstr(start, "made by airpack");
}

static bool find_header(const struct bundle_file *file, struct header *header, struct error *err)
{
    if (header_read(file->fd, 0, header) && header->part)
        return fail(err,
                    "it is part %u of a bundle. Give the file whose name ends in .run; it finds its parts.",
                    header->part);
    if (header_read(file->fd, LAUNCHER_SIZE, header) ||
        (file->size >= HEADER_SIZE && header_read(file->fd, file->size - HEADER_SIZE, header)))
        return header_validate(header, err) &&
               (!header->part || fail_as(err, STATUS_DAMAGED, "it has no head"));
    if (!starts_like_a_bundle(file))
        return fail_as(err, STATUS_DAMAGED, "it is not an airpack bundle, or both of its ends are damaged");
    if (file->size < STUB_OFFSET)
        return fail_as(err, STATUS_DAMAGED, "it is damaged: cut short, to its first %s. " COPY_AGAIN,
                       text_of_size(file->size).text);
    return fail_as(err, STATUS_DAMAGED,
                   "it is damaged at both ends, as by an editor or a transfer in text mode. " COPY_AGAIN);
}

static bool read_tables_at(const struct bundle *bundle, uint64_t offset, char *tables)
{
    AUTO_ERROR struct error ignored = {0};
    const struct header *header = &bundle->header;
    if (!file_read_at(bundle->files->fd, bundle->files->path, tables, header_tables_size(header), offset,
                      &ignored))
        return false;
    struct digest index = digest_of(tables, header->index_stored_size);
    struct digest note = digest_of(tables + header->index_stored_size, header->note_size);
    return digest_equal(&index, &header->index_digest) && digest_equal(&note, &header->note_digest);
}

static bool find_tables(struct bundle *bundle, struct error *err)
{
    const struct header *header = &bundle->header;
    uint64_t found_size = bundle->files->size;
    uint64_t size = header_tables_size(header);
    if (size + HEADER_SIZE <= found_size) {
        char *tables = arena_alloc(&bundle->arena, size, 1);
        bundle->tables = tables;
        if (read_tables_at(bundle, header_blocks_offset(header) - size, tables) ||
            read_tables_at(bundle, header->file_size - HEADER_SIZE - size, tables) ||
            read_tables_at(bundle, found_size - HEADER_SIZE - size, tables))
            return true;
    }
    if (found_size < header->file_size)
        return fail_as(err, STATUS_DAMAGED,
                       "it is damaged: cut short by %llu bytes, so that every artifact is lost. " COPY_AGAIN,
                       (unsigned long long)(header->file_size - found_size));
    return fail_as(err, STATUS_DAMAGED, "it is damaged: %s altered. " COPY_AGAIN,
                   header_is_update(header) ? "its index was" : "both copies of its index were");
}

static bool decode_tables(struct bundle *bundle, bool with_entries, struct error *err)
{
    const struct header *header = &bundle->header;
    return index_load(&bundle->arena, bundle->tables, header->index_stored_size, header->index_plain_size,
                      with_entries ? &bundle->entry_texts : NULL, &bundle->index, err) &&
           value_decode(&bundle->arena, (const char *)bundle->tables + header->index_stored_size,
                        header->note_size, &bundle->note, err);
}

static void add_place(struct bundle *bundle, size_t number, const struct bundle_file *file, uint64_t offset)
{
    struct block_place *place = arena_alloc(&bundle->arena, 1, sizeof(*place));
    *place = (struct block_place){file, offset, bundle->places[number]};
    bundle->places[number] = place;
}

/* Where what was written at `offset` lies if all the bytes that the file gained or lost came before it. */
static uint64_t shifted(const struct bundle_file *file, uint64_t offset)
{
    return offset + file->size >= file->expected_size ? offset + file->size - file->expected_size : offset;
}

static void place_blocks(struct bundle *bundle)
{
    const struct layout *layout = &bundle->layout;
    bundle->files->expected_size = bundle->header.file_size;
    parts_open(bundle);
    bundle->places = arena_alloc(&bundle->arena, bundle->index.blocks.count, sizeof(struct block_place *));
    for (size_t i = 0; i < bundle->index.blocks.count; i++) {
        if (layout->parts[i] == LAYOUT_ABSENT)
            continue;
        const struct bundle_file *file = &bundle->files[layout->parts[i]];
        if (shifted(file, layout->offsets[i]) != layout->offsets[i])
            add_place(bundle, i, file, shifted(file, layout->offsets[i]));
        add_place(bundle, i, file, layout->offsets[i]);
    }
}

static bool open_head(struct bundle *bundle, const char *path, struct error *err)
{
    struct bundle_file *head = arena_alloc(&bundle->arena, 1, sizeof(*head));
    *head = (struct bundle_file){.path = arena_copy(&bundle->arena, path), .fd = -1};
    bundle->files = head;
    bundle->file_count = 1;
    return file_open_regular(path, &head->fd, &head->size, err);
}

static bool read_layout(struct bundle *bundle, struct error *err)
{
    return layout_read(&bundle->arena, &bundle->header, &bundle->index.blocks, bundle->note, &bundle->layout,
                       err) &&
           (bundle->layout.file_sizes[0] == bundle->header.file_size ||
            fail(err, "its blocks do not fill the file"));
}

static bool open_bundle(struct bundle *bundle, const char *path, bool with_entries, struct error *err)
{
    if (!open_head(bundle, path, err))
        return false;
    if (!find_header(bundle->files, &bundle->header, err) || !find_tables(bundle, err))
        return fail_while(err, "cannot read %s", path);
    if (!decode_tables(bundle, with_entries, err) || !read_layout(bundle, err))
        return fail_as(err, STATUS_DAMAGED, "cannot read %s: its index is not valid: %s", path, err->text);
    place_blocks(bundle);
    return true;
}

bool bundle_open(struct bundle *bundle, const char *path, struct error *err)
{
    return open_bundle(bundle, path, true, err);
}

bool bundle_open_without_entries(struct bundle *bundle, const char *path, struct error *err)
{
    return open_bundle(bundle, path, false, err);
}

bool bundle_open_as(struct bundle *bundle, const char *path, const struct bundle *model, struct error *err)
{
    struct frame frame;
    if (!open_head(bundle, path, err) || !frame_of_whole(&bundle->arena, model, &frame, err))
        return false;
    bundle->header = frame.header;
    bundle->tables = frame.tables;
    bundle->layout = frame.layout;
    bundle->index = model->index;
    place_blocks(bundle);
    return true;
}

void bundle_forget_entries(struct bundle *bundle)
{
    FOR_EACH (artifact, &bundle->index.artifacts) {
        arena_release(artifact->entries.items);
        artifact->entries = (entries){0};
    }
    arena_release(bundle->entry_texts);
    bundle->entry_texts = NULL;
}

void bundle_forget_tables(struct bundle *bundle)
{
    arena_release((void *)bundle->tables);
    bundle->tables = NULL;
}

static void release(struct bundle *bundle)
{
    for (size_t i = 0; i < bundle->file_count; i++)
        file_close_variable(&bundle->files[i].fd);
    arena_free(&bundle->arena);
    *bundle = (struct bundle){0};
}

void bundle_close(struct bundle *bundle)
{
    FOR_EACH (base, &bundle->bases)
        release(*base);
    release(bundle);
}

uint64_t bundle_size(const struct bundle *bundle)
{
    return layout_size(&bundle->layout);
}

bool bundle_file_descriptor(const struct bundle_file *file, int *fd, int *opened, struct error *err)
{
    uint64_t size = 0;
    if (file->fd < 0 &&
        !file_open_regular(file->real_path ? file->real_path : file->path, opened, &size, err))
        return false;
    *fd = file->fd < 0 ? *opened : file->fd;
    return true;
}

bool bundle_read_block(const struct bundle *bundle, size_t number, void *stored, struct error *err)
{
    const struct block *block = &bundle->index.blocks.items[number];
    for (const struct block_place *place = bundle->places[number]; place; place = place->next) {
        AUTO_CLOSE int opened = -1;
        int fd = -1;
        if (!bundle_file_descriptor(place->file, &fd, &opened, err) ||
            !file_read_at(fd, place->file->path, stored, block->stored_size, place->offset, err))
            continue;
        struct digest found = digest_of(stored, block->stored_size);
        if (digest_equal(&found, &block->digest))
            return true;
    }
    const struct bundle_file *file = bundle->places[number] ? bundle->places[number]->file : bundle->files;
    return fail_as(err, STATUS_DAMAGED,
                   "%s is damaged in block %zu, of artifact %s. --check names all damage.", file->path,
                   number, index_artifact_of_block(&bundle->index, number)->name);
}

struct digest program_digest(const struct program *program)
{
    struct hasher hasher;
    hasher_start(&hasher);
    hasher_add(&hasher, program->launcher, LAUNCHER_SIZE);
    hasher_add(&hasher, program->stub, program->stub_size);
    return hasher_finish(&hasher);
}

/* Each head file offers two places: where a piece was written, and where it may have been shifted to. */
static bool read_program_piece(const struct bundle *bundle, size_t place, void *bytes, size_t size,
                               uint64_t offset)
{
    AUTO_ERROR struct error ignored = {0};
    const struct bundle_file *head = place < 2 ? bundle->files : bundle->bases.items[place / 2 - 1]->files;
    return file_read_at(head->fd, head->path, bytes, size, place % 2 ? shifted(head, offset) : offset,
                        &ignored);
}

bool bundle_read_program(const struct bundle *bundle, struct arena *arena, struct program *program,
                         struct error *err)
{
    char *launcher = arena_alloc(arena, LAUNCHER_SIZE, 1);
    char *stub = arena_alloc(arena, bundle->header.stub_size, 1);
    *program = (struct program){launcher, stub, bundle->header.stub_size};
    /* One copy may have the intact launcher, and another the intact stub. */
    size_t places = 2 * (1 + bundle->bases.count);
    for (size_t i = 0; i < places * places; i++) {
        if (!read_program_piece(bundle, i / places, launcher, LAUNCHER_SIZE, 0) ||
            !read_program_piece(bundle, i % places, stub, program->stub_size, STUB_OFFSET))
            continue;
        struct digest found = program_digest(program);
        if (digest_equal(&found, &bundle->header.program_digest))
            return true;
    }
    return fail_as(err, STATUS_DAMAGED, "%s is damaged in its installer program", bundle->files->path);
}

bool bundle_write_start(const struct bundle *bundle, int fd, const char *path, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct program program;
    unsigned char header[HEADER_SIZE];
    header_encode(&bundle->header, header);
    return bundle_read_program(bundle, &arena, &program, err) &&
           file_write(fd, path, program.launcher, LAUNCHER_SIZE, err) &&
           file_write(fd, path, header, sizeof header, err) &&
           file_write(fd, path, program.stub, program.stub_size, err) &&
           file_write(fd, path, bundle->tables, header_tables_size(&bundle->header), err);
}
