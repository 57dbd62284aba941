/* What the installer says and asks. A lost terminal is no error: the install goes on without it. */
#ifndef STUB_UI_H
#define STUB_UI_H

#include "core/value.h"

void ui_set_up(bool quiet, bool json);

/* A line of progress on standard output; not with --quiet or --json. */
void ui_say(const char *format, ...) PRINTF_LIKE(1);
/* A line that was asked for, as by --list; not with --json. */
void ui_answer(const char *format, ...) PRINTF_LIKE(1);
void ui_warn(const char *format, ...) PRINTF_LIKE(1);

/* Redraws one line on a terminal, cut to its width; the next output wipes it. False where there is none. */
bool ui_status(const char *line);

/* A map {event: name}, to fill and then to emit; only --json prints it. */
struct value *ui_event(struct arena *arena, const char *name);
void ui_emit(const struct value *event);
void ui_emit_problem(const char *event_name, const char *what, const char *fix);
void ui_warn_with_fix(const char *what, const char *fix); /* as text and as an event */
/* For a message: the first few, each after a line break, and how many more there are. */
const char *ui_some_of(struct arena *arena, const strings *list);

/* Whether a person is there to answer. */
bool ui_can_ask(void);
/* Yes or no. Enter alone gives `otherwise`, and the end of input no. */
bool ui_ask(const char *question, bool otherwise);
/* Shows a long text, a screen at a time. */
void ui_page(const char *text);

#endif
