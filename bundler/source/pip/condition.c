/* The tests that setup.py makes of its Python and its system. An operand is spelled out without blanks and
 * looked up. Numbers and tuples become padded digits, which compare as text. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "bundler/source/pip/script.h"

enum {
    MAX_SPELLING = 400,
    LAST_PATCH = 99
};

#define UNKNOWN_PART "version_info?"

static enum pip_verdict verdict_of(bool holds)
{
    return holds ? PIP_YES : PIP_NO;
}

enum pip_verdict pip_verdict_not(enum pip_verdict verdict)
{
    return verdict == PIP_YES ? PIP_NO : verdict == PIP_NO ? PIP_YES : verdict;
}

static bool is_about_target(const char *spelling)
{
    static const char *const marks[] = {"version_info", "hexversion", "sys.version",
                                        "sys.platform", "platform.",  "os.name",
                                        "PY2",          "PY3",        "get_python_version"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (strstr(spelling, marks[i]))
            return true;
    return false;
}

/* A variable stands as what it was given, and a string in quotes. */
static const char *spell(const struct pip_conditions *conditions, const struct pip_token *from,
                         const struct pip_token *to)
{
    AUTO_TEXT struct text spelling = {0};
    for (const struct pip_token *at = from; at < to && spelling.size < MAX_SPELLING; at++) {
        const struct value *bound =
            at > from && at[-1].kind == '.' ? NULL : value_get(conditions->names, at->text);
        if (at->kind == PIP_TOKEN_STRING)
            text_addf(&spelling, "'%.20s'", is_about_target(at->text) ? "" : at->text);
        else if (at->kind == PIP_TOKEN_WORD)
            text_addf(&spelling, "%.*s", MAX_SPELLING, value_text_or(bound, "spelling", at->text));
        else
            text_addf(&spelling, "%c", at->kind);
    }
    return arena_copy(conditions->arena, text_string(&spelling));
}

static const char *padded(struct arena *arena, const char *numbers)
{
    AUTO_TEXT struct text digits = {0};
    strings parts = strings_split(arena, numbers, "(),");
    FOR_EACH (part, &parts) {
        char *end = NULL;
        text_addf(&digits, "%010llu.", strtoull(*part, &end, 0));
        if (*end)
            return NULL;
    }
    return parts.count ? arena_copy(arena, text_string(&digits)) : NULL;
}

/* NULL where it is not known. */
static const char *value_of(const struct pip_conditions *conditions, const char *spelling, long long patch)
{
    struct arena *arena = conditions->arena;
    long long major = conditions->python->parts[0], minor = conditions->python->parts[1];
    const char *full = arena_format(arena, "%lld.%lld.%lld", major, minor, patch);
    const char *one = arena_format(arena, "%lld", major), *second = arena_format(arena, "%lld", minor);
    const char *two = arena_format(arena, "%s,%s", one, second),
               *three = arena_format(arena, "%s,%lld", two, patch);
    const char *const numbers[][2] = {
        {"version_info", arena_format(arena, "%s,0", three)},
        {"version_info[:3]", three},
        {"version_info[0:3]", three},
        {"version_info[:2]", two},
        {"version_info[0:2]", two},
        {"version_info[:1]", one},
        {"version_info[0]", one},
        {"version_info.major", one},
        {"version_info[1]", second},
        {"version_info.minor", second},
        {"(sys.version_info[0],sys.version_info[1])", two},
        {"(sys.version_info.major,sys.version_info.minor)", two},
        {"hexversion", arena_format(arena, "0x%llx%02llx%02llxf0", major, minor, patch)}};
    const char *const texts[][2] = {{"version", full},
                                    {"version[:3]", arena_format(arena, "%.3s", full)},
                                    {"version[0]", one},
                                    {"platform.python_version()", full},
                                    {"platform", major == 2 ? "linux2" : "linux"},
                                    {"os.name", "posix"},
                                    {"platform.system()", "Linux"},
                                    {"platform.python_implementation()", "CPython"}};
    const char *name = spelling + (text_starts_with(spelling, "sys.") ? strlen("sys.") : 0);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (text_equal(name, numbers[i][0]))
            return padded(arena, numbers[i][1]);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (text_equal(name, texts[i][0]) && is_about_target(spelling))
            return texts[i][1];
    if (*spelling != '\'')
        return padded(arena, spelling);
    size_t length = strcspn(spelling + 1, "'");
    return text_equal(spelling + 1 + length, "'") ? arena_copy_bytes(arena, spelling + 1, length) : NULL;
}

static enum pip_verdict relate(const char *left, const char *relation, const char *right)
{
    if (!left || !right)
        return PIP_UNSURE;
    int order = strcmp(left, right);
    if (text_equal(relation, ".startswith"))
        return verdict_of(text_starts_with(left, right));
    if (text_ends_with(relation, "in"))
        return isdigit((unsigned char)*right) ? PIP_UNSURE
                                              : verdict_of(!strstr(right, left) == (*relation == 'n'));
    if (text_equal(relation, "!="))
        return verdict_of(order != 0);
    return verdict_of(strchr(relation, order < 0 ? '<' : order > 0 ? '>' : '='));
}

/* "3.6" may be any 3.6.x. */
static enum pip_verdict compare(const struct pip_conditions *conditions, const char *left,
                                const char *relation, const char *right)
{
    long long first = conditions->python->parts[2], last = conditions->python->count > 2 ? first : LAST_PATCH;
    enum pip_verdict early =
        relate(value_of(conditions, left, first), relation, value_of(conditions, right, first));
    enum pip_verdict late =
        relate(value_of(conditions, left, last), relation, value_of(conditions, right, last));
    return early == late ? early : PIP_UNSURE;
}

/* Past the relation that starts there; the token itself where none does. */
static const struct pip_token *after_relation(const struct pip_token *at)
{
    if (pip_token_is(at, "in") || (pip_token_is(at, "not") && pip_token_is(at + 1, "in")))
        return at + 1 + pip_token_is(at, "not");
    return strchr("<>=!", at->kind) ? at + 1 + (at[1].kind == '=') : at;
}

/* It may be a chain, as in `(2, 7) <= version < (3, 0)`. */
static enum pip_verdict judge_comparison(const struct pip_conditions *conditions,
                                         const struct pip_token *from, const struct pip_token *to)
{
    enum pip_verdict verdict = PIP_AS_ANYWHERE;
    const char *left = NULL, *relation = NULL;
    for (const struct pip_token *at = from; from < to; at = at->next) {
        if (at < from || (at < to && after_relation(at) == at))
            continue;
        const char *operand = spell(conditions, from, at);
        enum pip_verdict link = left ? compare(conditions, left, relation, operand) : PIP_AS_ANYWHERE;
        verdict = MAX_OF(verdict, link);
        if (at >= to)
            break;
        from = after_relation(at);
        left = operand;
        relation = spell(conditions, at, from);
    }
    return verdict == PIP_AS_ANYWHERE ? PIP_UNSURE : verdict;
}

static enum pip_verdict judge_test(const struct pip_conditions *conditions, const struct pip_token *from,
                                   const struct pip_token *to)
{
    bool negated = false;
    for (; from < to && pip_token_is(from, "not"); from++)
        negated = !negated;
    const char *spelling = spell(conditions, from, to);
    const struct value *bound = from + 1 == to ? value_get(conditions->names, from->text) : NULL;
    enum pip_verdict verdict = PIP_AS_ANYWHERE;
    if (bound)
        verdict = (enum pip_verdict)value_number(bound, "verdict");
    else if (from < to && from->kind == '(' && from->next == to)
        verdict = pip_condition_judge(conditions, from + 1, to - 1);
    else if (!is_about_target(spelling))
        verdict = PIP_AS_ANYWHERE;
    else if (to - from <= 3 && (pip_token_is(to - 1, "PY2") || pip_token_is(to - 1, "PY3")))
        verdict = verdict_of(to[-1].text[2] - '0' == conditions->python->parts[0]);
    else if (to - from > 5 && pip_token_is(to - 4, "startswith") && to[-3].next == to)
        verdict = compare(conditions, spell(conditions, from, to - 5), ".startswith",
                          spell(conditions, to - 2, to - 1));
    else
        verdict = judge_comparison(conditions, from, to);
    return negated ? pip_verdict_not(verdict) : verdict;
}

/* `a or b` is `not (not a and not b)`. */
static enum pip_verdict judge_joined(const struct pip_conditions *conditions, const struct pip_token *from,
                                     const struct pip_token *to, bool by_or)
{
    enum pip_verdict all = PIP_AS_ANYWHERE;
    bool has_other_test = false;
    for (const struct pip_token *at = from;; at = at->next) {
        if (at < to && !pip_token_is(at, by_or ? "or" : "and"))
            continue;
        enum pip_verdict part = by_or ? pip_verdict_not(judge_joined(conditions, from, at, false))
                                      : judge_test(conditions, from, at);
        all = MAX_OF(all, part);
        has_other_test |= part == PIP_AS_ANYWHERE;
        from = at + 1;
        if (at >= to)
            break;
    }
    all = all == PIP_YES && has_other_test ? PIP_UNSURE : all;
    return by_or ? pip_verdict_not(all) : all;
}

enum pip_verdict pip_condition_judge(const struct pip_conditions *conditions, const struct pip_token *from,
                                     const struct pip_token *to)
{
    AUTO_ARENA struct arena scratch = {0};
    return judge_joined(&(struct pip_conditions){&scratch, conditions->python, conditions->names}, from, to,
                        true);
}

void pip_condition_bind(struct pip_conditions *conditions, const char *name, bool is_whole,
                        const struct pip_token *from, const struct pip_token *to)
{
    struct arena *arena = conditions->arena;
    const char *spelling = spell(conditions, from, to);
    if (!is_about_target(spelling))
        return;
    enum pip_verdict verdict = is_whole ? pip_condition_judge(conditions, from, to) : PIP_UNSURE;
    struct value *bound = value_ensure_map(arena, conditions->names, name);
    value_set_text(arena, bound, "spelling", is_whole ? spelling : UNKNOWN_PART);
    value_set_number(arena, bound, "verdict", verdict);
}

enum pip_verdict pip_condition_of_import(const struct pip_conditions *conditions,
                                         const struct pip_token *from)
{
    /* What packages commonly ask a backport for. */
    static const struct {
        const char *name;
        int since; /* 304 is Python 3.4 */
    } built_in[] = {
        {"setuptools", 0},       {"json", 206},        {"multiprocessing", 206}, {"ssl", 206},
        {"ctypes", 205},         {"uuid", 205},        {"hashlib", 205},         {"sqlite3", 205},
        {"argparse", 207},       {"OrderedDict", 207}, {"Counter", 207},         {"importlib", 207},
        {"configparser", 300},   {"concurrent", 302},  {"lru_cache", 302},       {"ipaddress", 303},
        {"lzma", 303},           {"enum", 304},        {"pathlib", 304},         {"asyncio", 304},
        {"singledispatch", 304}, {"typing", 305},      {"dataclasses", 307},     {"contextvars", 307},
        {"resources", 307},      {"metadata", 308},    {"zoneinfo", 309},        {"tomllib", 311}};
    const int64_t *parts = conditions->python->parts;
    enum pip_verdict verdict = PIP_AS_ANYWHERE;
    for (const struct pip_token *at = from, *end = pip_statement_end(from); at < end; at++)
        for (size_t i = 0; i < COUNT_OF(built_in); i++)
            if (pip_token_is(at, built_in[i].name))
                verdict = MAX_OF(verdict, verdict_of(parts[0] * 100 + parts[1] >= built_in[i].since));
    return verdict == PIP_AS_ANYWHERE ? PIP_UNSURE : verdict;
}
