#include "base/snapshot.h"

#include <assert.h>

/* Readers see a snapshot as const, but its header still changes. */
static struct snapshot *header_of(const void *snapshot)
{
    const union {
        const void *constant;
        struct snapshot *header;
    } pointer = {snapshot};
    return pointer.header;
}

void snapshot_init(struct snapshot *snapshot, void (*free)(void *snapshot))
{
    atomic_init(&snapshot->holders, 1);
    snapshot->free = free;
    snapshot->previous = NULL;
}

const void *snapshot_retain(const void *snapshot)
{
    atomic_fetch_add_explicit(&header_of(snapshot)->holders, 1, memory_order_relaxed);
    return snapshot;
}

void snapshot_release(const void *snapshot)
{
    while (snapshot) {
        struct snapshot *header = header_of(snapshot);
        const size_t holders = header->holders--;
        assert(holders > 0);
        if (holders > 1)
            return;
        snapshot = header->previous;
        header->free(header);
    }
}

void snapshot_slot_init(struct snapshot_slot *slot)
{
    pthread_mutex_init(&slot->lock, NULL);
    atomic_init(&slot->current, NULL);
}

void snapshot_slot_free(struct snapshot_slot *slot)
{
    snapshot_release(slot->current);
    pthread_mutex_destroy(&slot->lock);
}

static const void *swap(struct snapshot_slot *slot, const void *snapshot)
{
    pthread_mutex_lock(&slot->lock);
    const void *previous = atomic_exchange(&slot->current, snapshot);
    pthread_mutex_unlock(&slot->lock);
    return previous;
}

void snapshot_publish(struct snapshot_slot *slot, const void *snapshot)
{
    snapshot_release(swap(slot, snapshot));
}

void snapshot_publish_keeping_previous(struct snapshot_slot *slot, const void *snapshot)
{
    assert(!header_of(snapshot)->previous);
    header_of(snapshot)->previous = swap(slot, snapshot);
}

const void *snapshot_hold(struct snapshot_slot *slot)
{
    pthread_mutex_lock(&slot->lock);
    const void *snapshot = snapshot_retain(slot->current);
    pthread_mutex_unlock(&slot->lock);
    return snapshot;
}
