/* A listing as the database holds it. */
#include "server/peers/server_listing.h"
#include "tests/fuzz/support/fuzz.h"

void fuzz(struct arena *arena, struct span input)
{
    struct server_listing listing;
    struct server_listing again;
    if (!server_listing_unpack(arena, input, &listing) ||
        server_listing_check(arena, &listing, &(struct new_names){0}).code)
        return;
    const struct span packed = server_listing_pack(arena, &listing);
    EXPECT(server_listing_unpack(arena, packed, &again));
    EXPECT(fuzz_same(server_listing_pack(arena, &again), packed));
}
