#include "server/peers/peers.h"

#include "base/quota.h"
#include "base/random.h"
#include "db/leases.h"
#include "server/peers/journal.h"
#include "server/rules/rules.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    SWEPT_AT_ONCE = 500,
    /* While the disk is full, changes wait up to this size. Peers renew what is then dropped. */
    MOST_UNWRITTEN = 32 * 1024 * 1024,
};

struct peers {
    const struct parts *parts;

    /* The store's thread alone. */
    struct buffer unwritten;
    int64_t write_due;

    pthread_mutex_t lock; /* for what follows */
    struct registry registry;
    struct quota moves;
    struct buffer changes;
};

/* Whoever looks at the registry sees no lease that is over. */
static void lock_as_of(struct peers *peers, struct instant now)
{
    pthread_mutex_lock(&peers->lock);
    registry_expire(&peers->registry, now.steady, SIZE_MAX);
}

static void write_behind(struct peers *peers, struct instant now)
{
    pthread_mutex_lock(&peers->lock);
    struct buffer changes = peers->changes;
    peers->changes = (struct buffer){0};
    pthread_mutex_unlock(&peers->lock);
    buffer_add(&peers->unwritten, changes.data, changes.length);
    buffer_free(&changes);

    const int64_t lease = peers->parts->settings->peers.lease;
    struct db *db = store_begin(peers->parts->store);
    db_leases_drop_before(db, now.wall - lease - SECOND);
    if (peers->unwritten.length)
        db_leases_add(db, now.wall, lease,
                      (struct span){peers->unwritten.data, peers->unwritten.length});
    if (!store_commit(peers->parts->store).code || peers->unwritten.length > MOST_UNWRITTEN)
        buffer_free(&peers->unwritten);
}

static bool tend(void *context, struct instant now, bool last)
{
    struct peers *peers = context;
    if (now.steady >= peers->write_due || last) {
        /* Short of a second by the time that the store may sleep. */
        peers->write_due = now.steady + SECOND * 8 / 10;
        write_behind(peers, now);
    }
    pthread_mutex_lock(&peers->lock);
    const bool more = registry_expire(&peers->registry, now.steady, SWEPT_AT_ONCE);
    pthread_mutex_unlock(&peers->lock);
    return more;
}

static void replay_batch(void *context, int64_t lease, struct span changes)
{
    struct peers *peers = context;
    const struct parts *parts = peers->parts;
    if (!journal_replay(&peers->registry, changes, MIN(lease, parts->settings->peers.lease),
                        clock_now(parts->clock)))
        log_write(parts->log, LOG_WARNING,
                  "a stored batch of leases is damaged: its peers return when they renew");
}

struct problem peers_open(const struct parts *parts, struct peers **opened)
{
    struct peers *peers = memory_alloc(1, sizeof *peers);
    peers->parts = parts;
    pthread_mutex_init(&peers->lock, NULL);
    registry_init(&peers->registry, &parts->secret, (size_t)parts->settings->peers.version_parts);
    *opened = peers;
    db_leases_each(store_begin(parts->store), replay_batch, peers);
    store_add_chore(parts->store, tend, peers);
    return store_commit(parts->store);
}

void peers_close(struct peers *peers)
{
    if (!peers)
        return;
    registry_free(&peers->registry);
    quota_free(&peers->moves);
    buffer_free(&peers->changes);
    buffer_free(&peers->unwritten);
    pthread_mutex_destroy(&peers->lock);
    free(peers);
}

static void locate(const struct peers *peers, const struct peer *current,
                   const struct position *location, struct listing *listing)
{
    if (current && current->located && address_equal(&current->address, &listing->address))
        listing->place = (struct place){current->cell, current->country};
    else
        listing->place = geo_locate(peers->parts->geo, &listing->address);
    listing->located = listing->place.cell != PLACE_NOWHERE;
    if (!listing->located && location)
        listing->place.cell = place_cell(location);
}

static void fill_lease(struct peer *peer, struct instant now, struct lease *lease)
{
    const struct peer *contacts[MOST_CONTACTS];
    lease->count = peer->cohort->group->peers;
    lease->contacts.count = registry_contacts(peer, contacts);
    for (size_t i = 0; i < lease->contacts.count; i++)
        lease->contacts.items[i] = (struct contact){contacts[i]->address, contacts[i]->port,
                                                    now.wall + contacts[i]->expires - now.steady};
}

static struct problem test_and_list(struct peers *peers, struct listing *listing,
                                    const struct position *location, const struct caller *caller,
                                    struct lease *lease)
{
    const struct settings *settings = peers->parts->settings;
    struct registry *registry = &peers->registry;
    struct peer *current =
        registry_find(registry, listing->handle, address_is_ipv4(&listing->address));
    locate(peers, current, location, listing);

    const uint64_t network = address_network(&listing->address);
    const bool moves = registry_is_move(registry, current, listing);
    const struct attempt attempt = {
        .action = ACTION_REGISTER,
        .caller = caller,
        .crowd = registry_crowd(registry, current, listing),
        .port = listing->port,
        .moves = moves ? &peers->moves : NULL,
    };
    TRY(rules_test(settings, &attempt));

    if (moves)
        quota_use(&peers->moves, network, settings->peers.lease, caller->now.steady);
    struct peer *peer = registry_put(registry, current, listing);
    journal_add_listing(&peers->changes, peer, caller->now.wall);
    fill_lease(peer, caller->now, lease);
    return NO_PROBLEM;
}

struct problem peers_register(struct peers *peers, const struct registration *registration,
                              const struct caller *caller, struct arena *arena, struct lease *lease)
{
    const struct settings *settings = peers->parts->settings;
    struct listing listing = {
        .handle = secret_handle(&peers->parts->secret, &registration->id),
        .address = caller->address,
        .port = registration->port,
        .channel = settings_channel(settings, &registration->channel),
        .version = &registration->version,
        .expires = caller->now.steady + settings->peers.lease,
    };
    const int64_t renew = settings->peers.renew / SECOND;
    struct random jitter = {listing.handle ^ (uint64_t)caller->now.steady};
    *lease = (struct lease){
        .address = caller->address,
        .handle = listing.handle,
        .renew_in = renew - (int64_t)random_below(&jitter, (uint64_t)(renew / 10 + 1)),
        .expires_in = settings->peers.lease / SECOND,
        .contacts.items = arena_alloc(arena, MOST_CONTACTS, sizeof(struct contact)),
    };

    lock_as_of(peers, caller->now);
    const struct problem problem =
        test_and_list(peers, &listing, registration->location, caller, lease);
    pthread_mutex_unlock(&peers->lock);
    return problem;
}

void peers_leave(struct peers *peers, const struct uuid *id)
{
    const uint64_t handle = secret_handle(&peers->parts->secret, id);
    pthread_mutex_lock(&peers->lock);
    if (registry_remove(&peers->registry, handle))
        journal_add_leaving(&peers->changes, handle);
    pthread_mutex_unlock(&peers->lock);
}

static struct name channel_of(const struct cohort *cohort, struct arena *arena)
{
    const struct name *channel = &cohort->group->channel;
    return (struct name){arena_text(arena, channel->shown), arena_text(arena, channel->key)};
}

bool peers_identify(struct peers *peers, const struct uuid *id, struct instant now,
                    struct arena *arena, struct name *channel, struct version *version)
{
    const uint64_t handle = secret_handle(&peers->parts->secret, id);
    lock_as_of(peers, now);
    const struct peer *peer = registry_find(&peers->registry, handle, true);
    if (!peer)
        peer = registry_find(&peers->registry, handle, false);
    if (peer) {
        *channel = channel_of(peer->cohort, arena);
        *version = peer->cohort->version;
    }
    pthread_mutex_unlock(&peers->lock);
    return peer != NULL;
}

static bool in_slice(const struct peers *peers, const struct cohort *cohort,
                     const struct slice *slice)
{
    return groups_match(&peers->registry.groups, cohort->group, &slice->channel, &slice->version);
}

int64_t peers_count(struct peers *peers, const struct slice *slice, struct instant now)
{
    uint64_t count = 0;
    lock_as_of(peers, now);
    TABLE_EACH (slot, &peers->registry.groups.cohorts) {
        const struct cohort *cohort = slot->pointer;
        if (!in_slice(peers, cohort, slice))
            continue;
        TABLE_EACH (country, &cohort->countries)
            count += !slice->country || country->key == slice->country ? country->number : 0;
    }
    pthread_mutex_unlock(&peers->lock);
    return (int64_t)count;
}

struct headcounts peers_headcounts(struct peers *peers, const struct slice *slice,
                                   struct instant now, struct arena *arena)
{
    struct headcounts counts = {0};
    lock_as_of(peers, now);
    TABLE_EACH (slot, &peers->registry.groups.cohorts) {
        const struct cohort *cohort = slot->pointer;
        if (!in_slice(peers, cohort, slice))
            continue;
        const struct name channel = channel_of(cohort, arena);
        TABLE_EACH (country, &cohort->countries)
            if (!slice->country || country->key == slice->country)
                *ARENA_PUSH(arena, counts) = (struct headcount){
                    channel, cohort->version, (uint16_t)country->key, (int64_t)country->number};
    }
    pthread_mutex_unlock(&peers->lock);
    return counts;
}
