/* What describes Python packages: METADATA, a source package's files, and requirements files. */
#include "bundler/source/pip/list.h"
#include "bundler/source/pip/metadata.h"
#include "bundler/source/pip/requirement.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

#define LIST "/absent/requirements.txt"

static const uint8_t *input;
static size_t input_size;

/* Whatever the input includes, no file of this host is read. */
static bool load(const char *path, size_t limit, struct text *content, struct error *err)
{
    (void)limit;
    (void)err;
    if (text_equal(path, LIST))
        text_add_bytes(content, input, input_size);
    else
        text_add(content, "included==1\n");
    return true;
}

static void read_list(struct arena *arena)
{
    AUTO_ERROR struct error err = {0};
    struct value *settings = value_new_map(arena);
    struct pip_requirement requirement;
    if (!pip_list_read(arena, load, LIST, "packages", settings, &err))
        REQUIRE(strstr(err.text, LIST));
    FOR_EACH_VALUE (package, value_get(settings, "packages"))
        REQUIRE(!pip_requirement_parse(arena, package->text, true, &requirement));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_ARENA struct arena arena = {0};
    const char *text = arena_copy_bytes(&arena, data, size);
    const struct pip_source_files sources[] = {{.pkg_info = text},
                                               {.requires_txt = text},
                                               {.pyproject = text},
                                               {.setup_py = text},
                                               {.setup_py = text, .requires_txt = "a\nb"},
                                               {.setup_cfg = text}};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        struct pip_metadata metadata =
            pip_metadata_of_source(&arena, &sources[i], &(struct pip_version){.parts = {2, 7}, .count = 2});
        FOR_EACH (need, &metadata.needs)
            REQUIRE(*need);
        /* With no backend of its own, a package is built by setuptools. */
        REQUIRE(metadata.names_backend || strings_contain(&metadata.build_needs, "setuptools"));
    }
    input = data;
    input_size = size;
    read_list(&arena);
    return 0;
}
