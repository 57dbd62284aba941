/* What a script or a variable's value spells out. No shell is asked, so a computed path is not found. */
#ifndef BUNDLER_MANIFEST_MENTIONS_H
#define BUNDLER_MANIFEST_MENTIONS_H

#include "core/memory.h"

/* Adds a path for each $VARIABLE or ${VARIABLE}: "a/b" for "$VARIABLE"/a/b, and "" where none follows. */
void mentions_below(struct arena *arena, const char *text, const char *variable, strings *paths);
/* Adds the name of each variable that starts with `start`, and that the text reads as $NAME or ${NAME}
 * but has nowhere else, as it would to set it. */
void mentions_of_unset(struct arena *arena, const char *text, const char *start, strings *names);
/* Adds the relative paths that may start with an artifact's name, for a script that starts in $ARTIFACTS
 * (NAME/file, cd NAME) or `within` an artifact (../NAME). */
void mentions_of_neighbours(struct arena *arena, const char *script, bool within, strings *paths);

#endif
