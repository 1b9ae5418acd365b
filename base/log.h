/* The log. Each event is one line of text or JSON. Control characters are escaped, so a user's text
 * cannot forge a line. Any thread may write: each line goes out in one fwrite(). */
#pragma once

#include "base/clock.h"
#include "base/memory.h"

#include <stdio.h>

enum log_level {
    LOG_ERROR,
    LOG_WARNING,
    LOG_INFO,
    LOG_DEBUG,
};

enum log_format {
    LOG_TEXT,
    LOG_JSON, /* an object with time, level and message */
};

/* The names of the levels and of the formats, indexed by their constants and ended by NULL. */
extern const char *const log_level_names[];
extern const char *const log_format_names[];

struct log {
    FILE *stream;
    const struct clock *clock;
    /* The level and the format may be changed while other threads write. */
    _Atomic int64_t level;  /* the least urgent enum log_level that is written */
    _Atomic int64_t format; /* an enum log_format */
};

/* Writes one line if the log's level allows it. The message is cut at 1,023 bytes. */
PRINTF_LIKE(3) void log_write(const struct log *log, enum log_level level, const char *format, ...);
