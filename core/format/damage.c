#include "core/format/damage.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/format/base.h"
#include "core/format/ranges.h"
#include "core/path.h"

/* What the blocks tell about one file. */
struct symptoms {
    bool altered;
    int read_error;
};

static struct symptoms symptoms_of(const struct bundle *bundle, const struct damage *damage,
                                   const struct bundle_file *file)
{
    struct symptoms symptoms = {
        file == bundle->files && (damage->program || damage->head_tables || damage->tail_tables), 0};
    for (size_t i = 0; i < bundle->index.blocks.count; i++) {
        const struct block_place *place = damage->blocks[i] ? bundle->places[i] : NULL;
        while (place && place->file != file)
            place = place->next;
        symptoms.altered |= place != NULL;
        if (place && damage->read_errors[i])
            symptoms.read_error = damage->read_errors[i];
    }
    return symptoms;
}

static void describe_length(const struct bundle_file *file, struct text *report)
{
    if (file->size < file->expected_size) {
        uint64_t missing = file->expected_size - file->size;
        text_addf(report, "cut short by %" PRIu64 " byte%s (it has %" PRIu64 " of %" PRIu64 "). ", missing,
                  text_plural(missing), file->size, file->expected_size);
        text_add(report, file->size == UINT32_MAX
                             ? "A FAT32 disk holds no larger file: build with --split fat32."
                             : "The copy probably stopped early, or the disk was full.");
    } else {
        uint64_t added = file->size - file->expected_size;
        text_addf(report, "%" PRIu64 " byte%s added, perhaps by an editor, a mail gateway or a resumed copy.",
                  added, text_plural(added));
    }
}

static void describe_file(const struct bundle_file *file, struct symptoms symptoms, struct text *report)
{
    if (file->state == PART_RIGHT && file->size == file->expected_size && !symptoms.altered)
        return;
    text_addf(report, "%s%s ", report->size ? "\n" : "", file->path);
    if (file->state == PART_UNREADABLE && file->os_error == ENOENT) {
        text_add(report, "is missing. All parts must lie in one folder, under the first file's name.");
    } else if (file->state == PART_UNREADABLE) {
        text_addf(report, "cannot be read: %s.",
                  file->os_error ? strerror(file->os_error) : "it is not a file");
    } else if (file->state == PART_FOREIGN) {
        text_add(report, "belongs to another bundle, or to another build of this one.");
    } else if (file->state == PART_SWAPPED) {
        text_addf(report, "was swapped: it holds part %u. Rename it to end in .%03u.", file->found_part,
                  file->found_part);
    } else if (file->size != file->expected_size) {
        text_add(report, "is damaged: ");
        describe_length(file, report);
    } else if (symptoms.read_error) {
        text_addf(report, "is damaged: the disk cannot read all of it (%s).", strerror(symptoms.read_error));
    } else {
        text_add(report,
                 "is damaged: its length is right, but bytes were altered, perhaps by a failing disk or "
                 "stick.");
    }
}

static void describe_files(const struct bundle *bundle, const struct damage *damage,
                           const struct bundle *owner, struct text *report)
{
    for (size_t i = 0; i < owner->file_count; i++)
        describe_file(&owner->files[i], symptoms_of(bundle, damage, &owner->files[i]), report);
}

static void describe_losses(const struct bundle *bundle, const struct damage *damage, struct text *report)
{
    if (damage->program)
        text_add(report, "\n  damaged: the installer program");
    if (damage->head_tables || damage->tail_tables)
        text_addf(report, "\n  damaged: the %s at the %s",
                  header_is_update(&bundle->header) ? "header" : "copy of the index",
                  !damage->tail_tables   ? "start"
                  : !damage->head_tables ? "end"
                                         : "start and at the end");
    FOR_EACH (artifact, &bundle->index.artifacts) {
        size_t count = 0;
        for (size_t i = 0; i < artifact->block_count; i++)
            count += damage->blocks[artifact->first_block + i];
        if (count)
            text_addf(report, "\n  damaged: artifact %s (%zu of %zu block%s)", artifact->name, count,
                      artifact->block_count, text_plural(artifact->block_count));
    }
}

static void add_base_flag(const struct bundle *base, struct text *report)
{
    text_add(report, " --base ");
    text_add_shell_word(report, base->files->path);
}

static bool reads_file_named(const struct bundle *bundle, const char *name)
{
    FOR_EACH (base, &bundle->bases)
        if (text_equal(path_name((*base)->files->path), name))
            return true;
    return text_equal(path_name(bundle->files->path), name);
}

/* An earlier repair that fell short is still needed, so the next must not replace it. */
static struct phrase repair_name(const struct bundle *bundle)
{
    struct phrase name = {"fix.run"};
    for (unsigned number = 2; reads_file_named(bundle, name.text); number++)
        snprintf(name.text, sizeof(name.text), "fix%u.run", number);
    return name;
}

static void advise(const struct bundle *bundle, const struct damage *damage, struct text *report)
{
    AUTO_TEXT struct text ranges = {0};
    ranges_format(damage->blocks, bundle->index.blocks.count, &ranges);
    bool blocks_lost = memchr(damage->blocks, true, bundle->index.blocks.count) != NULL;
    if (blocks_lost)
        text_addf(report, "\n  damaged blocks: %s", ranges.data);
    text_add(report, "\nCopy the file again, and check the copy with --check before it travels.");
    if (blocks_lost || damage->program) {
        struct phrase repair = repair_name(bundle);
        text_addf(report,
                  "\nOr mend it, with another copy as --base or with a small file. Where the intact bundle "
                  "(id %.12s) is, run\n  airpack diff --blocks %s GOOD.run -o %s\nand then here\n  sh %s",
                  digest_hex(&bundle->header.index_digest).text, ranges.data, repair.text, repair.text);
        add_base_flag(bundle, report);
    } else {
        text_add(report, "\nOr mend it here, since no block is lost:\n  sh ");
        text_add_shell_word(report, bundle->files->path);
    }
    FOR_EACH (base, &bundle->bases)
        add_base_flag(*base, report);
    if (header_is_update(&bundle->header) && !bundle->bases.count)
        text_add(report, " --base OLD.run");
    text_add(report, " --rebuild mended/");
}

void damage_report(const struct bundle *bundle, const struct damage *damage, struct text *report)
{
    AUTO_ARENA struct arena arena = {0};
    describe_files(bundle, damage, bundle, report);
    FOR_EACH (base, &bundle->bases) {
        describe_files(bundle, damage, *base, report);
        if (!header_is_update(&bundle->header) &&
            !digest_equal(&(*base)->header.index_digest, &bundle->header.index_digest))
            text_addf(report, "\nThe base %s is no copy of %s.",
                      base_title(&arena, base_identify(&arena, *base)),
                      base_title(&arena, base_identify(&arena, bundle)));
    }
    describe_losses(bundle, damage, report);
    advise(bundle, damage, report);
}
