/* From resolved sources to the bundle's file. */
#include <stdio.h>

#include "bundler/audit/glibc.h"
#include "bundler/audit/paths.h"
#include "bundler/build/overlap.h"
#include "bundler/build/packing.h"
#include "bundler/embedded.h"
#include "bundler/lock.h"
#include "bundler/signature.h"
#include "core/format/write.h"
#include "core/os/system.h"
#include "core/path.h"

struct assembly {
    struct build *build;
    VECTOR(struct packing) packings; /* one for each source, and so for each artifact */
    struct index index;
    struct written written;
    struct output lock_output;
    struct signer signer;
    uint64_t split_size;
};

/* The sources that are not packed yet. With `reuse`, the store is asked first. */
static source_list missing_sources(struct assembly *assembly, bool reuse)
{
    source_list missing = {0};
    FOR_EACH (packing, &assembly->packings)
        if (packing->fd < 0 && !(reuse && packing_load(assembly->build, packing)))
            vector_push(assembly->build->arena, &missing, packing->source);
    return missing;
}

static bool pack_sources(struct assembly *assembly, const source_list *sources, struct error *err)
{
    struct build *build = assembly->build;
    VECTOR(struct tree *) trees = {0};
    FOR_EACH (source, sources)
        vector_push(build->arena, &trees, &(*source)->tree);
    if (!build_arrange(build, sources, err) || !glibc_audit(build, sources, err) ||
        !tree_hash(trees.items, trees.count, build->threads, err))
        return false;
    FOR_EACH (packing, &assembly->packings)
        if (packing->fd < 0 && !packing_make(build, packing, err))
            return fail_while(err, "cannot pack %s", packing->source->name);
    return true;
}

static bool make_facts(const struct build *build, const struct packing *packing, const struct value *lock,
                       struct value **facts, struct error *err)
{
    static const char *const from_entry[] = {"into", "when", "unpack", "allow_http", "spdx"};
    struct arena *arena = build->arena;
    const struct source *source = packing->source;
    const char *license_text = NULL;
    if (!source_read_license(arena, &build->manifest, source->entry, &license_text, err))
        return false;
    *facts = value_new_map(arena);
    value_set_text(arena, *facts, "kind", source->kind->name);
    for (size_t i = 0; i < COUNT_OF(from_entry); i++)
        value_set(arena, *facts, from_entry[i], value_copy(arena, value_get(source->entry, from_entry[i])));
    if (license_text) {
        struct value *license = value_set(arena, *facts, "license", value_new_map(arena));
        value_set_text(arena, license, "name", path_name(value_text(source->entry, "license")));
        value_set_text(arena, license, "text", license_text);
    }
    const struct value *locked = value_get(value_get(lock, "artifacts"), source->name);
    value_set(arena, *facts, "origins", value_copy(arena, value_get(locked, "files")));
    FOR_EACH_VALUE (fact, packing->facts)
        value_set(arena, *facts, fact->key, value_copy(arena, fact));
    return true;
}

static bool make_index(struct assembly *assembly, const struct value *lock, struct error *err)
{
    const struct build *build = assembly->build;
    struct arena *arena = build->arena;
    struct index *index = &assembly->index;
    struct digest digest = lock_digest(lock);
    *index = (struct index){.recipe = build->manifest.recipe, .provenance = value_new_map(arena)};
    value_set_text(arena, index->provenance, "made_by", "airpack " AIRPACK_VERSION);
    value_set_text(arena, index->provenance, "lock_sha256", digest_hex(&digest).text);
    FOR_EACH (packing, &assembly->packings) {
        const struct packed *packed = &packing->packed;
        struct value *facts = NULL;
        if (!make_facts(build, packing, lock, &facts, err))
            return false;
        index_add_artifact(arena, index, packing->source->name, facts, packed->entries, packed->blocks.items,
                           packed->blocks.count);
    }
    return overlap_check(index, err) && signer_check_not_packed(&assembly->signer, index, err);
}

static bool supply_block(void *context, size_t number, void *stored, struct error *err)
{
    struct assembly *assembly = context;
    const struct artifact *artifact = index_artifact_of_block(&assembly->index, number);
    struct packing *packing = &assembly->packings.items[artifact - assembly->index.artifacts.items];
    return packing_read_block(assembly->build, packing, number - artifact->first_block, stored, err);
}

/* Returns whether something from the store had gone bad, and is now to be made again. */
static bool drop_stale(struct assembly *assembly)
{
    bool dropped = false;
    FOR_EACH (packing, &assembly->packings) {
        if (packing->stale && packing->reused) {
            fprintf(stderr, "The store's copy of %s is damaged or incomplete; making it again.\n",
                    packing->source->name);
            file_close_variable(&packing->fd);
            packing->stale = false;
            dropped = true;
        }
    }
    return dropped;
}

static bool write_files(struct assembly *assembly, const struct value *lock, struct error *err)
{
    const struct build *build = assembly->build;
    const struct program program = embedded_program();
    const struct write_plan plan = {&program, &assembly->index, supply_block,
                                    assembly, build->threads,   assembly->split_size};
    for (bool reuse = true;; reuse = false) {
        source_list missing = missing_sources(assembly, reuse);
        if (!pack_sources(assembly, &missing, err) || !make_index(assembly, lock, err))
            return false;
        if (write_bundle(&plan, build->output_path, &assembly->written, err))
            return signer_sign(&assembly->signer, &assembly->written, err);
        write_discard(&assembly->written);
        if (!drop_stale(assembly))
            return false;
    }
}

static bool assemble(struct assembly *assembly, struct error *err)
{
    struct build *build = assembly->build;
    if (!layout_parse_split(flags_text(build->line, "split"), &assembly->split_size, err) ||
        !signer_open(&assembly->signer, flags_text(build->line, "sign"), err) ||
        !build_resolve(build, &build->sources, err))
        return false;
    source_list missing = missing_sources(assembly, true);
    struct value *lock = NULL;
    if (!build_fetch(build, &missing, err) || !build_make_lock(build, &lock, err) ||
        !write_files(assembly, lock, err) || !build_stage_lock(build, lock, &assembly->lock_output, err))
        return false;
    bool lock_changed = assembly->lock_output.path != NULL;
    /* First, so that little is left that could fail once the files are replaced. */
    store_close(&build->store);
    assembly->written.companion = &assembly->lock_output;
    if (!write_commit(&assembly->written, err))
        return false;

    paths_audit(&assembly->index);
    size_t count = assembly->packings.count;
    if (lock_changed)
        printf("Wrote %s. Keep it with the manifest: later builds use exactly these files.\n",
               build->lock_path);
    printf("Wrote %s (%s%s, %zu artifact%s) and its .sha256 file%s.\n", build->output_path,
           text_of_size(assembly->written.size).text, write_files_phrase(assembly->written.part_count).text,
           count, text_plural(count), assembly->signer.key ? ", signed" : "");
    return true;
}

bool build_bundle(struct build *build, struct error *err)
{
    struct assembly assembly = {.build = build};
    system_allow_many_files(); /* each artifact's pack file stays open */
    FOR_EACH (source, &build->sources)
        vector_push(build->arena, &assembly.packings, (struct packing){.source = *source, .fd = -1});
    bool done = assemble(&assembly, err);
    write_discard(&assembly.written);
    output_discard(&assembly.lock_output);
    signer_close(&assembly.signer);
    FOR_EACH (packing, &assembly.packings)
        file_close_variable(&packing->fd);
    return done;
}
