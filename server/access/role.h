/* What a token may do. */
#pragma once

#include <stdbool.h>

/* The numbers are stored in the database, so they never change. */
enum role {
    ROLE_ANYONE,
    ROLE_GAME,
    ROLE_PUBLISHER,
    ROLE_ADMIN,
    ROLE_BUILDER,
    ROLE_AREA,
    ROLES,
};

/* A game may already change every object, so it may also do what a builder does. */
static inline bool role_allows(enum role held, enum role needed)
{
    return needed == ROLE_ANYONE || held == needed || held == ROLE_ADMIN ||
           (held == ROLE_GAME && needed == ROLE_BUILDER);
}

static inline const char *role_name(enum role role)
{
    return (const char *const[]){"anyone", "game", "publisher", "admin", "builder", "area"}[role];
}
