#include "core/format/write.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "core/format/parts.h"
#include "core/path.h"
#include "core/pool.h"
#include "core/progress.h"

struct writer {
    const struct frame *frame;
    const struct write_plan *plan;
    struct output *outputs; /* for each file; NULL where only the digests are wanted */
    struct hasher *hashers; /* for each file */
    char *buffers[POOL_MAX_THREADS];
    struct progress progress;
};

/* A part is opened for each write, because 999 cannot be open at once. The head's lock guards them all. */
static bool put(const struct writer *writer, size_t part, const void *bytes, size_t size, uint64_t offset,
                struct error *err)
{
    if (!writer->outputs || !size)
        return true;
    const struct output *output = &writer->outputs[part];
    if (!part)
        return file_write_at(output->fd, output->path, bytes, size, offset, err);
    AUTO_CLOSE int fd = -1;
    return file_open(output->partial_path, O_WRONLY | O_NOFOLLOW, 0, &fd, err) &&
           file_write_at(fd, output->path, bytes, size, offset, err) && file_close(&fd, output->path, err);
}

static bool copy_block(void *context, size_t number, unsigned worker, struct error *err)
{
    struct writer *writer = context;
    const struct layout *layout = &writer->frame->layout;
    if (layout->parts[number] == LAYOUT_ABSENT)
        return true;
    if (!writer->buffers[worker])
        writer->buffers[worker] = memory_resize(NULL, BLOCK_MAX_SIZE, 1);
    return writer->plan->supply(writer->plan->context, number, writer->buffers[worker], err) &&
           put(writer, layout->parts[number], writer->buffers[worker],
               writer->frame->blocks->items[number].stored_size, layout->offsets[number], err);
}

static bool hash_block(void *context, size_t number, unsigned worker, struct error *err)
{
    (void)err;
    struct writer *writer = context;
    size_t part = writer->frame->layout.parts[number];
    size_t size = writer->frame->blocks->items[number].stored_size;
    if (part != LAYOUT_ABSENT) {
        hasher_add(&writer->hashers[part], writer->buffers[worker], size);
        progress_add(&writer->progress, size);
    }
    return true;
}

static bool start_files(const struct writer *writer, struct error *err)
{
    for (size_t part = 0; part < writer->frame->layout.file_count; part++) {
        AUTO_TEXT struct text start = {0};
        frame_add_start(writer->frame, writer->plan->program, part, &start);
        hasher_start(&writer->hashers[part]);
        hasher_add(&writer->hashers[part], start.data, start.size);
        if (!put(writer, part, start.data, start.size, 0, err))
            return false;
    }
    return true;
}

static bool end_files(const struct writer *writer, struct digest *digests, struct error *err)
{
    const struct layout *layout = &writer->frame->layout;
    for (size_t part = 0; part < layout->file_count; part++) {
        AUTO_TEXT struct text end = {0};
        frame_add_end(writer->frame, part, &end);
        hasher_add(&writer->hashers[part], text_string(&end), end.size);
        digests[part] = hasher_finish(&writer->hashers[part]);
        if (!put(writer, part, end.data, end.size, layout->file_sizes[part] - end.size, err))
            return false;
    }
    return true;
}

static bool stream_files(const struct frame *frame, const struct write_plan *plan, struct output *outputs,
                         struct digest *digests, struct error *err)
{
    AUTO_FREE struct hasher *hashers = memory_alloc(frame->layout.file_count, sizeof(*hashers));
    struct writer writer = {.frame = frame, .plan = plan, .outputs = outputs, .hashers = hashers};
    const struct pool_work work = {frame->blocks->count, plan->threads, &writer, copy_block, hash_block};
    progress_start(&writer.progress, outputs ? "Writing" : "Checking", layout_size(&frame->layout));
    bool done = start_files(&writer, err) && pool_run(&work, err) && end_files(&writer, digests, err);
    progress_clear(&writer.progress);
    for (size_t i = 0; i < COUNT_OF(writer.buffers); i++)
        memory_free_variable(&writer.buffers[i]);
    return done;
}

static struct output *add_output(struct written *written)
{
    vector_push(&written->arena, &written->outputs, (struct output){0});
    return &written->outputs.items[written->outputs.count - 1];
}

static bool add_small_file(struct written *written, const char *suffix, const void *bytes, size_t size,
                           struct error *err)
{
    const char *path = arena_format(&written->arena, "%s%s", written->outputs.items->path, suffix);
    struct output *output = add_output(written);
    return output_open(output, path, 0666, err) && file_write(output->fd, path, bytes, size, err);
}

static bool write_frame(const struct frame *frame, const struct write_plan *plan, const char *path,
                        struct written *written, struct error *err)
{
    const struct layout *layout = &frame->layout;
    for (size_t part = 0; part < layout->file_count; part++) {
        struct output *output = add_output(written);
        if (!output_open(output, parts_path(&written->arena, path, part), part ? 0666 : 0777, err) ||
            !file_reserve(output->fd, output->path, layout->file_sizes[part], err) ||
            (part && !file_close(&output->fd, output->path, err)))
            return false;
    }
    struct digest *digests = arena_alloc(&written->arena, layout->file_count, sizeof(*digests));
    if (!stream_files(frame, plan, written->outputs.items, digests, err))
        return false;

    AUTO_TEXT struct text list = {0};
    for (size_t part = 0; part < layout->file_count; part++)
        digest_add_checksum_line(&list, &digests[part], path_name(written->outputs.items[part].path));
    written->size = layout_size(layout);
    written->part_count = layout->file_count - 1;
    written->list = arena_copy(&written->arena, text_string(&list));
    return add_small_file(written, LIST_SUFFIX, list.data, list.size, err);
}

bool write_bundle(const struct write_plan *plan, const char *path, struct written *written, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct frame frame;
    return frame_of_index(&arena, plan->index, plan->program, plan->split_size, &frame, err) &&
           write_frame(&frame, plan, path, written, err);
}

static bool supply_from_bundle(void *context, size_t number, void *stored, struct error *err)
{
    const struct bundle *const *source = context;
    return bundle_read_block(*source, number, stored, err);
}

bool write_copy(const struct frame *frame, const struct bundle *source, unsigned threads, const char *path,
                struct written *written, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct program program;
    const struct write_plan plan = {&program, NULL, supply_from_bundle, (void *)&source, threads, 0};
    return bundle_read_program(source, &arena, &program, err) &&
           write_frame(frame, &plan, path, written, err);
}

bool write_digests(const struct bundle *bundle, unsigned threads, struct digest *digests, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct program program;
    const struct frame frame = frame_as_found(bundle);
    const struct write_plan plan = {&program, NULL, supply_from_bundle, (void *)&bundle, threads, 0};
    return bundle_read_program(bundle, &arena, &program, err) &&
           stream_files(&frame, &plan, NULL, digests, err);
}

bool write_signature(struct written *written, const void *bytes, size_t size, struct error *err)
{
    return add_small_file(written, SIGNATURE_SUFFIX, bytes, size, err);
}

bool write_commit_only(struct written *written, struct error *err)
{
    VECTOR(struct output *) all = {0};
    if (written->companion && written->companion->path)
        vector_push(&written->arena, &all, written->companion);
    /* The head file goes last, and holds its lock until then. */
    for (size_t i = written->outputs.count; i-- > 0;)
        if (written->outputs.items[i].path)
            vector_push(&written->arena, &all, &written->outputs.items[i]);
    return output_commit_all(all.items, all.count, err);
}

static bool list_changes(struct written *written)
{
    AUTO_ERROR struct error ignored = {0};
    AUTO_TEXT struct text old = {0};
    return !file_read_all(written->outputs.items[written->part_count + 1].path, strlen(written->list), &old,
                          &ignored) ||
           !text_equal(old.data, written->list);
}

bool write_commit(struct written *written, struct error *err)
{
    struct arena *arena = &written->arena;
    const char *path = arena_copy(arena, written->outputs.items->path);
    const char *signature = arena_format(arena, "%s" SIGNATURE_SUFFIX, path);
    bool is_signed = written->outputs.count > written->part_count + 2;
    strings stale = {0};
    if (!is_signed && file_exists(signature) && list_changes(written))
        vector_push(arena, &stale, signature);
    parts_list_after(arena, path, written->part_count, &stale);
    if (!write_commit_only(written, err))
        return false;
    FOR_EACH (leftover, &stale)
        if (!file_remove(*leftover, err))
            return false;
    return true;
}

void write_discard(struct written *written)
{
    for (size_t i = written->outputs.count; i-- > 0;)
        output_discard(&written->outputs.items[i]);
    arena_free(&written->arena);
    *written = (struct written){0};
}

struct phrase write_files_phrase(size_t part_count)
{
    struct phrase phrase = {{0}};
    if (part_count)
        snprintf(phrase.text, sizeof(phrase.text), " in %zu files", part_count + 1);
    return phrase;
}
