#include "cli/shared/option_values.h"

#include "base/clock.h"
#include "base/text/units.h"

#include <inttypes.h>

struct problem option_parse_number(const char *option, const char *text, int64_t min, int64_t max,
                                   int64_t *number)
{
    if (!text || (span_to_integer(span_of(text), number) && *number >= min && *number <= max))
        return NO_PROBLEM;
    return problem_of(PROBLEM_INVALID_FIELD,
                      "%s must be a whole number from %" PRId64 " to %" PRId64 ", not \"%s\"",
                      option, min, max, text);
}

struct problem option_parse_duration(const char *option, const char *text, int64_t *duration)
{
    if (!text || (units_parse_duration(span_of(text), duration) && *duration <= 1000 * DAY))
        return NO_PROBLEM;
    return problem_of(PROBLEM_INVALID_FIELD,
                      "%s must be a time such as 90s, 15m or 14d, up to 1000d, not \"%s\"", option,
                      text);
}
