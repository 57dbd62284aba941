/* The index and the files of a repacked bundle. Its first blocks are new; the rest are the old bundle's. */
#include "core/format/write.h"
#include "core/pack/pack.h"
#include "stub/repack/repack.h"
#include "stub/ui.h"

struct assembly {
    struct repack *repack;
    const struct bundle *source;
    struct index index;
    struct output pack; /* holds the new blocks, and is never committed */
    struct packed packed;
    VECTOR(size_t) copied; /* the old numbers of the blocks after those */
};

static size_t block_at(const uint64_t *starts, size_t count, uint64_t offset)
{
    size_t low = 0;
    while (low + 1 < count) {
        size_t middle = low + (count - low) / 2;
        if (starts[middle] <= offset)
            low = middle;
        else
            count = middle;
    }
    return low;
}

/* Adds some entries of an old artifact, with only the blocks that they lie in. Changes their offsets. */
static void add_part_of(struct assembly *assembly, const struct artifact *old, entries files,
                        struct value *facts)
{
    struct arena *arena = assembly->repack->arena;
    const struct block *all = assembly->source->index.blocks.items;
    size_t count = old->block_count;
    uint64_t *starts = arena_alloc(arena, count + 1, sizeof *starts);
    uint64_t *dropped = arena_alloc(arena, count + 1, sizeof *dropped); /* before each block, in bytes */
    bool *needed = arena_alloc(arena, count + 1, sizeof *needed);
    for (size_t i = 0; i < count; i++)
        starts[i + 1] = starts[i] + all[old->first_block + i].plain_size;
    FOR_EACH (entry, &files) {
        for (size_t i = block_at(starts, count, entry->offset);
             entry->size && starts[i] < entry->offset + entry->size; i++)
            needed[i] = true;
    }
    blocks kept = {0};
    for (size_t i = 0; i < count; i++) {
        struct block block = all[old->first_block + i];
        dropped[i + 1] = dropped[i] + (needed[i] ? 0 : block.plain_size);
        if (!needed[i])
            continue;
        block.part = 0;
        vector_push(arena, &kept, block);
        vector_push(arena, &assembly->copied, old->first_block + i);
    }
    FOR_EACH (entry, &files)
        entry->offset = entry->size ? entry->offset - dropped[block_at(starts, count, entry->offset)] : 0;
    value_set(arena, facts, "when", NULL);
    index_add_artifact(arena, &assembly->index, old->name, facts, files, kept.items, kept.count);
}

static void add_remnant(struct assembly *assembly, const struct remnant *remnant)
{
    struct arena *arena = assembly->repack->arena;
    const struct tree_file *folder = tree_find(&assembly->repack->built, remnant->item->into);
    struct value *facts = value_copy(arena, remnant->artifact->facts);
    /* Relocated files are in `built`, so of a conda environment's facts only the activation still acts. */
    if (value_get(facts, "conda"))
        value_set(arena, value_get(facts, "conda"), "post_link", NULL);
    if (!remnant->entries.count && (!folder || folder->entry.type != ENTRY_FOLDER)) /* a step moved it away */
        value_set_text(arena, facts, "into", ".");
    add_part_of(assembly, remnant->artifact, remnant->entries, facts);
}

static bool is_used_on_each_host(const struct repack *repack, const struct artifact *artifact)
{
    FOR_EACH (step, &repack->install.steps) {
        if (repack_runs_on_each_host(repack, step) && step_uses(step, artifact->name))
            return true;
    }
    return false;
}

/* Of a tree that only the build needed, the licence and the origins stay, as its work is in the result. */
static void add_tree(struct assembly *assembly, const struct artifact *artifact)
{
    static const char *const lasting[] = {"license", "spdx", "origins"};
    struct arena *arena = assembly->repack->arena;
    if (is_used_on_each_host(assembly->repack, artifact)) {
        add_part_of(assembly, artifact, artifact->entries, value_copy(arena, artifact->facts));
        return;
    }
    struct value *facts = value_new_map(arena);
    value_set_text(arena, facts, "kind", "spent");
    value_set_text(arena, facts, "into", ".");
    for (size_t i = 0; i < COUNT_OF(lasting); i++)
        value_set(arena, facts, lasting[i], value_copy(arena, value_get(artifact->facts, lasting[i])));
    add_part_of(assembly, artifact, (entries){0}, facts);
}

static void make_index(struct assembly *assembly)
{
    const struct repack *repack = assembly->repack;
    struct arena *arena = repack->arena;
    struct index *index = &assembly->index;
    index->recipe = repack_recipe(repack);
    index->provenance = value_copy(arena, assembly->source->index.provenance);
    value_set_text(arena, index->provenance, "repacked_from",
                   digest_hex(&assembly->source->header.index_digest).text);

    const char *name = "built";
    while (index_find_artifact(&assembly->source->index, name))
        name = arena_format(arena, "%s+", name);
    struct value *facts = value_new_map(arena);
    value_set_text(arena, facts, "kind", "built");
    value_set_text(arena, facts, "into", ".");
    index_add_artifact(arena, index, name, facts, assembly->packed.entries, assembly->packed.blocks.items,
                       assembly->packed.blocks.count);
    FOR_EACH (remnant, &repack->remnants)
        add_remnant(assembly, remnant);
    FOR_EACH (item, &repack->install.items) {
        if (!item->into)
            add_tree(assembly, item->artifact);
    }
}

static bool supply_block(void *context, size_t number, void *stored, struct error *err)
{
    const struct assembly *assembly = context;
    const struct packed *packed = &assembly->packed;
    if (number >= packed->blocks.count)
        return bundle_read_block(assembly->source, assembly->copied.items[number - packed->blocks.count],
                                 stored, err);
    return file_read_at(assembly->pack.fd, assembly->pack.partial_path, stored,
                        packed->blocks.items[number].stored_size, packed->places[number].offset, err);
}

static bool pack_built(struct assembly *assembly, const char *path, unsigned level, struct error *err)
{
    const struct repack *repack = assembly->repack;
    const struct pack_options options = {level, repack->install.session->threads, "Packing", NULL};
    return output_open(&assembly->pack, arena_format(repack->arena, "%s.blocks", path), 0600, err) &&
           file_remove(assembly->pack.partial_path, err) && /* so that not even kill -9 leaves it */
           pack_tree(&repack->built, &options, assembly->pack.fd, assembly->pack.partial_path,
                     &assembly->packed, err) &&
           repack_check_undisturbed(repack, err);
}

bool repack_write(struct repack *repack, const char *path, unsigned level, uint64_t split_size,
                  struct error *err)
{
    struct session *session = repack->install.session;
    struct assembly assembly = {.repack = repack, .source = &session->bundle};
    struct written written = {0};
    struct program program;
    const struct write_plan plan = {.program = &program,
                                    .index = &assembly.index,
                                    .supply = supply_block,
                                    .context = &assembly,
                                    .threads = session->threads,
                                    .split_size = split_size};
    bool done = bundle_read_program(assembly.source, repack->arena, &program, err) &&
                pack_built(&assembly, path, level, err);
    if (done)
        make_index(&assembly);
    done = done && write_bundle(&plan, path, &written, err) && write_commit(&written, err);
    if (done) {
        ui_say("Wrote %s (%s%s) and its .sha256 file.", path, text_of_size(written.size).text,
               write_files_phrase(written.part_count).text);
        value_set_number(repack->arena, session->result, "size", written.size);
    }
    write_discard(&written);
    output_discard(&assembly.pack);
    return done;
}
