/* Finding the files that lie beside a head file. */
#ifndef CORE_FORMAT_PARTS_H
#define CORE_FORMAT_PARTS_H

#include "core/format/bundle.h"

#define LIST_SUFFIX ".sha256"
#define SIGNATURE_SUFFIX ".sha256.sig"

/* `head` for part 0, else `head`.001 and so on. */
const char *parts_path(struct arena *arena, const char *head, size_t part);
/* Adds the files that are named as parts of `head` past number `last`, and start with a part's header. */
void parts_list_after(struct arena *arena, const char *head, size_t last, strings *paths);

/* Finds `head` + `suffix`: also beside the file that `head` links to, and with the case and punctuation that
 * a FAT or ISO 9660 disk has made of it. Where there is none, gives the plain name. */
const char *parts_find_beside(struct arena *arena, const char *head, const char *suffix);

/* Adds the parts of the layout to `files`, each with its state. */
void parts_open(struct bundle *bundle);

#endif
