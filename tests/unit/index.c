/* An index that the bundler would never write must not get past the reader. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "core/format/index.h"

#undef fail /* cmocka has its own */
#include <cmocka.h>

/* clang-format off */
#define A_FILE(name) {.path = (name), .link = "", .type = ENTRY_FILE}
#define A_FOLDER(name) {.path = (name), .link = "", .type = ENTRY_FOLDER}
#define A_LINK(kind, name, target) {.path = (name), .link = (target), .type = (kind)}
/* clang-format on */

static const struct {
    const char *problem; /* NULL if it is good */
    const char *into;
    struct entry entries[4];
} cases[] = {
    {NULL, "x/y", {A_FOLDER("a"), A_FILE("a.b"), A_FILE("a/b"), A_LINK(ENTRY_HARDLINK, "a/c", "a/b")}},
    {"\"..\"", NULL, {A_FILE("../a")}},
    {"absolute", NULL, {A_FILE("/a")}},
    {"cannot go into", "../x", {A_FILE("a")}},
    {"not lie in a folder", NULL, {A_LINK(ENTRY_SYMLINK, "a", "/etc"), A_FILE("a/b")}},
    {"not lie in a folder", NULL, {A_FOLDER("a"), A_FILE("a/a"), A_FILE("a/b/c")}},
    {"out of order", NULL, {A_FOLDER("a"), A_LINK(ENTRY_SYMLINK, "a", "/etc")}},
    {"hard link to no file", NULL, {A_LINK(ENTRY_HARDLINK, "a", "/etc/passwd")}},
    {"hard link to no file",
     NULL,
     {A_LINK(ENTRY_SYMLINK, "a", "/etc/passwd"), A_LINK(ENTRY_HARDLINK, "b", "a")}},
    {"special bits", NULL, {{.path = "a", .link = "", .type = ENTRY_FILE, .mode = 04755}}},
    {"outside the blocks", NULL, {{.path = "a", .link = "", .type = ENTRY_FILE, .size = 11}}},
    {"outside the blocks",
     NULL,
     {{.path = "a", .link = "", .type = ENTRY_FILE, .size = 2, .offset = UINT64_MAX}}},
};

static void encode_case(struct arena *arena, size_t number, struct text *bytes)
{
    struct index index = {.recipe = value_new_map(arena)};
    struct value *facts = value_new_map(arena);
    value_set_text(arena, index.recipe, "name", "n");
    value_set_text(arena, facts, "into", cases[number].into);
    entries files = {0};
    for (size_t i = 0; i < COUNT_OF(cases[number].entries) && cases[number].entries[i].path; i++)
        vector_push(arena, &files, cases[number].entries[i]);
    index_add_artifact(arena, &index, "a", facts, files, &(struct block){.stored_size = 10, .plain_size = 10},
                       1);
    index_encode(&index, bytes);
}

static void unsafe_entries_are_refused(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_ARENA struct arena arena = {0};
        AUTO_ERROR struct error err = {0};
        AUTO_TEXT struct text bytes = {0};
        struct index index;
        encode_case(&arena, i, &bytes);
        assert_int_equal(index_decode(&arena, bytes.data, bytes.size, &index, &err), !cases[i].problem);
        if (cases[i].problem && (!err.text || !strstr(err.text, cases[i].problem)))
            fail_msg("case %zu is refused for another reason", i);
    }
}

static void no_cut_of_an_index_decodes(void **state)
{
    (void)state;
    AUTO_ARENA struct arena arena = {0};
    AUTO_ERROR struct error err = {0};
    AUTO_TEXT struct text bytes = {0};
    struct index index;
    encode_case(&arena, 0, &bytes);
    for (size_t size = 0; size < bytes.size; size++)
        assert_false(index_decode(&arena, bytes.data, size, &index, &err));
}

static void an_artifact_name_cannot_stand_twice(void **state)
{
    (void)state;
    AUTO_ARENA struct arena arena = {0};
    AUTO_ERROR struct error err = {0};
    struct index index = {.recipe = value_new_map(&arena)};
    value_set_text(&arena, index.recipe, "name", "n");
    index_add_artifact(&arena, &index, "b", value_new_map(&arena), (entries){0}, NULL, 0);
    index_add_artifact(&arena, &index, "a", value_new_map(&arena), (entries){0}, NULL, 0);
    assert_true(index_validate(&index, &err));
    index_add_artifact(&arena, &index, "b", value_new_map(&arena), (entries){0}, NULL, 0);
    assert_false(index_validate(&index, &err));
    assert_string_equal(err.text, "artifact b: its name stands twice");
}

/* Large enough for several pieces, so that entries lie across their borders. */
static void a_stored_index_loads_only_at_its_own_sizes(void **state)
{
    (void)state;
    AUTO_ARENA struct arena arena = {0};
    AUTO_ERROR struct error err = {0};
    AUTO_TEXT struct text stored = {0}, before = {0}, after = {0};
    struct index index = {.recipe = value_new_map(&arena)}, loaded;
    value_set_text(&arena, index.recipe, "name", "n");
    entries files = {0};
    for (int i = 0; i < 3000; i++)
        vector_push(&arena, &files,
                    (struct entry)A_LINK(ENTRY_SYMLINK, arena_format(&arena, "%05d", i),
                                         arena_format(&arena, "%*d", i % 700, i)));
    index_add_artifact(&arena, &index, "a", value_new_map(&arena), files, NULL, 0);
    uint64_t size = 0;
    char *texts = NULL;
    assert_true(index_store(&index, &stored, &size, &err));
    assert_true(index_load(&arena, stored.data, stored.size, size, &texts, &loaded, &err));
    index_encode(&index, &before);
    index_encode(&loaded, &after);
    assert_int_equal(after.size, size);
    assert_memory_equal(before.data, after.data, size);
    assert_true(index_load(&arena, stored.data, stored.size, size, NULL, &loaded, &err));
    assert_int_equal(loaded.artifacts.items->entries.count, 0);
    for (int off = -1; off <= 1; off += 2) {
        assert_false(index_load(&arena, stored.data, stored.size + off, size, &texts, &loaded, &err));
        assert_false(index_load(&arena, stored.data, stored.size, size + off, &texts, &loaded, &err));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unsafe_entries_are_refused),
        cmocka_unit_test(no_cut_of_an_index_decodes),
        cmocka_unit_test(an_artifact_name_cannot_stand_twice),
        cmocka_unit_test(a_stored_index_loads_only_at_its_own_sizes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
