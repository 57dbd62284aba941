/* The parts of the deb kind. */
#ifndef BUNDLER_SOURCE_PACKAGES_DEB_H
#define BUNDLER_SOURCE_PACKAGES_DEB_H

#include "bundler/source/packages/packages.h"

/* With `signed_index`, a repository's Release, signature and lists of packages travel below here. */
#define DEB_INDEX_FOLDER "index/"

/* Reads one item of `repos`: a list of "URL SUITE COMPONENT..." that differ in the URL. */
MUST_CHECK bool deb_load_repository(const struct resolver *resolver, const struct value *lines,
                                    struct error *err);
/* The first line of a field in a control file, or NULL. */
const char *deb_field(struct arena *arena, const char *control, const char *name);
/* Adds the packages that they describe, and empties the text. Call repo_internalize after the last. */
void deb_add_paragraphs(Repo *repo, struct text *paragraphs);
/* A repository_reader for a Packages file. */
int deb_read_list(Repo *repo, FILE *list, int flags);

/* Checks that the file is a package, and gives it the licence that its copyright file names first. */
MUST_CHECK bool deb_examine(const struct resolver *resolver, struct pin *pin, struct error *err);
/* Writes the metadata from the packages' own control files. */
MUST_CHECK bool deb_arrange(const struct build *build, struct source *source, struct error *err);

#endif
