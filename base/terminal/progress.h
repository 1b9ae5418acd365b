/* A progress bar on standard error. It is drawn only on a terminal. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    SIZE_TEXT_SIZE = 24,
};

/* A zeroed one draws nothing. */
struct progress {
    const char *doing;
    int64_t total; /* bytes */
    int64_t done;
    int drawn; /* percent */
};

struct progress progress_start(const char *doing, int64_t total);
void progress_add(struct progress *progress, int64_t bytes);
/* Clears the line. */
void progress_end(struct progress *progress);

/* "812 bytes" or "1.4 MiB". Returns `text`. */
char *size_format(int64_t bytes, char text[SIZE_TEXT_SIZE]);
