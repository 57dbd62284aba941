#include "bundler/manifest/mentions.h"

#include <ctype.h>
#include <string.h>

#include "core/path.h"
#include "core/text.h"

#define WORD_ENDS " \t\n\"'`;:=()<>|&"

enum {
    MOST_NAMES = 1000 /* so that time stays in step with the text */
};

void mentions_below(struct arena *arena, const char *text, const char *variable, strings *paths)
{
    for (const char *at = text; (at = strchr(at, '$'));) {
        at += at[1] == '{' ? 2 : 1;
        if (!text_starts_with(at, variable))
            continue;
        at += strlen(variable);
        if (isalnum((unsigned char)*at) || *at == '_')
            continue;
        at += strspn(at, "}\"");
        size_t gap = *at == '/' ? strspn(at, "/\"'") : 0;
        char *path = arena_copy_bytes(arena, at + gap, gap ? strcspn(at + gap, WORD_ENDS) : 0);
        path_tidy(path);
        vector_push(arena, paths, path);
    }
}

void mentions_of_unset(struct arena *arena, const char *text, const char *start, strings *names)
{
    strings read = {0}, others = {0};
    for (const char *at = text; *at;) {
        size_t length = 0;
        while (isalnum((unsigned char)at[length]) || at[length] == '_')
            length++;
        bool is_read = (at > text && at[-1] == '$') ||
                       (at > text + 1 && at[-2] == '$' && at[-1] == '{' && at[length] == '}');
        if (text_starts_with(at, start) && read.count + others.count < MOST_NAMES)
            strings_add_once(arena, is_read ? &read : &others, arena_copy_bytes(arena, at, length));
        at += length ? length : 1;
    }
    FOR_EACH (name, &read)
        if (!strings_contain(&others, *name))
            vector_push(arena, names, *name);
}

void mentions_of_neighbours(struct arena *arena, const char *script, bool within, strings *paths)
{
    strings words = strings_split(arena, script, WORD_ENDS);
    const char *before = "";
    FOR_EACH (word, &words) {
        /* A bare word is more likely the command `python` than the artifact. */
        bool is_path = strchr(*word, '/') || text_equal(before, "cd") || text_equal(before, "-C");
        char *path = arena_copy(arena, *word);
        path_tidy(path);
        if (within ? text_starts_with(path, "../") : is_path)
            vector_push(arena, paths, within ? path + strlen("../") : path);
        before = *word;
    }
}
