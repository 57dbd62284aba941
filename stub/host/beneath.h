/* Looking at and removing what lies below a folder, never through a link. */
#ifndef STUB_HOST_BENEATH_H
#define STUB_HOST_BENEATH_H

#include <sys/stat.h>

#include "core/format/index.h"

enum {
    BENEATH_OPEN_FOLDERS = 16,
    CONTENT_OTHER = 'o' /* beside enum entry_type: a device, pipe or socket */
};

/* What a path holds: a file's bytes, a link's target, or nothing but its type. */
struct content {
    uint8_t type; /* never ENTRY_HARDLINK */
    struct digest digest;
};

/* Starts as {.root = ...}. It keeps the last folder and those above it open, so go through paths in order. */
struct beneath {
    const char *root;
    char *folder;
    int fd;                        /* of `folder`, or -1 */
    int way[BENEATH_OPEN_FOLDERS]; /* from the root down; the last place is reused for all deeper ones */
    size_t way_length;
};

#define AUTO_BENEATH __attribute__((cleanup(beneath_close)))

void beneath_close(struct beneath *beneath);

/* False if nothing is there, or only behind a link. */
bool beneath_stat(struct beneath *beneath, const char *path, struct stat *status);
/* The digest is all zeros for what cannot be read. */
struct content beneath_content(struct beneath *beneath, const char *path, const struct stat *status);
bool beneath_holds(struct beneath *beneath, const char *path, const struct stat *status,
                   const struct content *content);

/* Whether a file is empty, or has only zeros in its first sector. */
bool beneath_starts_blank(struct beneath *beneath, const char *path);
/* Removes a file, a link or an empty folder, from a read-only folder too. One that is gone is no error, and
 * neither is a folder that has content, which stays. */
MUST_CHECK bool beneath_remove(struct beneath *beneath, const char *path, struct error *err);
/* One plain try, which changes no mode and so is safe among threads. Returns whether the path went. */
bool beneath_try_remove(struct beneath *beneath, const char *path, const struct stat *status);
MUST_CHECK bool beneath_set_folder_mode(struct beneath *beneath, const char *path, mode_t mode,
                                        struct error *err);

struct content content_of_entry(const struct artifact *artifact, const struct entry *entry);
bool content_equal(const struct content *a, const struct content *b);

#endif
