#include "stub/host/signals.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "core/os/folder.h"

static const char *last_words, *scratch;
static volatile sig_atomic_t suspension_due;

void signals_set_scratch(const char *folder)
{
    scratch = folder;
}

static _Noreturn void end_by(int number)
{
    signal(number, SIG_DFL);
    raise(number);
    signals_hold(false);
    _exit(128 + number);
}

void signals_die(int number)
{
    AUTO_ERROR struct error err = {0};
    if (scratch && !folder_remove_tree(scratch, &err))
        error_report(&err, "warning");
    end_by(number);
}

static void on_interruption(int number)
{
    ssize_t written = write(STDERR_FILENO, last_words, strlen(last_words));
    (void)written;
    end_by(number);
}

void signals_outlast_terminal(void)
{
    signal(SIGHUP, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

void signals_guard(const char *farewell)
{
    last_words = farewell;
    struct sigaction action = {.sa_handler = on_interruption};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

static sigset_t awaited(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGTERM);
    sigaddset(&set, SIGCHLD);
    return set;
}

bool signals_hold(bool hold)
{
    sigset_t set = awaited(), before;
    sigprocmask(hold ? SIG_BLOCK : SIG_UNBLOCK, &set, &before);
    return sigismember(&before, SIGINT) == 1;
}

int signals_wait(double seconds)
{
    sigset_t set = awaited();
    struct timespec limit = {.tv_sec = (time_t)seconds};
    limit.tv_nsec = (long)((seconds - (double)limit.tv_sec) * 1e9);
    int number = sigtimedwait(&set, NULL, &limit);
    return number == SIGINT || number == SIGTERM ? number : 0;
}

static void on_suspension(int number)
{
    (void)number;
    suspension_due = 1;
}

void signals_defer_suspension(bool defer)
{
    sigaction(SIGTSTP,
              &(struct sigaction){.sa_handler = defer ? on_suspension : SIG_DFL, .sa_flags = SA_RESTART},
              NULL);
    if (!defer && suspension_due) {
        suspension_due = 0;
        raise(SIGTSTP);
    }
}

bool signals_suspension_is_due(void)
{
    return suspension_due;
}

void signals_suspend(void)
{
    signals_defer_suspension(false);
    signals_defer_suspension(true);
}
