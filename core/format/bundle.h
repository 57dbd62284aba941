/* Reading a bundle: a head, and blocks that lie in one or more files. */
#ifndef CORE_FORMAT_BUNDLE_H
#define CORE_FORMAT_BUNDLE_H

#include "core/format/layout.h"

enum part_state {
    PART_RIGHT,
    PART_UNREADABLE, /* or missing */
    PART_FOREIGN,    /* of another bundle */
    PART_SWAPPED,    /* of this bundle, with another number */
    PART_BAD_HEADER,
};

struct bundle_file {
    const char *path;
    const char *real_path;        /* of a part that was found */
    int fd;                       /* -1 for a part that is not held open: use bundle_file_descriptor */
    uint64_t size, expected_size; /* as found; as written */
    enum part_state state;
    int os_error;        /* with PART_UNREADABLE */
    unsigned found_part; /* with PART_SWAPPED */
};

/* One place where a block may be found. */
struct block_place {
    const struct bundle_file *file;
    uint64_t offset;
    struct block_place *next;
};

/* Starts as {0}. */
struct bundle {
    struct arena arena;
    struct header header;
    struct index index;
    struct value *note;        /* what sets this file apart from the plain bundle; an empty map for that */
    const void *tables;        /* the stored index and the note, intact */
    char *entry_texts;         /* the entries' paths and links */
    struct bundle_file *files; /* the head file first */
    size_t file_count;
    struct layout layout;
    struct block_place **places;   /* for each block, the places to try; none for one that an update lacks */
    VECTOR(struct bundle *) bases; /* see base.h */
};

#define AUTO_BUNDLE __attribute__((cleanup(bundle_close)))

/* Succeeds while one copy of the header and one of the index are intact; check.h finds all other damage. */
MUST_CHECK bool bundle_open(struct bundle *bundle, const char *path, struct error *err);
/* The same, but the artifacts seem empty: enough for the recipe, for blocks, and to copy the bundle. */
MUST_CHECK bool bundle_open_without_entries(struct bundle *bundle, const char *path, struct error *err);
/* Takes a file that has lost its indexes for a copy of the whole bundle that `model` is or updates to. */
MUST_CHECK bool bundle_open_as(struct bundle *bundle, const char *path, const struct bundle *model,
                               struct error *err);
/* These free what grows with the number of files; not after bundle_open_as. Without entries the artifacts
 * seem empty, and without tables the bundle can no longer be copied. */
void bundle_forget_entries(struct bundle *bundle);
void bundle_forget_tables(struct bundle *bundle);
void bundle_close(struct bundle *bundle);

uint64_t bundle_size(const struct bundle *bundle); /* of the head file and its parts, as written */
/* Sets *fd for reading. Where that took a new descriptor, it is in *opened too, for the caller to close. */
MUST_CHECK bool bundle_file_descriptor(const struct bundle_file *file, int *fd, int *opened,
                                       struct error *err);

/* Reads a block's stored bytes from the first place where they match their digest. Safe among threads. */
MUST_CHECK bool bundle_read_block(const struct bundle *bundle, size_t number, void *stored,
                                  struct error *err);

/* What starts a bundle. */
struct program {
    const void *launcher; /* LAUNCHER_SIZE bytes */
    const void *stub;
    size_t stub_size;
};

struct digest program_digest(const struct program *program);
/* Fails with STATUS_DAMAGED unless both are intact, in the bundle or in a base. */
MUST_CHECK bool bundle_read_program(const struct bundle *bundle, struct arena *arena, struct program *program,
                                    struct error *err);
/* Writes all that stands before the blocks, free of damage: enough to run every mode that needs no block. */
MUST_CHECK bool bundle_write_start(const struct bundle *bundle, int fd, const char *path, struct error *err);

#endif
