/* Finding and ending what steps started. Linux 2.6.32 has no subreaper, so a process that detached is known
 * by what it inherited. */
#ifndef STUB_HOST_FAMILY_H
#define STUB_HOST_FAMILY_H

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

/* Each step has this variable, set to "RUN:STEP". */
#define FAMILY_VARIABLE "AIRPACK_STEP"

/* Holds no pointers, so that two processes can share it. An empty member matches nothing. */
struct family {
    char run[32];
    char work[PATH_MAX];
    /* Of the step that has not finished: */
    char step[256];
    char log[PATH_MAX];
    pid_t session;
};

void family_set_run(struct family *family, const char *run, const char *work);
void family_set_step(struct family *family, const char *step, const char *log); /* NULL, NULL for none */

/* Ends all that the unfinished step started, and what finished steps left running in the work folder (a
 * build server, but not a service). They get SIGTERM first, so that make removes half-written targets.
 * Returns 0, or a process that would not end. */
pid_t family_end(const struct family *family);
/* Stops the same processes, or lets them go on. */
void family_pause(const struct family *family, bool pause);

#endif
