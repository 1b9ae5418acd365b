#include "cli/shared/remote.h"

#include <stdlib.h>

static struct span token_from_environment(void)
{
    const char *value = getenv("MUSTER_TOKEN");
    return span_trim(span_of(value ? value : ""));
}

const char *remote_token(struct arena *arena)
{
    const struct span value = token_from_environment();
    return value.length ? arena_copy(arena, value.data, value.length) : NULL;
}

struct problem remote_open(const char *server, int retries, struct http_client **client)
{
    const struct span value = token_from_environment();
    if (strcspn(value.data, "\r\n") < value.length)
        return problem_of(PROBLEM_UNAUTHORIZED, "MUSTER_TOKEN must be one line");
    struct arena arena = {0};
    const struct problem problem = http_client_open(
        &(struct http_client_options){server, remote_token(&arena), retries}, client);
    arena_free(&arena);
    return problem;
}

struct problem remote_explain(struct problem problem, const char *token_kind)
{
    if (problem.code != PROBLEM_UNAUTHORIZED || token_from_environment().length)
        return problem;
    return problem_of(problem.code, "set MUSTER_TOKEN to %s, from \"muster token create\"",
                      token_kind);
}
