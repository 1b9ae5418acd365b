/* What a player with only a browser can download: a release's starter, or all of it as a zip.
 *
 * Both come from the release's manifest, which may be 32 MiB. So what a page needs of a manifest is
 * read once and cached. A zip is never stored. It is made piece by piece on threads of a low
 * priority, as fast as its reader takes it. Anyone may ask for one, so the zips in progress have a
 * budget of memory, of which one network gets a quarter.
 *
 * There are two locks, and nothing is locked under either. One guards the budget. The other guards
 * the cache and is held while a manifest is read, so no network thread takes it. */
#pragma once

#include "base/completion.h"
#include "base/types/caller.h"
#include "server/releases/releases.h"

struct downloads;

/* After a problem too, `downloads` is set and must be closed. */
struct problem downloads_open(const char *database, const struct blob_store *blob_store,
                              struct downloads **downloads);
/* Every zip must have been closed. */
void downloads_close(struct downloads *downloads);

/* What a new player on one platform and track gets. */
struct download_offer {
    const struct release *release; /* the newest that is fully rolled out */
    int64_t zip_size;
    struct manifest_starter starter; /* its size is 0 if there is none */
};

/* Returns PROBLEM_NOT_FOUND if no release is fully rolled out. The offer points into the repository
 * and the cache, which keeps what it has. This may read the disk: call it on a worker. */
struct problem downloads_find(struct downloads *downloads, const struct repository *repository,
                              const struct label *platform, const struct label *track,
                              struct download_offer *offer);

struct zip_download;

/* Reserves memory for one zip of the release, or refuses. It is quick. */
struct problem zip_download_open(struct downloads *downloads, const struct release *release,
                                 const struct caller *caller, struct zip_download **download);

/* Appends the next piece, leaving out the zip's first `start` bytes, to `piece` on another thread,
 * and then finishes the completion. Call it until the offer's `zip_size` bytes have come, and never
 * while a call is in progress. */
void zip_download_next(struct zip_download *download, int64_t start, struct buffer *piece,
                       struct completion *completion);

/* Any thread may call this, but not while a piece is being made. */
void zip_download_close(struct zip_download *download);
