/* Wall times as text. The machine's time zone plays no part. */
#pragma once

#include "base/text/span.h"

enum {
    TIMESTAMP_SIZE = 32,
};

/* 2026-01-05T12:00:00Z. Returns `text`. */
char *timestamp_format(int64_t wall, char text[TIMESTAMP_SIZE]);

/* RFC 3339, and what people type for it: a plain date (its midnight), no seconds, no zone (UTC),
 * and a space for the T or for an offset's plus, which a query turns into one. */
bool timestamp_parse(struct span text, int64_t *wall);
