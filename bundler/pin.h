/* One file that an artifact is made from: a line of the lock. */
#ifndef BUNDLER_PIN_H
#define BUNDLER_PIN_H

#include "core/value.h"

struct pin {
    const char *artifact; /* for messages */
    const char *name;     /* its path in the artifact */
    strings urls;         /* mirrors, in order; may hold credentials, so show only url_public of them */
    bool allow_http;      /* may be pinned at first download over plain http or ftp */
    bool is_page;         /* an index page: a web page is what is wanted */
    const char *accept;   /* NULL, or a whole Accept header */

    bool pinned; /* sha256 is known */
    struct digest sha256;
    const char *md5, *sha1, *sha512; /* upstream's, in lower-case hex; or NULL */
    uint64_t size;                   /* 0 where not yet known */

    struct value *facts;  /* NULL, or a map that goes into the lock and the bundle: purl, license, ... */
    const char *path;     /* on this host, once fetched */
    const char *moved_to; /* of a page: where redirects led, and so where its links start from; or NULL */
    bool absent;          /* after a failed fetch: the last server that was asked has no such file */
};

typedef VECTOR(struct pin) pins;
typedef VECTOR(struct pin *) pin_selection;

#endif
