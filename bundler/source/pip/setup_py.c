/* Follows a keyword of setup() back through variables and functions, to the strings that may end up in it. */
#include "bundler/source/pip/setup_py.h"

#include <string.h>

#include "bundler/source/pip/requirement.h"
#include "bundler/source/pip/script.h"

enum {
    MAX_VARIABLES = 200,
    MAX_STEPS = 2 * PIP_SCRIPT_MAX_TOKENS
};

struct lead {
    const char *name;
    enum pip_verdict verdict; /* of the place that uses it */
};

struct find {
    const char *text, *name;
    enum pip_verdict verdict;
};

struct trace {
    struct arena *arena;
    const struct pip_token *tokens;
    VECTOR(struct lead) leads;
    VECTOR(struct find) finds;
    bool computed[PIP_NO + 1]; /* by verdict: something is added there that only running it would tell */
    size_t steps;
};

static void add_lead(struct trace *trace, const char *name, enum pip_verdict verdict)
{
    FOR_EACH (lead, &trace->leads)
        if (lead->verdict == verdict && text_equal(lead->name, name))
            return;
    if (trace->leads.count < MAX_VARIABLES)
        vector_push(trace->arena, &trace->leads, (struct lead){name, verdict});
    else
        trace->computed[verdict] = true;
}

static bool is_one_of(const struct pip_token *token, const char *words)
{
    AUTO_FREE char *spaced = text_format(" %.20s ", token->kind == PIP_TOKEN_WORD ? token->text : "-");
    return strstr(words, spaced) != NULL;
}

/* Lists, tuples and sums of strings and variables. What a call is given is no requirement. */
static void read_value(struct trace *trace, const struct pip_token *at, const struct pip_token *to,
                       enum pip_verdict outer)
{
    for (; at < to && ++trace->steps < MAX_STEPS; at = at->next) {
        enum pip_verdict verdict = MAX_OF(outer, at->verdict);
        bool is_argument = at[-1].kind == PIP_TOKEN_WORD &&
                           !is_one_of(at - 1, " list tuple else and or in return append extend insert ");
        struct pip_requirement need;
        if (at->is_test || strchr("+,", at->kind) || is_one_of(at, " list tuple None and or 0 ") ||
            (is_one_of(at, " u r ") && at[1].kind == PIP_TOKEN_STRING))
            continue;
        if (at->kind == PIP_TOKEN_STRING && !strchr(".%+", at[1].kind ? at[1].kind : ' ') &&
            !pip_requirement_parse(trace->arena, at->text, true, &need))
            vector_push(trace->arena, &trace->finds, (struct find){at->text, need.name, verdict});
        else if (strchr("([", at->kind) && !is_argument)
            read_value(trace, at + 1, at->next - 1, outer);
        else if (at->kind == PIP_TOKEN_WORD && at[-1].kind != '.')
            add_lead(trace, at->text, verdict);
        else if (at->kind != '(' || at->next > at + 2)
            trace->computed[verdict] = true;
    }
}

static void read_to_comma(struct trace *trace, const struct pip_token *from, bool past_commas,
                          enum pip_verdict verdict)
{
    const struct pip_token *to = from;
    while (!to->starts_statement && !strchr(past_commas ? ")]}" : ",)]}", to->kind) &&
           ++trace->steps < MAX_STEPS)
        to = to->next;
    read_value(trace, from, to, verdict);
}

static void read_returns(struct trace *trace, const struct pip_token *def, enum pip_verdict verdict)
{
    for (const struct pip_token *at = pip_statement_end(def);
         at->indent > def->indent && ++trace->steps < MAX_STEPS; at = pip_statement_end(at))
        if (pip_token_is(at, "return"))
            read_to_comma(trace, at + 1, true, verdict);
}

/* Returns whether the name is defined there, and not just added to. */
static bool read_mention(struct trace *trace, const struct pip_token *name, enum pip_verdict verdict)
{
    const struct pip_token *at = name + 1;
    if (name->kind == PIP_TOKEN_STRING && !name->starts_statement && strchr("([", name[-1].kind))
        at = name[-1].next; /* options["install_requires"], or setdefault("install_requires", []) */
    if (name->starts_statement && at->kind == ':') /* a type */
        while (!at->starts_statement && at->kind != '=' && ++trace->steps < MAX_STEPS)
            at = at->next;
    bool defines = at->kind == '=';
    at += at->kind == '+' && at[1].kind == '=';
    if ((at->kind == '=' && at[1].kind != '=') || (at->kind == ':' && name->kind == PIP_TOKEN_STRING))
        read_to_comma(trace, at + 1, name->starts_statement, verdict);
    else if (at->kind == '.' && is_one_of(at + 1, " append extend insert ") && at[2].kind == '(')
        read_value(trace, at + 2, at[2].next, verdict);
    return defines;
}

static void follow(struct trace *trace, struct lead lead)
{
    bool is_keyword = text_equal(lead.name, trace->leads.items[0].name), is_known = is_keyword;
    for (const struct pip_token *at = trace->tokens; at->kind; at++) {
        if (pip_token_is(at + 1, lead.name) && pip_token_is(at, "def")) {
            read_returns(trace, at, lead.verdict);
            is_known = true;
        } else if (text_equal(at->text, lead.name) && (is_keyword || at->starts_statement)) {
            is_known |= read_mention(trace, at, lead.verdict);
        }
    }
    trace->computed[lead.verdict] |= !is_known;
}

/* A name's member has a bit for each verdict under which it was found. */
static struct value *sort_finds(const struct trace *trace)
{
    struct value *names = value_new_map(trace->arena);
    FOR_EACH (find, &trace->finds) {
        struct value *verdicts = value_ensure_map(trace->arena, names, find->name);
        value_set_number(trace->arena, verdicts, "bits",
                         value_number(verdicts, "bits") | 1U << find->verdict);
    }
    return names;
}

static bool was_found(const struct value *names, const char *name, enum pip_verdict verdict)
{
    return value_number(value_get(names, name), "bits") >> verdict & 1;
}

/* Whether what the metadata lists of it may stem from a branch that the target does not take. */
static bool is_authors_own(const struct trace *trace, const struct value *names, const char *name)
{
    return was_found(names, name, PIP_NO) && !was_found(names, name, PIP_UNSURE) &&
           (was_found(names, name, PIP_YES) || !trace->computed[PIP_AS_ANYWHERE]);
}

static void apply(struct arena *arena, const struct trace *trace, struct pip_metadata *metadata)
{
    struct value *names = sort_finds(trace), *listed = value_new_map(trace->arena);
    strings needs = {0};
    FOR_EACH (text, &metadata->needs) {
        struct pip_requirement need;
        bool is_plain = !pip_requirement_parse(trace->arena, *text, true, &need) && !need.marker;
        if (is_plain && is_authors_own(trace, names, need.name))
            continue;
        vector_push(arena, &needs, *text);
        if (is_plain)
            value_set_boolean(trace->arena, listed, need.name, true);
    }
    FOR_EACH (find, &trace->finds) {
        if (find->verdict == PIP_YES ||
            (find->verdict == PIP_AS_ANYWHERE && is_authors_own(trace, names, find->name)))
            vector_push(arena, &needs, arena_copy(arena, find->text));
        else if (find->verdict == PIP_UNSURE && !value_get(listed, find->name) &&
                 !was_found(names, find->name, PIP_YES) && metadata->doubtful.count < MAX_VARIABLES)
            strings_add_once(arena, &metadata->doubtful, arena_copy(arena, find->name));
    }
    metadata->needs = needs;
    metadata->needs_unknown |=
        metadata->doubtful.count || trace->computed[PIP_YES] || trace->computed[PIP_UNSURE];
}

/* Returns false past a limit. */
static bool run_trace(struct trace *trace, const char *keyword, const char *text,
                      const struct pip_version *python)
{
    if (!text || !strstr(text, keyword))
        return true;
    trace->tokens = pip_script_read(trace->arena, text, python);
    add_lead(trace, keyword, PIP_AS_ANYWHERE);
    for (size_t i = 0; trace->tokens && i < trace->leads.count; i++)
        follow(trace, trace->leads.items[i]);
    return trace->tokens && trace->steps < MAX_STEPS;
}

void pip_setup_py_adjust(struct arena *arena, const char *text, const struct pip_version *python,
                         struct pip_metadata *metadata)
{
    AUTO_ARENA struct arena scratch = {0};
    struct trace trace = {.arena = &scratch};
    if (run_trace(&trace, "install_requires", text, python))
        apply(arena, &trace, metadata);
    else
        metadata->needs_unknown = true;
}

bool pip_setup_py_build_needs(struct arena *arena, const char *text, const struct pip_version *python,
                              strings *needs)
{
    AUTO_ARENA struct arena scratch = {0};
    struct trace trace = {.arena = &scratch};
    bool traced = run_trace(&trace, "setup_requires", text, python);
    FOR_EACH (find, &trace.finds)
        if (find->verdict != PIP_NO)
            vector_push(arena, needs, arena_copy(arena, find->text));
    return traced && !trace.computed[PIP_AS_ANYWHERE] && !trace.computed[PIP_YES] &&
           !trace.computed[PIP_UNSURE];
}
