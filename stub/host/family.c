#include "stub/host/family.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/os/file.h"
#include "core/os/folder.h"
#include "core/os/system.h"
#include "core/path.h"
#include "stub/host/process.h"

enum {
    GRACE_SECONDS = 5,
    GIVE_UP_SECONDS = 20
};

struct process {
    pid_t pid, parent, session;
    bool member;
};

typedef VECTOR(struct process) processes;
typedef VECTOR(pid_t) pids;

/* /proc shows paths with their links resolved. */
static void set_path(char to[PATH_MAX], const char *path)
{
    if (!path || !realpath(path, to))
        to[0] = '\0';
}

void family_set_run(struct family *family, const char *run, const char *work)
{
    snprintf(family->run, sizeof family->run, "%s", run ? run : "");
    set_path(family->work, work);
}

void family_set_step(struct family *family, const char *step, const char *log)
{
    family->session = 0;
    snprintf(family->step, sizeof family->step, "%s", step ? step : "");
    set_path(family->log, log);
}

static bool read_proc(pid_t pid, const char *name, struct text *content)
{
    AUTO_ERROR struct error ignored = {0};
    AUTO_FREE char *path = text_format("/proc/%d/%s", (int)pid, name);
    return file_read_all(path, 4 << 20, content, &ignored) && content->size;
}

static bool link_is_within(pid_t pid, const char *name, const char *folder)
{
    char target[PATH_MAX] = {0};
    AUTO_FREE char *path = text_format("/proc/%d/%s", (int)pid, name);
    return *folder && readlink(path, target, sizeof target - 1) > 0 && path_is_within(target, folder);
}

static bool is_member(const struct family *family, const struct process *process)
{
    if (family->session && process->session == family->session)
        return true;
    if (link_is_within(process->pid, "fd/1", family->log))
        return true;
    AUTO_TEXT struct text variables = {0};
    if (!*family->run || !read_proc(process->pid, "environ", &variables))
        return false;
    AUTO_FREE char *mark = text_format(FAMILY_VARIABLE "=%s:", family->run);
    for (const char *at = variables.data; at < variables.data + variables.size; at += strlen(at) + 1) {
        if (text_starts_with(at, mark))
            return text_equal(at + strlen(mark), family->step) ||
                   link_is_within(process->pid, "cwd", family->work);
    }
    return false;
}

/* False for a process that has ended. */
static bool read_process(const char *name, struct process *process)
{
    uint64_t pid;
    AUTO_TEXT struct text line = {0};
    if (!text_to_number(name, &pid) || (pid_t)pid == getpid() || !read_proc((pid_t)pid, "stat", &line))
        return false;
    char *at = strrchr(line.data, ')'); /* "PID (NAME) STATE PARENT GROUP SESSION" */
    if (!at || strlen(at) < 4 || at[2] == 'Z')
        return false;
    *process = (struct process){.pid = (pid_t)pid, .parent = (pid_t)strtol(at + 3, &at, 10)};
    (void)strtol(at, &at, 10);
    process->session = (pid_t)strtol(at, NULL, 10);
    return true;
}

static bool is_listed(const pids *list, pid_t pid)
{
    FOR_EACH (listed, list) {
        if (*listed == pid)
            return true;
    }
    return false;
}

/* Adds to `known`, which outlasts a round because an orphan no longer shows whose child it was. Returns those
 * that are alive. */
static pids find_members(struct arena *arena, const struct family *family, pids *known)
{
    AUTO_ARENA struct arena scratch = {0};
    pids alive = {0};
    AUTO_ERROR struct error ignored = {0};
    strings names = {0};
    processes all = {0};
    if (!folder_list(&scratch, "/proc", &names, &ignored))
        return alive;
    FOR_EACH (name, &names) {
        struct process process;
        if (!read_process(*name, &process))
            continue;
        process.member = is_listed(known, process.pid) || is_member(family, &process);
        vector_push(&scratch, &all, process);
    }

    for (size_t before = SIZE_MAX; before != known->count;) {
        before = known->count;
        FOR_EACH (process, &all) {
            process->member = process->member || is_listed(known, process->parent);
            if (process->member && !is_listed(known, process->pid))
                vector_push(arena, known, process->pid);
        }
    }
    FOR_EACH (process, &all) {
        if (process->member)
            vector_push(arena, &alive, process->pid);
    }
    return alive;
}

void family_pause(const struct family *family, bool pause)
{
    AUTO_ARENA struct arena arena = {0};
    pids known = {0};
    /* Again, for what they started meanwhile. One that we may not stop could keep that up for ever. */
    size_t done = 0;
    for (int round = 0; round < 10 && find_members(&arena, family, &known).count && done < known.count;
         round++) {
        for (; done < known.count; done++)
            kill(known.items[done], pause ? SIGSTOP : SIGCONT);
    }
}

pid_t family_end(const struct family *family)
{
    AUTO_ARENA struct arena arena = {0};
    pids known = {0};
    for (double start = system_seconds();; process_sleep(0.01)) {
        double waited = system_seconds() - start;
        size_t warned = known.count;
        pids alive = find_members(&arena, family, &known);
        for (size_t i = warned; i < known.count; i++) {
            kill(known.items[i], SIGTERM);
            kill(known.items[i], SIGCONT);
        }
        pid_t left = 0;
        FOR_EACH (pid, &alive) {
            if (kill(*pid, waited < GRACE_SECONDS ? 0 : SIGKILL) == 0)
                left = *pid;
        }
        if ((!left && known.count == warned) || waited > GIVE_UP_SECONDS)
            return left;
    }
}
