/* How an install bears signals. */
#ifndef STUB_HOST_SIGNALS_H
#define STUB_HOST_SIGNALS_H

#include <stdbool.h>

/* From here on a lost terminal or reader ends nothing. */
void signals_outlast_terminal(void);
/* From here on Ctrl-C or SIGTERM prints `farewell` first. */
void signals_guard(const char *farewell);

/* While they are held, an interruption waits for signals_wait. Returns whether they were held before. */
bool signals_hold(bool hold);
/* Returns when a child ends or the time is up (0), or with the signal that interrupts the run. */
int signals_wait(double seconds);
/* While it is deferred, Ctrl-Z only cuts signals_wait short, and is left to these two. */
void signals_defer_suspension(bool defer);
bool signals_suspension_is_due(void);
void signals_suspend(void); /* returns after fg or bg */
/* A temporary folder for signals_die to remove, or NULL. Signals must be held while there is one. */
void signals_set_scratch(const char *folder);
/* Ends the process by that signal, so that a calling shell stops too. */
_Noreturn void signals_die(int number);

#endif
