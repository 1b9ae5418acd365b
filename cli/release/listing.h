/* The server's list of releases. It has what the signed targets lack, such as rollouts and
 * withdrawals. */
#pragma once

#include "cli/shared/publisher.h"
#include "db/releases.h"

struct release_listing_entry {
    struct release release; /* without its row, its notes or its manifest's size */
    int64_t peers;
};

struct release_listing {
    ARRAY_OF(struct release_listing_entry) entries; /* the newest version first */
    int64_t earliest_expiry;                        /* of the root and the targets, or INT64_MAX */
};

/* Reads every page of the list into the publisher's arena. */
struct problem release_listing_fetch(struct publisher *publisher, struct release_listing *listing);

/* Returns the release, or NULL. */
const struct release *release_listing_find(const struct release_listing *listing,
                                           const struct release_id *id);

/* Prints the table of `muster release list`. */
void release_listing_print(const struct release_listing *listing);

/* Warns if a higher version than `id` is on that track and platform, because installs never move to
 * a lower one. Such a version can be a surprise: 4.1.0-beta9 is higher than 4.1.0-beta10. */
void release_listing_warn_of_higher(const struct release_listing *listing,
                                    const struct release_id *id, const struct label *track);

/* For a partial rollout: warns if the platform has no full one on the track, for new players. */
void release_listing_warn_if_first(const struct release_listing *listing,
                                   const struct release_id *id, const struct label *track);
