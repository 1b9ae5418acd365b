/* Private to server/world/. */
#pragma once

#include "base/types/network_quota.h"
#include "server/world/world.h"

struct world {
    const struct services *services;
    struct armorial *armorial;
    struct snapshot_slot setup;
    int64_t server; /* random: it tells this run from every other */

    /* Only the store's thread uses these. */
    bool is_setup_stale;
    int64_t next_upkeep;      /* on the steady clock */
    int64_t upkeeps_in_a_row; /* that have succeeded */
    struct network_quota new_guests;
};

/* players.c and tickets.c: parts of the job of world_tick(). */
void players_expire(struct world *world, struct arena *arena, struct transaction *transaction,
                    int64_t before);
void tickets_expire_guests(struct world *world, struct arena *arena,
                           struct transaction *transaction);
/* Returns false for a text that this server, or its cluster, has never given out as a ticket. */
bool tickets_is_genuine(const struct world *world, const char *ticket);
