#include "cli/remote.h"

#include <stdlib.h>

static struct span given_token(void)
{
    const char *given = getenv("MUSTER_TOKEN");
    return span_trim(span_of(given ? given : ""));
}

struct problem remote_open(const char *server, int retries, struct http_client **client)
{
    const struct span given = given_token();
    if (strcspn(given.data, "\r\n") < given.length)
        return problem_of(PROBLEM_UNAUTHORIZED, "MUSTER_TOKEN must be one line");
    struct arena arena = {0};
    const char *token = given.length ? arena_copy(&arena, given.data, given.length) : NULL;
    const struct problem problem =
        http_client_open(&(struct http_client_options){server, token, retries}, client);
    arena_free(&arena);
    return problem;
}

struct problem remote_explain(struct problem problem, const char *wanted)
{
    if (problem.code != PROBLEM_UNAUTHORIZED || given_token().length)
        return problem;
    return problem_of(problem.code, "set MUSTER_TOKEN to %s, from \"muster token create\"", wanted);
}
