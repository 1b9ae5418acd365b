/* Snapshots: the one way to publish data that many threads read and one thread replaces.
 *
 * A snapshot is a struct that starts with a `struct snapshot` and does not change once it is
 * published. To change the data, the writer builds a new snapshot and puts it in the slot. Readers
 * that hold the old one go on using it, and the last of them frees it. So a reader never makes the
 * writer wait, and never sees half of a change.
 *
 * A slot's lock is held only to swap or to retain a pointer, and nothing is locked under it. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

struct snapshot {
    atomic_size_t holders;
    void (*free)(void *snapshot);
    const void *previous; /* a snapshot that this one keeps alive, or NULL */
};

struct snapshot_slot {
    pthread_mutex_t lock;
    const void *_Atomic current; /* NULL until the first snapshot is published */
};

/* Makes the caller the only holder. The last release calls `free` with the whole struct. */
void snapshot_init(struct snapshot *snapshot, void (*free)(void *snapshot));

/* Adds a hold to a snapshot that the caller already holds, and returns it. Any thread. */
const void *snapshot_retain(const void *snapshot);

/* Ends one hold. Does nothing for NULL. Any thread. */
void snapshot_release(const void *snapshot);

void snapshot_slot_init(struct snapshot_slot *slot);
/* Releases the current snapshot. */
void snapshot_slot_free(struct snapshot_slot *slot);

/* Makes the snapshot current, and takes over the caller's hold on it. One writer at a time. */
void snapshot_publish(struct snapshot_slot *slot, const void *snapshot);

/* Like snapshot_publish(), but the snapshot that was current lives for as long as the new one. This
 * suits small data that rarely changes, since every thread may then use snapshot_current(). */
void snapshot_publish_keeping_previous(struct snapshot_slot *slot, const void *snapshot);

/* Returns the current snapshot, which lasts until the caller releases it. Any thread. */
const void *snapshot_hold(struct snapshot_slot *slot);

/* Returns the current snapshot without a hold. Only the writer's thread may call this, unless the
 * slot keeps its previous snapshots. */
static inline const void *snapshot_current(const struct snapshot_slot *slot)
{
    return slot->current;
}
