/* Most rows say no more than their artifact's entry, and a time. While the entries are in memory, only that
 * time is kept of such a row, so that the installer does not hold every path twice. */
#ifndef STUB_INSTALL_IMPLIED_H
#define STUB_INSTALL_IMPLIED_H

#include "stub/install/install.h"

/* The row of an entry that is yet to be unpacked to `path`. */
struct row implied_row(const struct item *item, const struct entry *entry, const char *path);

/* Reads the state's rows. The ledger gets those that are not implied. */
MUST_CHECK bool implied_load(struct install *install, struct error *err);
/* As ledger_find, for the path that an entry names below the prefix. An implied row is put in `scratch`. */
struct row *implied_find(const struct install *install, const struct item *item, const struct entry *entry,
                         const char *path, struct row *scratch);
/* The same for any path; slower. */
struct row *implied_find_path(const struct install *install, const char *path, struct row *scratch);
/* For a row from those two that is to be changed or pointed to: returns its place in the ledger. */
struct row *implied_keep(const struct install *install, const struct row *row);

#endif
