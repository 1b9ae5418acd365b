/* The journal: the registry's changes as bytes, which are written to disk in batches.
 *
 * Replaying the batches in order rebuilds the registry. What a registration displaces follows from
 * the registration, so it is not recorded. Each registration is recorded whole, so a batch that is
 * older than a lease can be deleted. Two batches joined are again a batch. One thread at a time. */
#pragma once

#include "base/buffer.h"
#include "base/clock.h"
#include "server/peers/stamps.h"

/* A batch that is being collected. A zeroed journal is empty. */
struct lease_journal {
    struct buffer bytes;
    struct table group_numbers; /* by version group's key: its number in the batch, plus 1 */
    int64_t wall;               /* of the last registration */
};

void lease_journal_add_registration(struct lease_journal *journal,
                                    const struct registry_entry *entry, int64_t wall);
void lease_journal_add_leaving(struct lease_journal *journal, uint64_t handle, uint64_t stamp);

/* Frees the journal's memory, and leaves it empty. */
void lease_journal_free(struct lease_journal *journal);

/* Applies a batch. Each registration lasts for `lease` from when it was made. Returns false for a
 * damaged batch, after applying the records before the damage. */
bool lease_journal_replay(struct registry *registry, struct stamps *stamps, struct span batch,
                          int64_t lease, struct instant now);
