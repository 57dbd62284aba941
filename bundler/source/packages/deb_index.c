/* Reading .deb files, and a flat apt repository for each plan. */
#include <archive.h>
#include <archive_entry.h>
#include <inttypes.h>
#include <string.h>

#include "bundler/source/packages/deb.h"
#include "bundler/source/packages/keyring.h"
#include "core/path.h"

enum {
    READ_SIZE = 64 << 10,
    MAX_MEMBER_SIZE = 4 << 20,
    /* The copyright file comes late, and decompressing a large package takes longer than fetching it. */
    MAX_SEARCHED_SIZE = 2 << 20
};

#define AUTO_ARCHIVE __attribute__((cleanup(free_archive)))

static void free_archive(struct archive **archive)
{
    archive_read_free(*archive);
}

static la_ssize_t read_outer(struct archive *inner, void *outer, const void **bytes)
{
    (void)inner;
    size_t size = 0;
    la_int64_t offset = 0;
    int result = archive_read_data_block(outer, bytes, &size, &offset);
    return result == ARCHIVE_OK ? (la_ssize_t)size : result == ARCHIVE_EOF ? 0 : -1;
}

static struct archive_entry *seek_entry(struct archive *archive, const char *start, bool exactly)
{
    struct archive_entry *entry = NULL;
    for (int result;
         (result = archive_read_next_header(archive, &entry)) == ARCHIVE_OK || result == ARCHIVE_WARN;) {
        const char *path = archive_entry_pathname(entry);
        path = path && text_starts_with(path, "./") ? path + 2 : path;
        if (path && (exactly ? text_equal(path, start) : text_starts_with(path, start)))
            return entry;
    }
    return NULL;
}

/* A file of the package's control.tar or data.tar, or NULL. */
static char *read_member(struct arena *arena, const struct pin *pin, const char *tar, const char *path)
{
    AUTO_ARCHIVE struct archive *outer = memory_required(archive_read_new());
    AUTO_ARCHIVE struct archive *inner = memory_required(archive_read_new());
    archive_read_support_format_ar(outer);
    archive_read_support_format_tar(inner);
    archive_read_support_filter_gzip(inner);
    archive_read_support_filter_bzip2(inner);
    archive_read_support_filter_lzma(inner);
    archive_read_support_filter_xz(inner);
    archive_read_support_filter_zstd(inner);
    if (archive_read_open_filename(outer, pin->path, READ_SIZE) != ARCHIVE_OK ||
        !seek_entry(outer, tar, false) ||
        archive_read_open(inner, outer, NULL, read_outer, NULL) != ARCHIVE_OK)
        return NULL;
    struct archive_entry *entry = seek_entry(inner, path, true);
    la_int64_t size = entry ? archive_entry_size(entry) : 0;
    if (size <= 0 || size > MAX_MEMBER_SIZE)
        return NULL;
    char *content = arena_alloc(arena, (size_t)size + 1, 1);
    return archive_read_data(inner, content, (size_t)size) == size ? content : NULL;
}

/* Its one paragraph, without the final newline. */
static bool read_control(struct arena *arena, const struct pin *pin, const char **control, struct error *err)
{
    char *text = read_member(arena, pin, "control.tar", "control");
    if (!text || !deb_field(arena, text, "Package"))
        return fail(err, "%s is not a Debian package", path_name(pin->name));
    text += strspn(text, "\n");
    char *end = strstr(text, "\n\n");
    end = end ? end : text + strlen(text) - text_ends_with(text, "\n");
    *end = '\0';
    *control = text;
    return true;
}

bool deb_examine(const struct resolver *resolver, struct pin *pin, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    const char *control = NULL;
    if (!read_control(&arena, pin, &control, err))
        return false;
    if (pin->size > MAX_SEARCHED_SIZE)
        return true;
    /* Many packages only link to another's folder. Their list of files tells so at no cost. */
    const char *path =
        arena_format(&arena, "usr/share/doc/%s/copyright", deb_field(&arena, control, "Package"));
    const char *files = read_member(&arena, pin, "control.tar", "md5sums");
    const char *copyright = !files || strstr(files, path) ? read_member(&arena, pin, "data.tar", path) : NULL;
    const char *license =
        deb_field(&arena, copyright, "Format") ? deb_field(&arena, copyright, "License") : NULL;
    if (license && *license)
        value_set_text(resolver->arena, pin->facts, "license", license);
    return true;
}

static bool place_plan(const struct build *build, struct source *source, const struct value *plan,
                       const char *const *controls, struct error *err)
{
    AUTO_TEXT struct text list = {0};
    pin_selection packages = packages_of_plan(source, plan);
    FOR_EACH (pin, &packages)
        text_addf(&list, "%s\nFilename: %s\nSize: %" PRIu64 "\nSHA256: %s\n\n",
                  controls[*pin - source->pins.items], (*pin)->name, (*pin)->size,
                  digest_hex(&(*pin)->sha256).text);
    struct digest digest = digest_of(text_string(&list), list.size);
    AUTO_FREE char *release =
        text_format("Origin: airpack\nDate: Sat, 01 Jan 2000 00:00:00 UTC\nSHA256:\n %s %zu Packages\n",
                    digest_hex(&digest).text, list.size);
    return source_place_text(build, source, packages_plan_path(source, plan, "Packages"), text_string(&list),
                             err) &&
           source_place_text(build, source, packages_plan_path(source, plan, "Release"), release, err);
}

bool deb_arrange(const struct build *build, struct source *source, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    const char **controls = arena_alloc(&arena, source->pins.count, sizeof(*controls));
    FOR_EACH (pin, &source->pins)
        if (text_starts_with(pin->name, PACKAGES_FOLDER) &&
            !read_control(&arena, pin, &controls[pin - source->pins.items], err))
            return false;
    FOR_EACH_VALUE (plan, value_get(source->resolved, "plans"))
        if (!place_plan(build, source, plan, controls, err))
            return false;
    AUTO_TEXT struct text keyring = {0};
    if (value_is_true(source->spec, "signed_index") &&
        !(keyring_join(source, false, &keyring, err) &&
          source_place_generated(build, source, DEB_INDEX_FOLDER "keyring.gpg", keyring.data, keyring.size,
                                 false, err)))
        return false;
    return packages_arrange(build, source, packages_deb_script, err);
}
