/* A progress bar on standard error. It is drawn only on a terminal. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    SIZE_TEXT_SIZE = 24,
};

struct progress;
typedef void progress_painter(void *context, const struct progress *progress);

/* A zeroed bar draws nothing. Only one thread at a time may use a bar. */
struct progress {
    const char *label;
    int64_t total; /* bytes */
    int64_t done;
    int drawn_percent;
    progress_painter *paint; /* NULL for the terminal */
    void *context;
    int64_t drawn; /* `done` when it was last drawn */
};

/* Draws an empty bar for `total` bytes. `label` is not copied. */
struct progress progress_start(const char *label, int64_t total);
/* Starts a bar that is drawn elsewhere: `paint` is called for each percent, and for a large total
 * more often. */
struct progress progress_start_with(const char *label, int64_t total, progress_painter *paint,
                                    void *context);
/* `bytes` may be negative, but the drawn bar never goes back. */
void progress_add(struct progress *progress, int64_t bytes);
/* Clears the line. */
void progress_end(struct progress *progress);

/* Writes a size such as "812 bytes" or "1.4 MiB", and returns `text`. */
char *size_format(int64_t bytes, char text[SIZE_TEXT_SIZE]);
