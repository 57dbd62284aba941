/* Artifacts below the prefix: which files to write, keep and remove. Nothing is replaced or removed unless
 * the install wrote it and it is still as the install left it. */
#ifndef STUB_INSTALL_PLACEMENT_H
#define STUB_INSTALL_PLACEMENT_H

#include "stub/install/install.h"

/* May move the first step back, and must then be called again. */
void placement_plan(struct install *install);
/* Notes in the state, before anything else changes, which files a step has edited in vain. */
void placement_note_plan(struct install *install);
/* Removes what must go, and records what will be unpacked. */
MUST_CHECK bool placement_apply(struct install *install, struct error *err);
/* The row that placement_apply records for an entry. */
struct row placement_row(const struct install *install, const struct item *item, const struct entry *entry);
/* After unpacking. */
MUST_CHECK bool placement_finish(struct install *install, struct error *err);

/* Where a path really lies, past the aliases, so that removing it needs to follow no link. The caller frees
 * it. */
char *placement_path(const struct install *install, const char *folder, const char *below);
/* The folders that lead to an artifact's own, and that one; and the entry that stands for each. */
strings placement_folders_to(struct arena *arena, const char *into);
extern const struct entry placement_plain_folder;

#endif
