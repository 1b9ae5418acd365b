/* A database's URL, which may hold a password. No message quotes it. */
#include "db/postgres/postgres.h"

#include <libpq-fe.h>
#include <string.h>

#define EXAMPLE "postgresql://USER:PASSWORD@HOST:PORT/NAME"

bool postgres_is_url(const char *location)
{
    return strncmp(location, "postgresql://", strlen("postgresql://")) == 0 ||
           strncmp(location, "postgres://", strlen("postgres://")) == 0;
}

/* libpq would take the rest of such a password for a host or a name, and quote that in errors. */
static bool has_unescaped_password(const char *url)
{
    const char *start = strstr(url, "://") + strlen("://");
    const char *rest = start + strcspn(start, "@/");
    const char *path = strchr(rest, '/');
    const char *query = strchr(path ? path : rest, '?');
    const char *parameters = query ? strchr(query, '=') : NULL;
    const char *at = *rest ? strchr(rest + 1, '@') : NULL;
    return at && (!parameters || at < parameters);
}

struct problem postgres_check_url(const char *url)
{
    if (!postgres_is_url(url))
        return problem_of(PROBLEM_INVALID_FIELD, "the database must be a URL like " EXAMPLE);
    if (has_unescaped_password(url))
        return problem_of(PROBLEM_INVALID_FIELD,
                          "the database's URL has an @ or a / in its user or password: "
                          "write those as %%40 and %%2F");
    PQconninfoOption *options = PQconninfoParse(url, NULL);
    const bool is_valid = options != NULL;
    PQconninfoFree(options);
    if (is_valid)
        return NO_PROBLEM;
    return problem_of(PROBLEM_INVALID_FIELD,
                      "the database's URL cannot be read. It must be like " EXAMPLE
                      ", with %%25 for a %%, and with only libpq's parameters after a ?");
}

static const char *value_of(const PQconninfoOption *options, const char *keyword,
                            const char *otherwise)
{
    for (; options && options->keyword; options++)
        if (strcmp(options->keyword, keyword) == 0 && options->val)
            return options->val;
    return otherwise;
}

const char *postgres_describe_url(struct arena *arena, const char *url)
{
    PQconninfoOption *options = has_unescaped_password(url) ? NULL : PQconninfoParse(url, NULL);
    const char *text = arena_format(arena, "the PostgreSQL database %s on %s",
                                    value_of(options, "dbname", "of this user"),
                                    value_of(options, "host", "this machine"));
    PQconninfoFree(options);
    return text;
}
