/* The simulated players of `muster simulate` and `muster demo`: where they live, when they are
 * online, and what they send to the server.
 *
 * scenario.h is what happens to all players alike, and ecosystem.h is one player's game world.
 * live_run.h sends the players' requests over HTTP, and cli/demo/past.h passes them straight to the
 * server's code. A simulation runs on one thread.
 *
 * The seed decides everything except the players' ids, addresses and ports. Those are random in
 * each run, so that a server sees new peers. */
#pragma once

#include "base/problem.h"
#include "cli/shared/simulation/ecosystem.h"
#include "server/peers/peers.h"

enum {
    MAX_PLAYERS = 50000,
};

struct player {
    struct uuid id;
    struct address address; /* its own, in 127.0.0.0/8 */
    uint16_t port;
    struct position position;
    uint16_t country;
    uint64_t trait_seed; /* decides its hours, its channel and how soon it updates */
    int64_t tick;
    struct ecosystem ecosystem;
};

struct simulation {
    /* The caller sets these. */
    size_t count;
    uint64_t seed;
    int64_t day_zero; /* the wall time of the scenario's day 0 */
    double pace;      /* days of the scenario per real day */
    /* If `version` is set, every player runs it, in `channel`, and is always online. Otherwise
     * players come and go by their local time, are split over two channels, and follow the
     * scenario's releases. */
    struct version version;
    struct name channel;

    struct player *players;
};

/* Allocates `players` in `arena`, and starts their ecosystems at the time `wall`. */
struct problem players_create(struct simulation *simulation, struct arena *arena, int64_t wall);

bool player_is_online(const struct simulation *simulation, const struct player *player,
                      int64_t wall);

/* The registration points into `player`. */
struct registration player_registration(const struct simulation *simulation,
                                        const struct player *player, int64_t wall);

/* Advances the player's ecosystem to the time `wall`, and increments its tick. */
void player_advance(const struct simulation *simulation, struct player *player, int64_t wall);

/* Builds the player's report in `arena`. It is the same report until the next player_advance(). */
struct report player_report(const struct simulation *simulation, const struct player *player,
                            struct arena *arena);
