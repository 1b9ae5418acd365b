/* The values of options. One that was not given, and so is NULL, leaves the result as it is. */
#pragma once

#include "base/problem.h"

struct problem argument_number(const char *option, const char *text, int64_t min, int64_t max,
                               int64_t *number);
struct problem argument_duration(const char *option, const char *text, int64_t *duration);
