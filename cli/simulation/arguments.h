/* The values of options. One that was not given, and so is NULL, leaves the result as it is. */
#pragma once

#include "base/problem.h"

struct problem argument_number(const char *option, const char *text, int64_t least, int64_t most,
                               int64_t *number);
struct problem argument_duration(const char *option, const char *text, int64_t *duration);
