/* What the indexes offer the target, fetched as the resolver asks for it. */
#ifndef BUNDLER_SOURCE_PIP_CATALOG_H
#define BUNDLER_SOURCE_PIP_CATALOG_H

#include "bundler/fetch/fetch.h"
#include "bundler/source/pip/metadata.h"
#include "bundler/source/pip/page.h"
#include "bundler/source/pip/target.h"

/* One version of a project, by the file that suits the target best. */
struct pip_release {
    struct pip_project *project;
    struct pip_link link;
    struct pip_file_name file;
    size_t rank;
    bool last_resort; /* a source archive, where wheels are preferred */
    bool preferred;   /* the old lock or an earlier solution has it */
    struct pin pin, metadata_pin;

    bool is_read; /* the rest is set */
    struct pip_metadata metadata;
    pip_requirements needs;
    const char *problem; /* why it cannot be used after all; or NULL */
};

typedef VECTOR(struct pip_release *) pip_releases;

struct pip_project {
    const char *name;
    size_t number;   /* its place in the catalog */
    const char *url; /* of its one file, where a requirement gives that */

    bool is_listed;        /* the rest is set */
    pip_releases releases; /* the best first */
    VECTOR(struct pip_refusal {
        const struct pip_version *version;
        const char *reason;
    }) refusals;
    const char *failure; /* why its page could not be had */
};

typedef VECTOR(struct pip_project *) pip_projects;

struct pip_catalog {
    struct arena *arena;
    struct fetcher fetcher;
    const struct value *settings;
    struct pip_target target;
    struct pin model;     /* with `artifact` and `allow_http` */
    struct value *locked; /* a set: the names of the old lock's files */

    strings indexes;
    pip_links loose_links;
    struct value *loose_by_name; /* for each project that they may be of, a list of places in those */
    pip_projects projects;
    struct value *numbers; /* of the projects, by name */
};

/* Needs the first group of members. */
MUST_CHECK bool pip_catalog_open(struct pip_catalog *catalog, struct error *err);
struct pip_project *pip_catalog_project(struct pip_catalog *catalog, const char *name);

/* Both fetch for all in one batch, but only the first is needed: the others are a guess at what comes next.
 */
MUST_CHECK bool pip_catalog_list(struct pip_catalog *catalog, const pip_projects *projects,
                                 struct error *err);
MUST_CHECK bool pip_catalog_read(struct pip_catalog *catalog, const pip_releases *releases,
                                 struct error *err);

#endif
