/* One line for each event, safe against users' text. Any thread may write. */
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

/* In the order of their constants, and ended by NULL. */
extern const char *const log_level_names[];
extern const char *const log_format_names[];

struct log {
    FILE *stream;
    const struct clock *clock;
    /* These two may be changed while others write. */
    _Atomic int64_t level;  /* the least urgent enum log_level that is written */
    _Atomic int64_t format; /* an enum log_format */
};

PRINTF_LIKE(3) void log_write(const struct log *log, enum log_level level, const char *format, ...);
