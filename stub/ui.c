#include "stub/ui.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "core/progress.h"

enum {
    ITEMS_SHOWN = 20
};

static struct {
    bool quiet, json, status_drawn;
} ui;

void ui_set_up(bool quiet, bool json)
{
    ui.quiet = quiet;
    ui.json = json;
    if (quiet || json)
        progress_silence();
}

static void wipe_status(void)
{
    if (ui.status_drawn)
        fputs("\r\033[K", stdout);
    ui.status_drawn = false;
    fflush(stdout);
}

__attribute__((format(printf, 3, 0))) static void print_line(FILE *stream, const char *lead,
                                                             const char *format, va_list arguments)
{
    AUTO_TEXT struct text line = {0}, safe = {0};
    text_addv(&line, format, arguments);
    text_add_printable(&safe, text_string(&line));
    wipe_status();
    fprintf(stream, "%s%s\n", lead, text_string(&safe));
    fflush(stream);
}

void ui_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!ui.quiet && !ui.json)
        print_line(stdout, "", format, arguments);
    va_end(arguments);
}

void ui_answer(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!ui.json)
        print_line(stdout, "", format, arguments);
    va_end(arguments);
}

void ui_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(stderr, "Warning: ", format, arguments);
    va_end(arguments);
}

static struct winsize screen_size(void)
{
    struct winsize size;
    bool known = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 && size.ws_row > 2;
    return known ? size : (struct winsize){.ws_row = 24, .ws_col = 80};
}

static bool in_foreground(int fd)
{
    return tcgetpgrp(fd) == getpgrp();
}

bool ui_status(const char *line)
{
    if (ui.quiet || ui.json || !in_foreground(STDOUT_FILENO) || text_equal(getenv("TERM"), "dumb"))
        return false;
    /* No character is wider in columns than in bytes. */
    size_t length = MIN_OF(strlen(line), screen_size().ws_col - 1U);
    while (length && (line[length] & 0xc0) == 0x80)
        length--;
    printf("\r%.*s\033[K", (int)length, line);
    fflush(stdout);
    ui.status_drawn = true;
    return true;
}

struct value *ui_event(struct arena *arena, const char *name)
{
    struct value *event = value_new_map(arena);
    value_set_text(arena, event, "event", name);
    return event;
}

void ui_emit(const struct value *event)
{
    wipe_status();
    if (!ui.json)
        return;
    AUTO_TEXT struct text line = {0};
    value_to_json(event, false, &line);
    puts(line.data);
    fflush(stdout);
}

void ui_emit_problem(const char *event_name, const char *what, const char *fix)
{
    AUTO_ARENA struct arena arena = {0};
    struct value *event = ui_event(&arena, event_name);
    value_set_text(&arena, event, "what", what);
    value_set_text(&arena, event, "fix", fix);
    ui_emit(event);
}

void ui_warn_with_fix(const char *what, const char *fix)
{
    AUTO_ARENA struct arena arena = {0};
    strings lines = strings_split(&arena, arena_format(&arena, "%s\n%s", what, fix), "\n");
    ui_emit_problem("warning", what, fix);
    ui_warn("%s", strings_join(&arena, &lines, "\n         "));
}

const char *ui_some_of(struct arena *arena, const strings *list)
{
    strings shown = *list;
    shown.count = MIN_OF(list->count, ITEMS_SHOWN);
    const char *lines = arena_format(arena, "\n  %s", strings_join(arena, &shown, "\n  "));
    return shown.count == list->count
               ? lines
               : arena_format(arena, "%s\n  and %zu more", lines, list->count - shown.count);
}

bool ui_can_ask(void)
{
    return !ui.json && in_foreground(STDIN_FILENO) && isatty(STDOUT_FILENO);
}

/* NULL at the end of input. */
static const char *prompt(struct arena *arena, const char *text)
{
    char line[256];
    fputs(text, stdout);
    fflush(stdout);
    if (!fgets(line, sizeof line, stdin)) {
        putchar('\n');
        return NULL;
    }
    strings words = strings_split(arena, line, " \t\r\n");
    return strings_join(arena, &words, " ");
}

bool ui_ask(const char *question, bool otherwise)
{
    AUTO_ARENA struct arena arena = {0};
    for (;;) {
        const char *answer =
            prompt(&arena, arena_format(&arena, "%s [%s] ", question, otherwise ? "Y/n" : "y/N"));
        if (!answer || !strcasecmp(answer, "n") || !strcasecmp(answer, "no"))
            return false;
        if (!strcasecmp(answer, "y") || !strcasecmp(answer, "yes"))
            return true;
        if (!*answer)
            return otherwise;
    }
}

void ui_page(const char *text)
{
    AUTO_ARENA struct arena arena = {0};
    struct winsize screen = screen_size();
    size_t shown = 0;
    while (*text) {
        size_t length = strcspn(text, "\n");
        shown += 1 + length / screen.ws_col;
        if (shown > screen.ws_row - 2U && ui_can_ask()) {
            const char *answer = prompt(&arena, "-- Enter for more, q to skip to the end -- ");
            if (!answer || *answer == 'q')
                return;
            shown = 1 + length / screen.ws_col;
        }
        ui_answer("%.*s", (int)(length - (length && text[length - 1] == '\r')), text);
        text += length + (text[length] == '\n');
    }
}
