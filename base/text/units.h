/* Durations and sizes as people write them in settings and on command lines. */
#pragma once

#include "base/text/span.h"

/* Parses 90s, 15m, 48h, 14d, 1.5h, 1h30m or "15 minutes" into milliseconds. Only 0 needs no
 * unit. */
bool units_parse_duration(struct span text, int64_t *duration);

/* Parses 512, 64K, 1M, 1.5GB or "4 GiB" into bytes. K is 1,024. */
bool units_parse_size(struct span text, int64_t *bytes);
