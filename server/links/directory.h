/* The UDP ports of all servers that share the database. Each server renews its own row every
 * second, and reads the others'. Private to server/links/. */
#pragma once

#include "server/peers/keys.h"

struct directory {
    const struct services *services;
    struct peers *peers;
    const char *address; /* this server's */
    struct snapshot_slot alive;

    /* Only the store's thread uses these. Times are on the system's steady clock. */
    uint16_t number;
    int64_t renewal_due;
    int64_t list_kept_until;
};

/* The first three members must be set. */
struct problem directory_open(struct directory *directory);
void directory_close(struct directory *directory);

/* At the last call, it takes this server off the list. */
void directory_tick(struct directory *directory, bool last);

/* Returns a copy of the list of those that are alive, in the arena. Any thread. */
const struct rendezvous_list *directory_list(struct directory *directory, struct arena *arena);
