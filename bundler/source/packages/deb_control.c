/* Debian's paragraphs of "Field: value". */
#include <solv/repo.h>
#include <solv/repo_deb.h>
#include <string.h>

#include "bundler/source/packages/deb.h"

enum {
    BATCH_SIZE = 32 << 10
};

const char *deb_field(struct arena *arena, const char *control, const char *name)
{
    size_t length = strlen(name);
    for (const char *line = control; line && *line; line += strcspn(line, "\n"), line += *line != '\0') {
        if (strncasecmp(line, name, length) == 0 && line[length] == ':') {
            const char *value = line + length + 1 + strspn(line + length + 1, " \t");
            return arena_copy_bytes(arena, value, strcspn(value, "\r\n"));
        }
    }
    return NULL;
}

void deb_add_paragraphs(Repo *repo, struct text *paragraphs)
{
    if (!paragraphs->size)
        return;
    FILE *stream = memory_required(fmemopen(paragraphs->data, paragraphs->size, "r"));
    repo_add_debpackages(repo, stream, REPO_REUSE_REPODATA | REPO_NO_INTERNALIZE);
    (void)fclose(stream);
    text_free(paragraphs);
}

static bool is_prose(const char *line)
{
    static const char *const starts[] = {"Description", "Homepage:", "Maintainer:", "Tag:", "Section:"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (*line == *starts[i] && text_starts_with(line, starts[i]))
            return true;
    return false;
}

/* In batches: after each paragraph libsolv moves its whole buffer, which grows to the longest one so far. */
int deb_read_list(Repo *repo, FILE *list, int flags)
{
    (void)flags;
    AUTO_TEXT struct text batch = {0};
    AUTO_FREE char *line = NULL;
    bool kept = true;
    size_t room = 0;
    for (ssize_t size; (size = getline(&line, &room, list)) > 0;) {
        kept = *line == ' ' || *line == '\t' ? kept : !is_prose(line);
        if (kept)
            text_add_bytes(&batch, line, (size_t)size);
        if (*line == '\n' && batch.size > BATCH_SIZE)
            deb_add_paragraphs(repo, &batch);
    }
    if (!feof(list))
        return pool_error(repo->pool, -1, "a line of it cannot be read");
    deb_add_paragraphs(repo, &batch);
    repo_internalize(repo);
    return 0;
}
