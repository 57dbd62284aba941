#include "core/format/frame.h"

#include <string.h>

/* Completes a frame whose header has all but the note and the file's size. */
static bool finish_frame(struct arena *arena, const void *stored_index, const struct value *note,
                         struct frame *frame, struct error *err)
{
    struct header *header = &frame->header;
    AUTO_TEXT struct text encoded = {0};
    value_encode(note, &encoded);
    if (encoded.size > NOTE_MAX_SIZE)
        return fail(err, "the note would be larger than the limit of %d MiB", NOTE_MAX_SIZE >> 20);
    header->note_size = (uint32_t)encoded.size;
    header->note_digest = digest_of(encoded.data, encoded.size);
    char *tables = arena_alloc(arena, header_tables_size(header), 1);
    memcpy(mempcpy(tables, stored_index, header->index_stored_size), encoded.data, encoded.size);
    frame->tables = tables;
    if (!layout_read(arena, header, frame->blocks, note, &frame->layout, err))
        return false;
    header->file_size = frame->layout.file_sizes[0];
    return true;
}

static bool store_index(struct arena *arena, const struct index *index, struct frame *frame,
                        struct error *err)
{
    AUTO_TEXT struct text stored = {0};
    if (!index_store(index, &stored, &frame->header.index_plain_size, err))
        return false;
    frame->header.index_stored_size = stored.size;
    frame->header.index_digest = digest_of(stored.data, stored.size);
    return finish_frame(arena, stored.data, value_new_map(arena), frame, err);
}

/* The tables record the parts, and their size decides what fits into the head file. So both kinds of frame
 * are made without a limit first, and then again, with the room that the tables took, until the head fits. */
static bool head_fits(const struct frame *frame, uint64_t split_size)
{
    return !split_size || frame->header.file_size <= split_size;
}

bool frame_of_index(struct arena *arena, const struct index *index, const struct program *program,
                    uint64_t split_size, struct frame *frame, struct error *err)
{
    struct index *own = arena_alloc(arena, 1, sizeof(*own));
    size_t count = index->blocks.count;
    *own = *index;
    own->blocks = (blocks){arena_alloc(arena, count, sizeof(struct block)), count, count};
    uint16_t *parts = arena_alloc(arena, count, sizeof(uint16_t));
    *frame = (struct frame){.header = {.version = FORMAT_VERSION,
                                       .stub_size = program->stub_size,
                                       .program_digest = program_digest(program)},
                            .blocks = &own->blocks};
    for (;;) {
        for (size_t i = 0; i < count; i++) {
            own->blocks.items[i] = index->blocks.items[i];
            own->blocks.items[i].part = parts[i];
        }
        if (!index_validate(own, err) || !store_index(arena, own, frame, err))
            return false;
        if (head_fits(frame, split_size))
            return true;
        if (!layout_split(frame->blocks, split_size, header_overhead(&frame->header), parts, err))
            return false;
    }
}

bool frame_of_update(struct arena *arena, const struct bundle *target, const bool *held,
                     const struct value *about, uint64_t split_size, struct frame *frame, struct error *err)
{
    *frame = frame_as_found(target);
    frame->header.features |= FEATURE_UPDATE;
    size_t count = frame->blocks->count;
    uint16_t *parts = arena_alloc(arena, count, sizeof(uint16_t));
    for (size_t i = 0; i < count; i++)
        parts[i] = held[i] ? 0 : LAYOUT_ABSENT;
    struct value *note = value_copy(arena, target->note);
    struct value *update = value_set(arena, note, "update", value_copy(arena, about));
    for (;;) {
        layout_describe(arena, parts, count, update);
        if (!finish_frame(arena, target->tables, note, frame, err))
            return false;
        if (head_fits(frame, split_size))
            return true;
        if (!layout_split(frame->blocks, split_size, header_overhead(&frame->header), parts, err))
            return false;
    }
}

bool frame_of_whole(struct arena *arena, const struct bundle *bundle, struct frame *frame, struct error *err)
{
    *frame = frame_as_found(bundle);
    if (!header_is_update(&bundle->header))
        return true;
    frame->header.features &= ~(uint32_t)FEATURE_UPDATE;
    struct value *note = value_copy(arena, bundle->note);
    value_set(arena, note, "update", NULL);
    /* The stored index is copied: another zstd would compress it to other bytes. */
    return finish_frame(arena, bundle->tables, note, frame, err);
}

struct frame frame_as_found(const struct bundle *bundle)
{
    return (struct frame){bundle->header, bundle->tables, &bundle->index.blocks, bundle->layout};
}

static void add_header(const struct header *header, struct text *out)
{
    unsigned char bytes[HEADER_SIZE];
    header_encode(header, bytes);
    text_add_bytes(out, bytes, sizeof(bytes));
}

void frame_add_start(const struct frame *frame, const struct program *program, size_t part, struct text *out)
{
    if (part) {
        struct header header = header_of_part(&frame->header, (unsigned)part, frame->layout.file_sizes[part]);
        add_header(&header, out);
        return;
    }
    text_add_bytes(out, program->launcher, LAUNCHER_SIZE);
    add_header(&frame->header, out);
    text_add_bytes(out, program->stub, program->stub_size);
    text_add_bytes(out, frame->tables, header_tables_size(&frame->header));
}

void frame_add_end(const struct frame *frame, size_t part, struct text *out)
{
    if (part)
        return;
    text_add_bytes(out, frame->tables, header_spare_tables_size(&frame->header));
    add_header(&frame->header, out);
}
