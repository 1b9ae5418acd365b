/* The player's desktop: windows, the menu of programs, and the place where programs are installed.
 * On Linux the windows are zenity's, and nothing shows if that or a screen is missing. All text is
 * UTF-8, and is shown as it is. Only the main thread may call these, and not while it has a process
 * tree (see process.h). */
#pragma once

#include "base/arena.h"
#include "base/problem.h"

#include <stdbool.h>

struct progress_window;

/* Opens a window with a line of text, a bar and a Cancel button. Cancel ends this process at once,
 * so the work must be safe to kill. The lines of a progress window must be plain ASCII words,
 * without & < > or a backslash. */
struct progress_window *progress_window_open(const char *title, const char *line);
void progress_window_set(struct progress_window *window, const char *line, int percent);
/* Closes and frees the window, which may be NULL. */
void progress_window_close(struct progress_window *window);

enum message_kind {
    MESSAGE_NOTICE,
    MESSAGE_ERROR,
    MESSAGE_QUESTION, /* with Yes and No */
};

/* Shows a message box and waits until it is closed. Returns false only if a question was declined.
 * On Windows, a program whose errors are redirected has been started by a script, and shows none.
 */
bool message_box(enum message_kind kind, const char *title, const char *text);

/* Returns the folder below which this user's games are installed, in the arena, or NULL if the user
 * has no home. It may not exist yet. */
const char *desktop_programs_folder(struct arena *arena);

/* A program in the user's menu, and on Windows in the list of installed apps too. */
struct menu_entry {
    const char *id;      /* letters, digits and hyphens that identify the entry */
    const char *title;   /* one line */
    const char *version; /* only Windows shows this and the publisher */
    const char *publisher;
    const char *file_name; /* the title as a valid file's name */
    const char *program;   /* an absolute path; it is started with no arguments */
    const char *uninstall; /* the program's arguments that uninstall it */
    const char *folder;    /* the install's */
    const char *icon;      /* a picture on Linux and a program on Windows, or NULL */
};

/* Adds the entry, or replaces the one with the same id. */
struct problem menu_entry_add(const struct menu_entry *entry);
bool menu_entry_exists(const char *id);
/* A missing entry is not an error. */
struct problem menu_entry_remove(const char *id);
