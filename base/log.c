#include "base/log.h"

#include "base/text/escape.h"
#include "base/text/timestamp.h"

#include <stdarg.h>

const char *const log_level_names[] = {"error", "warning", "info", "debug", NULL};
const char *const log_format_names[] = {"text", "json", NULL};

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
    const bool json = log->format == LOG_JSON;
    buffer_format(&line, json ? "{\"time\":\"%s\",\"level\":\"%s\",\"message\":\"" : "%s %s: ",
                  timestamp_format(clock_now(log->clock).wall, time), log_level_names[level]);
    (json ? escape_json : escape_line)(&line, span_trim(span_of(message)));
    buffer_add_text(&line, json ? "\"}\n" : "\n");
    fwrite(line.data, 1, line.length, log->stream);
    buffer_free(&line);
}
