/* Tickets, with which players log in, and the characters that guests make for themselves. A ticket
 * works once, on any server of a cluster. Only its hash is stored. */
#pragma once

#include "server/world/world.h"

struct ticket_request {
    /* A game names the character. A guest who returns has a key, and a new one may choose a name.
     */
    const char *character;
    const char *guest_key;
    struct name name;
    const struct caller *caller;

    /* These are set, and so are the first three. */
    const char *ticket;
    int64_t expires_at;
};

struct problem tickets_issue(struct world *world, struct arena *arena,
                             struct ticket_request *request);
