/* How the launcher speaks to a player who started it with a click. On a terminal it prints, and
 * otherwise it also uses the windows of base/os/desktop.h.
 *
 * Each function accepts NULL for a launcher that runs as a command, and then only prints. */
#pragma once

#include "base/os/desktop.h"
#include "base/terminal/progress.h"

/* Set `title` and zero the rest. */
struct display {
    const char *title; /* the game's; it is not copied */
    struct progress_window *window;
};

/* Opens the progress window with a line such as "Connecting", unless it is open. */
void display_wait(struct display *display, const char *line);

/* Like progress_start(), but the bar may be in the progress window. */
struct progress display_progress(struct display *display, const char *label, int64_t total);

/* Closes the progress window. Call this before the game starts. */
void display_close(struct display *display);

/* Like options_report(). A message box shows the problem after `heading`. */
int display_problem(struct display *display, const char *heading, struct problem problem);

/* Prints a line. */
void display_notice(struct display *display, const char *text);

/* Returns whether the player agrees. Where there is no window to ask in, the answer is yes. */
bool display_confirm(struct display *display, const char *question);
