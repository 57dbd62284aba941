/* An install: what applies of the bundle, and what is left to do. The files of this folder each add a part.
 * Until placement_apply, they write nothing. */
#ifndef STUB_INSTALL_INSTALL_H
#define STUB_INSTALL_INSTALL_H

#include "stub/host/disk.h"
#include "stub/host/keeper.h"
#include "stub/session.h"
#include "stub/state/state.h"

/* An artifact whose `when` holds. */
struct item {
    const struct artifact *artifact;
    const char *into; /* below the prefix, "" for itself; NULL for a tree in the work folder */
    struct digest digest;
    bool *skip;        /* for each entry: it need not be written */
    uint64_t *implied; /* for each entry, or NULL: see implied.h */
    bool unpack;       /* some entry must be */
    bool afresh;       /* of a tree: what is there is removed first */
};

/* A step whose `when` holds. */
struct step {
    const struct value *recipe;
    const char *name;
    struct phrase identity; /* covers the steps before it too */
};

struct problem {
    const char *what, *fix;
    bool warning;
};

struct folder_mode {
    const char *path;
    mode_t mode;
};

/* A user's link to another folder of the prefix, as /usr/local/man is. */
struct alias {
    const char *link, *folder;
};

/* What unpacking does below the prefix. */
struct placement {
    rows removals;
    VECTOR(struct folder_mode) folders; /* ours and there already, but their mode must be set */
    VECTOR(struct alias) aliases;
    strings conflicts;
    struct room room;
    uint64_t freed;
};

struct install {
    struct session *session;
    struct arena *arena;
    const struct value *recipe;
    const char *prefix;
    struct state state;
    struct value *settings; /* each option's value */
    struct value *chosen;   /* those that a user has set */
    bool settings_changed;  /* or the prefix has moved */
    VECTOR(struct item) items;
    VECTOR(struct step) steps;
    size_t first_step; /* that must run */
    struct placement placement;
    const char *work; /* NULL while none is chosen */
    struct room work_room;
    unsigned jobs;
    struct value *licenses;      /* yet to be accepted */
    const char *upgrades_to_ask; /* of the host's packages, one a line; or NULL */
    VECTOR(struct problem) problems;
    struct keeper keeper;
};

#define AUTO_INSTALL __attribute__((cleanup(install_close)))

/* Reads the prefix's facts, but no rows, and settles options, items and steps. */
MUST_CHECK bool install_open(struct install *install, struct session *session, bool to_change,
                             struct error *err);
void install_close(struct install *install);
/* Whether the last run in the prefix was one of this very bundle. */
bool install_is_same_bundle(const struct install *install);
/* Fails unless this very bundle was installed to its end, in this very place. */
MUST_CHECK bool install_require_finished(const struct install *install, struct error *err);

/* The same for the same bundle, options and prefix. */
struct phrase install_identity(const struct install *install);
bool install_applies(const struct install *install, const struct value *with_when);
bool install_has_steps_left(const struct install *install);
const struct item *install_find_item(const struct install *install, const char *name);
const struct step *install_find_step(const struct install *install, const char *name);
const char *install_item_folder(const struct install *install, const struct item *item);
/* The command that runs the copy of the installer in the prefix. */
const char *install_kept_command(const struct install *install, const char *flag);

bool step_uses(const struct step *step, const char *artifact);
/* Runs that step again, and so all after it. */
void install_redo_from(struct install *install, const char *step);
/* Whether what the step did to unpacked files no longer stands: it is gone, or a finished step up to it runs
 * again. */
bool install_step_is_undone(const struct install *install, const char *step);

#endif
