#include "client/launcher/display.h"

#include "base/os/system.h"
#include "base/terminal/options.h"

#include <ctype.h>
#include <stdio.h>

static bool has_windows(const struct display *display)
{
    return display && !program_has_terminal();
}

void display_wait(struct display *display, const char *line)
{
    if (has_windows(display) && !display->window)
        display->window = progress_window_open(display->title, line);
}

static void draw_in_window(void *window, const struct progress *progress)
{
    char done[SIZE_TEXT_SIZE];
    char total[SIZE_TEXT_SIZE];
    char line[100];
    snprintf(line, sizeof line, "%s: %s of %s", progress->label, size_format(progress->done, done),
             size_format(progress->total, total));
    progress_window_set(window, line, progress->drawn_percent);
}

struct progress display_progress(struct display *display, const char *label, int64_t total)
{
    if (!has_windows(display))
        return progress_start(label, total);
    display_wait(display, label);
    return progress_start_with(label, total, draw_in_window, display->window);
}

void display_close(struct display *display)
{
    if (!display)
        return;
    progress_window_close(display->window);
    display->window = NULL;
}

int display_problem(struct display *display, const char *heading, struct problem problem)
{
    const int status = options_report(problem);
    display_close(display);
    if (!problem.code || !has_windows(display))
        return status;
    struct arena arena = {0};
    problem.detail[0] = (char)toupper((unsigned char)problem.detail[0]);
    message_box(MESSAGE_ERROR, display->title,
                arena_format(&arena, "%s\n\n%s.", heading, problem.detail));
    arena_free(&arena);
    return status;
}

void display_notice(struct display *display, const char *text)
{
    puts(text);
    fflush(stdout);
    display_close(display);
    if (has_windows(display))
        message_box(MESSAGE_NOTICE, display->title, text);
}

bool display_confirm(struct display *display, const char *question)
{
    return !has_windows(display) || message_box(MESSAGE_QUESTION, display->title, question);
}
