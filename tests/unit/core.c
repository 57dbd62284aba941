/* Text, paths, versions, conditions, values and the worker pool. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "core/condition.h"
#include "core/path.h"
#include "core/pool.h"
#include "core/version.h"

#undef fail /* cmocka has its own */
#include <cmocka.h>

static void sizes_are_read(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        uint64_t bytes;
    } good[] = {{"512", 512},          {"2k", 2048},      {"1.5G", 3 << 29},
                {"700 MB", 700000000}, {"1GiB", 1 << 30}, {"3B", 3}};
    static const char *const bad[] = {"",     "G",  "-1",  "1,5G",  "1e9",
                                      "0x10", "2X", "2GG", "1.2.3", "99999999T"};
    uint64_t bytes = 0;
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        assert_true(text_to_size(good[i].text, &bytes));
        assert_int_equal(bytes, good[i].bytes);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(text_to_size(bad[i], &bytes));
    assert_string_equal(text_of_size(999960).text, "1.0 MB");
    assert_string_equal(text_of_duration(3725).text, "1 h 02 min");
}

static void text_stays_text(void **state)
{
    (void)state;
    AUTO_TEXT struct text text = {0};
    text_add_shell_word(&text, "it's $x");
    text_add_json_string(&text, "a\"\\\n\x01\xc3\xa9\xff\xed\xa0\x80");
    text_add_printable(&text, "\033[2J\r");
    assert_string_equal(text.data, "'it'\\''s $x'"
                                   "\"a\\\"\\\\\\n\\u0001\xc3\xa9\\ufffd\\ufffd\\ufffd\\ufffd\""
                                   "\\x1b[2J\\x0d");
}

static void paths_are_tidied_and_judged(void **state)
{
    (void)state;
    static const char *const pairs[][2] = {
        {"./a//b/", "a/b"}, {".", ""}, {"//a/./", "/a"}, {"a/../b", "a/../b"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        AUTO_FREE char *path = text_format("%s", pairs[i][0]);
        path_tidy(path);
        assert_string_equal(path, pairs[i][1]);
    }
    static const char *const bad[] = {"", "/a", "..", "a/..", "a//b", "a/", "./a"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_non_null(path_problem(bad[i]));
    assert_null(path_problem("..a/b.."));
    assert_true(path_is_within("/opt/a/b", "/opt/a"));
    assert_true(path_is_within("/opt", "/"));
    assert_false(path_is_within("/opt/ab", "/opt/a"));
}

static void versions_meet_ranges(void **state)
{
    (void)state;
    assert_true(version_compare("2.9", "2.12") < 0);
    assert_int_equal(version_compare("4.8", "4.8.0-el6"), 0);
    assert_true(version_in_range("5.4.0", ">=4.8, <6"));
    assert_true(version_in_range("5.4.0", "<=5"));
    assert_false(version_in_range("5.4.0", ">5"));
    assert_false(version_in_range("4.4.7", ">=4.8,<6"));
    assert_false(version_range_is_valid(">=4.8,"));
    assert_false(version_range_is_valid("4.8"));
}

static void conditions_hold(void **state)
{
    (void)state;
    AUTO_ARENA struct arena arena = {0};
    struct value *settings = value_new_map(&arena);
    value_set_text(&arena, settings, "gpu", "yes");
    assert_true(condition_holds(NULL, settings));
    assert_true(condition_holds("gpu == yes, gpu!=no", settings));
    assert_false(condition_holds("gpu=yes,gpu!=yes", settings));
    assert_false(condition_holds("gpu", settings));
}

static void values_round_trip_and_no_cut_of_them_decodes(void **state)
{
    (void)state;
    static const char stored[] = "d1:zli42et0:e1:ad1:kfee";
    AUTO_ARENA struct arena arena = {0};
    AUTO_ERROR struct error err = {0};
    AUTO_TEXT struct text out = {0};
    struct value *value = NULL;
    for (size_t size = 0; size < strlen(stored); size++)
        assert_false(value_decode(&arena, stored, size, &value, &err));
    assert_true(value_decode(&arena, stored, strlen(stored), &value, &err));
    value_encode(value, &out);
    assert_string_equal(out.data, stored);

    value_set(&arena, value, "a", NULL);
    value_set_number(&arena, value, "n", 1);
    text_free(&out);
    value_to_json(value, false, &out);
    assert_string_equal(out.data, "{\"z\":[42,true,\"\"],\"n\":1}");

    char deep[2 * (VALUE_MAX_DEPTH + 1)];
    memset(deep, 'l', sizeof(deep) / 2);
    memset(deep + sizeof(deep) / 2, 'e', sizeof(deep) / 2);
    assert_true(value_decode(&arena, deep + 1, sizeof(deep) - 2, &value, &err));
    assert_false(value_decode(&arena, deep, sizeof(deep), &value, &err));
}

struct tally {
    size_t failing_from, next_in_order;
};

static bool run_item(void *context, size_t item, unsigned worker, struct error *err)
{
    (void)worker;
    return item < ((struct tally *)context)->failing_from || fail_as(err, STATUS_ERROR, "item %zu", item);
}

static bool count_item(void *context, size_t item, unsigned worker, struct error *err)
{
    (void)worker;
    return ((struct tally *)context)->next_in_order++ == item || fail_as(err, STATUS_ERROR, "out of order");
}

static void the_pool_keeps_order_and_reports_the_first_failure(void **state)
{
    (void)state;
    AUTO_ERROR struct error err = {0};
    struct tally tally = {SIZE_MAX, 0};
    const struct pool_work work = {500, 8, &tally, run_item, count_item};
    assert_true(pool_run(&work, &err));
    assert_int_equal(tally.next_in_order, 500);
    tally = (struct tally){123, 0};
    assert_false(pool_run(&work, &err));
    assert_string_equal(err.text, "item 123");
    assert_int_equal(tally.next_in_order, 123);
}

static void members_and_strings_are_added_once(void **state)
{
    (void)state;
    AUTO_ARENA struct arena arena = {0};
    AUTO_TEXT struct text json = {0};
    struct value *map = value_new_map(&arena);
    strings list = {0};
    for (unsigned i = 0; i < 2; i++) {
        value_append(value_ensure_list(&arena, value_ensure_map(&arena, map, "a"), "b"),
                     value_new_number(&arena, i));
        assert_int_equal(strings_add_once(&arena, &list, "text"), i == 0);
    }
    value_to_json(map, false, &json);
    assert_string_equal(json.data, "{\"a\":{\"b\":[0,1]}}");
    assert_false(strings_add_once(&arena, &list, NULL));
    assert_int_equal(list.count, 1);
}

/* Against the plainest model: an array of the keys in their order. */
static void maps_keep_order_and_find_members_through_any_changes(void **state)
{
    (void)state;
    enum {
        KEY_COUNT = 300
    };
    AUTO_ARENA struct arena arena = {0};
    struct value *map = value_new_map(&arena);
    struct value *members[KEY_COUNT] = {0};
    unsigned order[KEY_COUNT] = {0};
    size_t count = 0;
    uint32_t seed = 8;
    for (unsigned turn = 0; turn < 3000; turn++) {
        seed = seed * 1664525 + 1013904223;
        unsigned key = (seed >> 8) % KEY_COUNT;
        struct value *item = seed >> 30 ? value_new_number(&arena, key) : NULL;
        size_t at = 0;
        while (at < count && order[at] != key)
            at++;
        if (item && at == count)
            order[count++] = key;
        else if (!item && at < count)
            memmove(order + at, order + at + 1, (--count - at) * sizeof(*order));
        members[key] = value_set(&arena, map, arena_format(&arena, "%u", key), item);

        at = 0;
        assert_int_equal(value_count(map), count);
        FOR_EACH_VALUE (member, map) {
            assert_ptr_equal(member, members[order[at++]]);
            assert_ptr_equal(value_get(map, member->key), member);
        }
        assert_ptr_equal(value_get(map, arena_format(&arena, "%u", key)), item);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_are_read),
        cmocka_unit_test(text_stays_text),
        cmocka_unit_test(paths_are_tidied_and_judged),
        cmocka_unit_test(versions_meet_ranges),
        cmocka_unit_test(conditions_hold),
        cmocka_unit_test(values_round_trip_and_no_cut_of_them_decodes),
        cmocka_unit_test(members_and_strings_are_added_once),
        cmocka_unit_test(maps_keep_order_and_find_members_through_any_changes),
        cmocka_unit_test(the_pool_keeps_order_and_reports_the_first_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
