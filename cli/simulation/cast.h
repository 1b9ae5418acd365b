/* The simulated players: where they live, when they play, and what they tell the server. The seed
 * decides all but their ids and endpoints, which are new each time, as a new world's must be. */
#pragma once

#include "base/problem.h"
#include "cli/simulation/habitat.h"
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
    uint64_t habits; /* the seed of its hours, its channel and its haste to update */
    int64_t tick;
    struct habitat habitat;
};

struct cast {
    /* The caller sets these. */
    size_t count;
    uint64_t seed;
    int64_t day_zero; /* the wall time of the story's day 0 */
    double pace;      /* days of the story to a real day */
    /* With a version, all play it in `channel`, and all the time. Without, they come and go by
     * their local time, in two channels, and take up the story's releases. */
    struct version version;
    struct name channel;

    struct player *players;
};

/* Makes the players, in the arena, with their worlds as of `wall`. */
struct problem cast_gather(struct cast *cast, struct arena *arena, int64_t wall);

bool cast_is_playing(const struct cast *cast, const struct player *player, int64_t wall);

struct registration cast_registration(const struct cast *cast, const struct player *player,
                                      int64_t wall);

/* Lets the player's world live on to `wall`, under a new tick. */
void cast_advance(const struct cast *cast, struct player *player, int64_t wall);

/* The same report until the next cast_advance(). */
struct report cast_report(const struct cast *cast, const struct player *player,
                          struct arena *arena);
