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

/* In the order of the levels, and ended by NULL. */
extern const char *const log_level_names[];

struct log {
    FILE *stream;
    const struct clock *clock;
    enum log_level level; /* the least urgent that is written */
};

PRINTF_LIKE(3) void log_write(const struct log *log, enum log_level level, const char *format, ...);
