/* Logging in and out, as jobs that server/live/ submits. They keep a character's `online` true to
 * the facts. A character has one login in a whole cluster, and a newer one ends the older.
 *
 * CHANGE_LOGIN holds the character's id and the login's number. */
#pragma once

#include "server/world/world.h"

struct login {
    struct world *world;
    struct arena *arena;
    const char *ticket;
    int64_t number;        /* random, and chosen by the caller */
    const char *character; /* is set */
};

/* Returns the refusal of a ticket that needs no job to be refused. Any thread. */
struct problem players_test_ticket(const struct world *world, const char *ticket);

/* Uses the ticket up. A character without a position gets world.start. `context` is a struct login.
 */
job_function players_write_login;

struct logout {
    const char *character;
    int64_t number;
    bool has_moved;
    struct cell cell;
};

struct logouts {
    struct logout *items;
    size_t count;
    struct world *world;
    struct arena *arena;
};

/* `context` is a struct logouts. */
job_function players_write_logouts;
