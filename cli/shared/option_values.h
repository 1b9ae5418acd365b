/* Parses the values of command-line options. `option` names the option in an error message. If
 * `text` is NULL, because the option was not given, the result keeps its default. */
#pragma once

#include "base/problem.h"

struct problem option_parse_number(const char *option, const char *text, int64_t min, int64_t max,
                                   int64_t *number);

/* The duration is in milliseconds, and at most 1000 days. */
struct problem option_parse_duration(const char *option, const char *text, int64_t *duration);
