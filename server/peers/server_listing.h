/* What a peer says about the game that it hosts, for the server list. Any thread may call. */
#pragma once

#include "base/types/value.h"
#include "server/rules/attempt.h"

enum {
    MAX_LISTING_BYTES = 1024, /* as JSON without spaces or escapes */
    MAX_LISTED_PLAYERS = 1000000,
};

struct listing_property {
    const char *name;
    struct value value; /* VALUE_NONE counts as absent */
};

struct server_listing {
    struct name name;
    int64_t players;
    int64_t max_players;
    ARRAY_OF(struct listing_property) properties;
};

/* Refuses a listing that is too large or has an invalid property. Adds its texts to `names`, in the
 * arena, for the rules to test. */
struct problem server_listing_check(struct arena *arena, const struct server_listing *listing,
                                    struct new_names *names);

/* The results of these three are in the arena. Unpacked texts may point into `packed`. */
struct span server_listing_pack(struct arena *arena, const struct server_listing *listing);
bool server_listing_unpack(struct arena *arena, struct span packed, struct server_listing *listing);
const struct server_listing *server_listing_copy(struct arena *arena,
                                                 const struct server_listing *listing);
