/* Who made which path below the prefix. */
#ifndef STUB_STATE_LEDGER_H
#define STUB_STATE_LEDGER_H

#include "stub/host/beneath.h"

#define STATE_FOLDER ".airpack"

enum owner {
    OWNER_NONE = '-', /* forgotten */
    OWNER_USER = 'u', /* never a step's. With a maker, it came during that step and is in doubt */
    OWNER_ARTIFACT = 'a',
    OWNER_STEP = 's',
    OWNER_INSTALLER = 'i', /* the activate script and the module file */
};

struct row {
    const char *path;
    const char *maker;  /* the artifact or step; else "" */
    const char *editor; /* the first step that changed or removed what an artifact brought; else "" */
    uint64_t origin;    /* stands for the artifact's entry, to tell whether a new version differs; see also
                           claim_mark */
    uint64_t since;     /* it was written before this time of the disk; 0 while it is being unpacked */
    struct content content; /* as the install left it */
    uint8_t owner;
    bool gone;   /* a step removed it */
    bool missed; /* a user had edited or removed it before the last step, whose chmod -R must not undo that */
    /* Not stored: */
    bool unsaved, seen;
};

typedef VECTOR(struct row *) rows;

struct ledger_slot {
    uint32_t hash;   /* spares a look at the rows of other paths */
    uint32_t number; /* of the row, from 1; 0 in an empty slot */
};

/* Starts as {0}. */
struct ledger {
    struct arena arena;
    rows rows; /* forgotten ones too */
    struct ledger_slot *slots;
    size_t slot_count;
    char *text_slab;
    const char *names[8];
    size_t text_room, name_count;
};

void ledger_free(struct ledger *ledger);
struct row *ledger_find(const struct ledger *ledger, const char *path); /* NULL if forgotten */
bool ledger_knows(const struct ledger *ledger, const char *path);       /* even if forgotten */
/* Adds or replaces a row, to be saved. Its texts are copied; NULL stands for "". */
struct row *ledger_put(struct ledger *ledger, struct row row);
void ledger_forget(struct row *row);
/* Gives `since` to all that were being unpacked. */
void ledger_confirm(struct ledger *ledger, uint64_t since);

/* What the install made and has not removed again, sorted by path. */
rows ledger_installed(struct arena *arena, const struct ledger *ledger);
bool row_is_installed(const struct row *row);
bool row_is_unconfirmed(const struct row *row);
/* Whether a path may have a row: it stays below the prefix, and out of the state's folder. */
bool ledger_takes_path(const char *path);

#endif
