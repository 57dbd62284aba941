/* What a power cut does to files that were unpacked, but had not reached the disk. */
#ifndef STUB_STATE_CRASH_H
#define STUB_STATE_CRASH_H

#include "stub/state/state.h"

/* A file that differs from the bundle's. */
struct differing_file {
    struct beneath *root;
    const char *path;
    const struct stat *status;
    int64_t mtime;    /* that the bundle gave it */
    uint64_t since;   /* it was unpacked before this */
    uint64_t stepped; /* steps may have edited it until this */
};

/* Whether it is a write that the disk lost before a reboot, and not someone's edit. */
bool crash_lost_write(const struct state *state, struct differing_file file);

#endif
