#include "vivarium/commands.h"

#include "base/installed.h"
#include "base/os/file.h"
#include "vivarium/world/definition.h"

#include <inttypes.h>

struct problem command_find_worker(struct arena *arena, const char **path)
{
    *path = installed_find(arena, "vivarium-worker");
    return *path ? NO_PROBLEM
                 : problem_of(PROBLEM_NOT_FOUND,
                              "vivarium-worker is missing. It belongs beside vivarium");
}

struct problem command_read_code(struct arena *arena, const char *path, struct span *code)
{
    /* UTF-16 with CRLF takes up to four times the room. */
    const struct problem problem = file_read(arena, path, 4 * MAX_CODE_BYTES + 2, code);
    if (problem.code)
        return problem.code == PROBLEM_TOO_LARGE ? definition_too_large(path) : problem;
    *code = definition_normalize(arena, *code);
    return NO_PROBLEM;
}

struct problem command_parse_number(const char *option, const char *text, int64_t low, int64_t high,
                                    int64_t *number)
{
    if (text &&
        (!span_to_integer(span_trim(span_of(text)), number) || *number < low || *number > high))
        return problem_of(PROBLEM_INVALID_FIELD,
                          "%s must be a whole number from %" PRId64 " to %" PRId64, option, low,
                          high);
    return NO_PROBLEM;
}
