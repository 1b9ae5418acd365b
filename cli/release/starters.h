/* The launcher and the starters that `muster release publish` adds to a release.
 *
 * A starter holds its track, and a release never changes. So a release gets a starter for the track
 * that it is published on, and one for the default track, to which it may be promoted. */
#pragma once

#include "cli/shared/publisher.h"
#include "formats/starter/starter.h"
#include "formats/tuf/manifest.h"

struct starter_upload {
    const char *description;
    struct span bytes;
    struct digest digest;
    bool is_missing; /* from the server */
};

/* Start with a zeroed struct. Its memory is in the publisher's arena. */
struct release_starters {
    struct launcher_program launcher; /* it has no bytes if there is none */
    const char *name;
    const char *server;
    const char *why_none;
    ARRAY_OF(struct starter_upload) uploads;
};

/* Reads and checks --launcher, --name and --sign, without calling the server. */
struct problem release_starters_read_options(struct release_starters *starters,
                                             struct publisher *publisher,
                                             const struct label *platform);

/* Makes and signs the starters, and adds them and the launcher to the manifest, which must be
 * complete otherwise. If the release is already signed, this tries to reproduce its manifest. */
struct problem release_starters_make(struct release_starters *starters, struct publisher *publisher,
                                     const struct label *track, struct manifest *manifest);

/* Call this with each hash that the server reports as missing, and then upload. */
void release_starters_note_missing(struct release_starters *starters, const struct digest *digest);
struct problem release_starters_upload(const struct release_starters *starters,
                                       struct publisher *publisher);

/* Prints the link for players, or how to get a launcher. */
void release_starters_report(const struct release_starters *starters, const struct label *track);
