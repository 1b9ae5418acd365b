#include "base/log.h"

#include "base/escape.h"
#include "base/timestamp.h"

#include <stdarg.h>

const char *const log_level_names[] = {"error", "warning", "info", "debug", NULL};

void log_write(const struct log *log, enum log_level level, const char *format, ...)
{
    if (level > log->level)
        return;
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    char time[TIMESTAMP_SIZE];
    struct buffer line = {0};
    buffer_format(&line, "%s %s: ", timestamp_format(clock_now(log->clock).wall, time),
                  log_level_names[level]);
    escape_line(&line, span_trim(span_of(message)));
    buffer_add_char(&line, '\n');
    fwrite(line.data, 1, line.length, log->stream);
    buffer_free(&line);
}
