/* The index: what a bundle holds and does. docs/format.md gives the stored form. */
#ifndef CORE_FORMAT_INDEX_H
#define CORE_FORMAT_INDEX_H

#include "core/value.h"

enum {
    INDEX_MAX_SIZE = 512 << 20,
    INDEX_MAX_ARTIFACTS = 10 * 1000,
    INDEX_MAX_ENTRIES = 2 * 1000 * 1000,
    INDEX_MAX_BLOCKS = 2 * 1000 * 1000,
    INDEX_MAX_PARTS = 999,
    BLOCK_MAX_SIZE = 16 << 20,
};
#define INDEX_MAX_UNPACKED_SIZE (UINT64_C(1) << 40)

enum entry_type {
    ENTRY_FILE = 'f',
    ENTRY_FOLDER = 'd',
    ENTRY_SYMLINK = 'l',
    ENTRY_HARDLINK = 'h',
};

/* Entries are sorted bytewise by path, and each one's parent is a folder entry: so none lies behind a link.
 */
struct entry {
    const char *path;
    const char *link;     /* a symlink's target, or the path of the file that a hard link shares; else "" */
    uint64_t size;        /* of a file; 0 for the rest */
    uint64_t offset;      /* in the artifact's blocks laid end to end; identical files share it */
    int64_t mtime;        /* seconds */
    struct digest digest; /* of a file */
    uint16_t mode;        /* at most 0777 */
    uint8_t type;
};

enum block_method {
    BLOCK_STORED = 0,
    BLOCK_ZSTD = 1,
};

struct block {
    struct digest digest; /* of the stored bytes */
    uint32_t stored_size, plain_size;
    uint16_t part; /* 0 for NAME.run itself, 1 for NAME.run.001, ... */
    uint8_t method;
};

typedef VECTOR(struct entry) entries;
typedef VECTOR(struct block) blocks;

struct artifact {
    const char *name;
    struct value *facts; /* kind, into, when, licence, origins: see docs/format.md */
    entries entries;
    size_t first_block, block_count;
};

struct index {
    struct value *recipe;     /* the manifest in its normal form, without the artifacts */
    struct value *provenance; /* what made the bundle */
    VECTOR(struct artifact) artifacts;
    blocks blocks;
};

void index_add_artifact(struct arena *arena, struct index *index, const char *name, struct value *facts,
                        entries files, const struct block *first_block, size_t block_count);
const struct artifact *index_find_artifact(const struct index *index, const char *name);
const struct artifact *index_artifact_of_block(const struct index *index, size_t block);

void index_encode(const struct index *index, struct text *out);
/* The index points into `bytes`, which must outlive it. What it accepts has passed index_validate. */
MUST_CHECK bool index_decode(struct arena *arena, const void *bytes, size_t size, struct index *index,
                             struct error *err);
/* The same two for the compressed form. The entries' paths and links go to *texts, one allocation in the
 * arena; with `texts` NULL the entries are passed over, and the artifacts seem empty. */
MUST_CHECK bool index_store(const struct index *index, struct text *stored, uint64_t *plain_size,
                            struct error *err);
MUST_CHECK bool index_load(struct arena *arena, const void *stored, size_t stored_size, size_t plain_size,
                           char **texts, struct index *index, struct error *err);
/* Checks the limits, and that unpacking can neither leave an artifact's folder nor read past its blocks. */
MUST_CHECK bool index_validate(const struct index *index, struct error *err);

/* Letters, digits, ".", "_", "+" and "-", starting with a letter or digit: safe as a file name. */
bool index_name_is_valid(const char *name);

const struct entry *artifact_find_entry(const struct artifact *artifact, const char *path);
/* A hard link's file; any other entry itself. */
const struct entry *artifact_content_of(const struct artifact *artifact, const struct entry *entry);
uint64_t artifact_size(const struct artifact *artifact); /* of its files, unpacked */
uint64_t artifact_stored_size(const struct index *index, const struct artifact *artifact);
/* Of its paths, modes, links and content: the same however it was compressed. */
struct digest artifact_digest(const struct artifact *artifact);
void entry_hash(const struct entry *entry, struct hasher *hasher); /* its share of that */

#endif
