/* A setup.py as tokens, each with a verdict on whether the target's Python gets to it. */
#ifndef BUNDLER_SOURCE_PIP_SCRIPT_H
#define BUNDLER_SOURCE_PIP_SCRIPT_H

#include "bundler/source/pip/lexer.h"
#include "bundler/source/pip/version.h"
#include "core/value.h"

enum {
    PIP_SCRIPT_MAX_TOKENS = 200 * 1000,
    PIP_SCRIPT_MAX_DEPTH = 64
};

/* In the order in which one overrules another. */
enum pip_verdict {
    PIP_AS_ANYWHERE, /* it does not depend on the Python or the system */
    PIP_YES,
    PIP_UNSURE,
    PIP_NO
};

struct pip_token {
    int kind;
    const char *text;
    const struct pip_token *next; /* past its closing bracket, if it opens one */
    bool starts_statement;
    bool is_test;  /* of `A if TEST else B` */
    size_t indent; /* of its line */
    enum pip_verdict verdict;
};

/* The tokens end in one of the kind PIP_TOKEN_END. NULL past a limit, or where a bracket stays open. */
const struct pip_token *pip_script_read(struct arena *arena, const char *text,
                                        const struct pip_version *python);

bool pip_token_is(const struct pip_token *token, const char *word);
/* The start of the next statement. */
const struct pip_token *pip_statement_end(const struct pip_token *token);

/* Conditions, such as `sys.version_info < (3, 4)`. A range of tokens excludes its end. */
struct pip_conditions {
    struct arena *arena;
    const struct pip_version *python;
    struct value *names; /* a map of the variables that depend on the target */
};

enum pip_verdict pip_condition_judge(const struct pip_conditions *conditions, const struct pip_token *from,
                                     const struct pip_token *to);
/* Notes `name = EXPRESSION`. Without `is_whole`, the name gets a part of it that is not known. */
void pip_condition_bind(struct pip_conditions *conditions, const char *name, bool is_whole,
                        const struct pip_token *from, const struct pip_token *to);
/* Whether that import statement succeeds. */
enum pip_verdict pip_condition_of_import(const struct pip_conditions *conditions,
                                         const struct pip_token *from);
enum pip_verdict pip_verdict_not(enum pip_verdict verdict);

#endif
