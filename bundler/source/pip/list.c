#include "bundler/source/pip/list.h"

#include <ctype.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#include "bundler/fetch/url.h"
#include "bundler/source/pip/requirement.h"
#include "core/os/file.h"
#include "core/path.h"

enum {
    MAX_SIZE = 8 << 20,
    MAX_FILES = 200
};

struct reading {
    struct arena *arena;
    pip_list_loader *load;
    struct value *settings;
    strings open; /* the file at hand is the last */
    unsigned files;
};

static const struct option {
    const char *name, *letter;
    enum {
        OPTION_FILE,
        OPTION_URL,
        OPTION_NAMES,
        OPTION_SWITCH,
        OPTION_IGNORED /* takes a value, and is for pip on the target */
    } kind;
    const char *key;
} options[] = {
    {"--requirement", "-r", OPTION_FILE, "packages"},
    {"--constraint", "-c", OPTION_FILE, "constraints"},
    {"--index-url", "-i", OPTION_URL, "index"},
    {"--extra-index-url", NULL, OPTION_URL, "extra_index"},
    {"--find-links", "-f", OPTION_URL, "find_links"},
    {"--no-binary", NULL, OPTION_NAMES, "no_binary"},
    {"--only-binary", NULL, OPTION_NAMES, "only_binary"},
    {"--prefer-binary", NULL, OPTION_SWITCH, "prefer_binary"},
    {"--pre", NULL, OPTION_SWITCH, "pre"},
    {"--no-index", NULL, OPTION_SWITCH, "no_index"},
    {"--require-hashes", NULL, OPTION_SWITCH, "require_hashes"},
    {"--trusted-host", NULL, OPTION_IGNORED, NULL},
    {"--use-feature", NULL, OPTION_IGNORED, NULL},
};

static bool read_file(struct reading *reading, const char *path, const char *key, struct error *err);

static void append(struct arena *arena, struct value *map, const char *key, const char *text)
{
    value_append(value_ensure_list(arena, map, key), value_new_text(arena, text));
}

static bool apply_option(struct reading *reading, const struct option *option, const char *argument,
                         struct error *err)
{
    struct arena *arena = reading->arena;
    if (option->kind == OPTION_FILE) {
        AUTO_FREE char *folder = path_folder(reading->open.items[reading->open.count - 1]);
        AUTO_FREE char *path = path_join(folder, argument);
        return strstr(argument, "://") ? fail(err, "%s takes a local file: save it first", option->name)
                                       : read_file(reading, path, option->key, err);
    }
    if (option->kind == OPTION_URL && url_problem(argument))
        return fail(err, "%s needs a URL, but %s", option->name, url_problem(argument));
    if (text_equal(option->key, "index")) {
        /* As on pip's command line, the manifest has the last word. */
        if (!value_get(reading->settings, "index"))
            value_set_text(arena, reading->settings, "index", argument);
    } else if (option->kind != OPTION_IGNORED) {
        strings items = strings_split(arena, argument, option->kind == OPTION_NAMES ? "," : "");
        FOR_EACH (item, &items)
            append(arena, reading->settings, option->key, *item);
    }
    return true;
}

/* The value of "--name=VALUE" or "-nVALUE"; "" for the bare option; NULL for another one. */
static const char *attached_value(const char *word, const char *name, const char *letter)
{
    size_t length = strcspn(word, "=");
    if (length == strlen(name) && text_starts_with(word, name))
        return word + length + (word[length] == '=');
    return letter && text_starts_with(word, letter) ? word + strlen(letter) : NULL;
}

/* Splits at blanks outside quotes. */
static strings split_words(struct arena *arena, const char *line)
{
    strings words = {0};
    while (*(line += strspn(line, " \t"))) {
        AUTO_TEXT struct text word = {0};
        for (char quote = 0; *line && (quote || !strchr(" \t", *line)); line++)
            if (quote ? *line == quote : *line == '"' || *line == '\'')
                quote = quote ? 0 : *line;
            else
                text_add_bytes(&word, line, 1);
        vector_push(arena, &words, arena_copy(arena, text_string(&word)));
    }
    return words;
}

static bool refuse_option(const char *word, struct error *err)
{
    if (attached_value(word, "--editable", "-e"))
        return fail(err, "an editable package cannot be carried. Make a `path` or `git` artifact of it.");
    return fail(err, "%.*s is no option that airpack takes here", (int)strcspn(word, "=:"), word);
}

static bool read_options(struct reading *reading, const char *line, struct error *err)
{
    strings words = split_words(reading->arena, line);
    for (size_t i = 0; i < words.count; i++) {
        const struct option *option = options;
        const char *argument = NULL;
        while (!(argument = attached_value(words.items[i], option->name, option->letter)))
            if (++option == options + COUNT_OF(options))
                return refuse_option(words.items[i], err);
        if (option->kind == OPTION_SWITCH) {
            value_set_boolean(reading->arena, reading->settings, option->key, true);
            continue;
        }
        if (!*argument && ++i == words.count)
            return fail(err, "%s needs a value", option->name);
        if (!apply_option(reading, option, *argument ? argument : words.items[i], err))
            return false;
    }
    return true;
}

static bool read_hashes(struct reading *reading, const char *name, const char *text, struct error *err)
{
    struct arena *arena = reading->arena;
    strings words = split_words(arena, text);
    for (size_t i = 0; i < words.count; i++) {
        const char *hash = attached_value(words.items[i], "--hash", NULL);
        if (!hash)
            return refuse_option(words.items[i], err);
        hash = *hash || i + 1 == words.count ? hash : words.items[++i];
        struct digest digest;
        if (!text_starts_with(hash, "sha256:") || !digest_from_hex(hash + strlen("sha256:"), &digest))
            return fail(err, "--hash needs sha256: and 64 hex digits");
        append(arena, value_ensure_map(arena, reading->settings, "hashes"), name, digest_hex(&digest).text);
    }
    return true;
}

/* A mark counts at the start of the line, or after a blank. */
static size_t length_before(const char *line, const char *mark)
{
    const char *at = strstr(line, mark);
    while (at && at > line && !isspace((unsigned char)at[-1]))
        at = strstr(at + 1, mark);
    return at ? (size_t)(at - line) : strlen(line);
}

/* ${NAME} keeps a token out of the file. As for pip, one that is not set stays as it is. */
static const char *expand_variables(struct arena *arena, const char *line)
{
    AUTO_TEXT struct text result = {0};
    for (const char *start; (start = strstr(line, "${"));) {
        size_t length = strspn(start + 2, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
        const char *value =
            start[2 + length] == '}' ? getenv(arena_copy_bytes(arena, start + 2, length)) : NULL;
        text_addf(&result, "%.*s%s", (int)(start - line), line, value ? value : "${");
        line = start + 2 + (value ? length + 1 : 0);
    }
    return arena_format(arena, "%s%s", text_string(&result), line);
}

static bool read_line(struct reading *reading, const char *raw, const char *key, struct error *err)
{
    struct arena *arena = reading->arena;
    const char *line = expand_variables(arena, arena_copy_trimmed(arena, raw, length_before(raw, "#")));
    if (!*line || *line == '-')
        return read_options(reading, line, err);
    size_t length = length_before(line, "--");
    const char *text = arena_copy_trimmed(arena, line, length);
    struct pip_requirement requirement;
    const char *problem = pip_requirement_parse(arena, text, false, &requirement);
    if (problem)
        return fail(err, "this is no requirement that airpack takes: %s", problem);
    append(arena, reading->settings, key, text);
    return read_hashes(reading, requirement.name, line + length, err);
}

/* PowerShell's `pip freeze > FILE` writes UTF-16. */
static const char *decode(struct arena *arena, const struct text *content)
{
    const char *bytes = text_string(content);
    if (!text_starts_with(bytes, "\xff\xfe") && !text_starts_with(bytes, "\xfe\xff"))
        return strlen(bytes) < content->size ? NULL : text_after_bom(bytes);
    size_t left = content->size, room = 2 * left;
    char *from = content->data, *decoded = arena_alloc(arena, room + 1, 1), *to = decoded;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return NULL;
    bool done = iconv(converter, &from, &left, &to, &room) != (size_t)-1;
    iconv_close(converter);
    return done && decoded + strlen(decoded) == to ? decoded : NULL;
}

/* Joins the lines that end in a backslash. Returns how many it took. */
static unsigned take_line(const char **at, struct text *line)
{
    unsigned count = 0;
    for (bool goes_on = true; goes_on && **at; count++) {
        size_t length = strcspn(*at, "\r\n");
        goes_on = length && (*at)[length - 1] == '\\' && (*at)[strspn(*at, " \t")] != '#';
        text_add(line, (*at)[strspn(*at, " \t")] == '#' ? " " : "");
        text_add_bytes(line, *at, length - goes_on);
        *at += length;
        *at += text_starts_with(*at, "\r\n") ? 2 : **at != '\0';
    }
    return count;
}

static bool read_file(struct reading *reading, const char *path, const char *key, struct error *err)
{
    AUTO_TEXT struct text content = {0};
    if (!reading->load(path, MAX_SIZE, &content, err))
        return false;
    AUTO_FREE char *real = file_real_path(path);
    FOR_EACH (open, &reading->open) {
        AUTO_FREE char *other = file_real_path(*open);
        if (real && text_equal(real, other))
            return fail(err, "%s includes itself", path);
    }
    if (++reading->files > MAX_FILES)
        return fail(err, "more than the limit of %d files are included", MAX_FILES);
    const char *at = decode(reading->arena, &content);
    if (!at)
        return fail(err, "%s is not plain text. Save it as UTF-8.", path);
    vector_push(reading->arena, &reading->open, path);
    for (unsigned number = 1; *at;) {
        AUTO_TEXT struct text line = {0};
        unsigned count = take_line(&at, &line);
        if (!read_line(reading, text_string(&line), key, err))
            return fail_while(err, "%s:%u", path, number);
        number += count;
    }
    reading->open.count--;
    return true;
}

bool pip_list_read(struct arena *arena, pip_list_loader *load, const char *path, const char *key,
                   struct value *settings, struct error *err)
{
    return read_file(&(struct reading){.arena = arena, .load = load, .settings = settings}, path, key, err);
}
