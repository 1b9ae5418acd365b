/* Counts what each peer has done in the present window of time, in a fixed amount of memory. After
 * a restart every peer calls, and a table of them all would never shrink again. Peers may share a
 * counter, by a keyed hash, so nobody can choose with whom. One thread at a time. */
#pragma once

#include "base/crypto/secret.h"

/* A zeroed one is empty. */
struct peer_counts {
    int64_t window_end;
    uint8_t counts[1 << 16];
};

/* Counts one use, or returns false if the peer has had `limit` of them. */
static inline bool peer_counts_take(struct peer_counts *counts, const struct secret *secret,
                                    uint64_t handle, uint8_t limit, int64_t window, int64_t steady)
{
    if (steady >= counts->window_end) {
        memset(counts->counts, 0, sizeof counts->counts);
        counts->window_end = steady + window;
    }
    uint8_t *count =
        &counts->counts[secret_hash(secret, &handle, sizeof handle) % sizeof counts->counts];
    if (*count >= limit)
        return false;
    ++*count;
    return true;
}
