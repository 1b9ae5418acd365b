#include "base/problem.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

static const struct problem_kind kinds[PROBLEM_CODES] = {
    [PROBLEM_NONE] = {"none", 200, "OK"},
    [PROBLEM_MALFORMED] = {"malformed", 400, "Bad Request"},
    [PROBLEM_INVALID_FIELD] = {"invalid_field", 400, "Bad Request"},
    [PROBLEM_UNAUTHORIZED] = {"unauthorized", 401, "Unauthorized"},
    [PROBLEM_FORBIDDEN] = {"forbidden", 403, "Forbidden"},
    [PROBLEM_DENIED] = {"denied", 403, "Forbidden"},
    [PROBLEM_VERSION_DISABLED] = {"version_disabled", 403, "Forbidden"},
    [PROBLEM_NOT_FOUND] = {"not_found", 404, "Not Found"},
    [PROBLEM_METHOD_NOT_ALLOWED] = {"method_not_allowed", 405, "Method Not Allowed"},
    [PROBLEM_STALE_TICK] = {"stale_tick", 409, "Conflict"},
    [PROBLEM_NAME_TAKEN] = {"name_taken", 409, "Conflict"},
    [PROBLEM_ALREADY_EXISTS] = {"already_exists", 409, "Conflict"},
    [PROBLEM_TOO_LARGE] = {"too_large", 413, "Content Too Large"},
    [PROBLEM_UNSUPPORTED_TYPE] = {"unsupported_type", 415, "Unsupported Media Type"},
    [PROBLEM_RULE_FAILED] = {"rule_failed", 422, "Unprocessable Content"},
    [PROBLEM_RATE_LIMITED] = {"rate_limited", 429, "Too Many Requests"},
    [PROBLEM_TOO_SOON] = {"too_soon", 429, "Too Many Requests"},
    [PROBLEM_TOO_MANY_PEERS] = {"too_many_peers", 429, "Too Many Requests"},
    [PROBLEM_UNAVAILABLE] = {"unavailable", 503, "Service Unavailable"},
    [PROBLEM_INTERNAL] = {"internal", 500, "Internal Server Error"},
    [PROBLEM_PRECONDITION_FAILED] = {"precondition_failed", 412, "Precondition Failed"},
    [PROBLEM_RANGE_NOT_SATISFIABLE] = {"range_not_satisfiable", 416, "Range Not Satisfiable"},
    [PROBLEM_OUTCOME_UNKNOWN] = {"outcome_unknown", 504, "Gateway Timeout"},
    [PROBLEM_STALE_REVISION] = {"stale_revision", 409, "Conflict"},
};

#define FORMAT_DETAIL(problem, format) \
    do { \
        va_list arguments; \
        va_start(arguments, format); \
        vsnprintf((problem).detail, sizeof(problem).detail, format, arguments); \
        va_end(arguments); \
    } while (0)

struct problem problem_of(enum problem_code code, const char *format, ...)
{
    struct problem problem = {.code = code};
    FORMAT_DETAIL(problem, format);
    return problem;
}

struct problem problem_in(const char *field, enum problem_code code, const char *format, ...)
{
    struct problem problem = {.code = code};
    snprintf(problem.field, sizeof problem.field, "%s", field);
    FORMAT_DETAIL(problem, format);
    return problem;
}

struct problem problem_for(int64_t wait, enum problem_code code, const char *format, ...)
{
    const int64_t seconds = MAX((wait + 999) / 1000, 1);
    struct problem problem = {.code = code, .retry_after = (int32_t)MIN(seconds, INT32_MAX)};
    FORMAT_DETAIL(problem, format);
    return problem;
}

struct problem problem_at_limit(const char *setting, struct problem problem)
{
    problem.limit = setting;
    return problem;
}

const struct problem_kind *problem_kind(enum problem_code code)
{
    assert(code < PROBLEM_CODES);
    return &kinds[code];
}
