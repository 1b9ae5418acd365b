/* Formats and parses wall times. The machine's time zone has no effect. */
#pragma once

#include "base/text/span.h"

enum {
    TIMESTAMP_SIZE = 32,
};

/* Writes a time such as 2026-01-05T12:00:00Z, and returns `text`. */
char *timestamp_format(int64_t wall, char text[TIMESTAMP_SIZE]);

/* Parses RFC 3339, and also what people type in its place: a date alone (its midnight), a time
 * without seconds or without a zone (UTC), and a space for the T. A space may also stand for an
 * offset's plus sign, because a query string decodes a plus as a space. */
bool timestamp_parse(struct span text, int64_t *wall);
