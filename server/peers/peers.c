/* Opening the registry, and keeping it in step with the database, the clock and the rules.
 *
 * CHANGE_LEASES is the length of a lease, the wall time by its server's own clock, and then a batch
 * of the journal (lease_journal.h). CHANGE_PEERS_REACHED is a list of key ids. */
#include "db/leases.h"
#include "server/peers/state.h"

#include <sched.h>
#include <sodium.h>
#include <stdlib.h>

enum {
    EXPIRED_PER_TICK = 500,
    VISITED_PER_LOCK = 4096,
    /* While the disk is full, the journal waits up to this size, and is then dropped. The peers
     * are written again when they renew. */
    MAX_UNWRITTEN = 32 * 1024 * 1024,
};

void peers_lock(struct peers *peers, struct instant now)
{
    pthread_mutex_lock(&peers->lock);
    registry_expire(&peers->registry, now.steady, SIZE_MAX);
}

void peers_unlock(struct peers *peers)
{
    const size_t count = peers->registry.by_handle.count;
    const uint64_t listings = peers->registry.listings.revision;
    if (count != peers->announced_count || listings != peers->announced_listings) {
        peers->announced_count = count;
        peers->announced_listings = listings;
        store_announce(peers->services->store, CHANGE_PEER_COUNT);
    }
    if (peers->registry.changed_keys.count)
        peers->sessions.wake(peers->sessions.context);
    pthread_mutex_unlock(&peers->lock);
}

void peers_remove(struct peers *peers, uint64_t handle)
{
    /* Another server may have the peer, and not have written it yet. */
    const uint64_t stamp =
        store_is_shared(peers->services->store)
            ? stamps_issue(&peers->stamps, &peers->registry, &(struct registry_entry){handle},
                           clock_now(peers->services->clock).wall)
            : 0;
    if (registry_remove(&peers->registry, handle) || stamp)
        lease_journal_add_leaving(&peers->journal, handle, stamp);
}

void peers_each(struct peers *peers, struct instant now,
                void (*visit)(void *context, const struct peer *peer), void *context)
{
    peers_lock(peers, now);
    for (uint32_t number = 1; number <= peers->registry.peers.last; number++) {
        const struct peer *peer = id_pool_item(&peers->registry.peers, number);
        if (peer->version_group)
            visit(context, peer);
        if (number % VISITED_PER_LOCK == 0) {
            peers_unlock(peers);
            sched_yield(); /* or this thread would have the lock again before a waiter wakes */
            peers_lock(peers, now);
        }
    }
    peers_unlock(peers);
}

static struct problem write_journal(void *context, struct transaction *transaction)
{
    const struct peers *peers = context;
    const int64_t lease = services_settings(peers->services)->peers.lease;
    const struct span batch = {peers->unwritten.data, peers->unwritten.length};
    db_leases_add(transaction->db, transaction->now.wall, lease, batch);
    struct buffer *data = transaction_add_change(transaction, CHANGE_LEASES);
    pack_number(data, (uint64_t)lease);
    pack_number(data, (uint64_t)clock_now(peers->services->clock).wall);
    buffer_add(data, batch.data, batch.length);
    return NO_PROBLEM;
}

static void write_behind(struct peers *peers)
{
    pthread_mutex_lock(&peers->lock);
    struct lease_journal journal = peers->journal;
    peers->journal = (struct lease_journal){0};
    peers_unlock(peers);
    buffer_add(&peers->unwritten, journal.bytes.data, journal.bytes.length);
    lease_journal_free(&journal);

    if (!peers->unwritten.length ||
        !store_run_here(peers->services->store, write_journal, peers).code ||
        peers->unwritten.length > MAX_UNWRITTEN)
        buffer_free(&peers->unwritten);
}

static struct problem write_reached(void *context, struct transaction *transaction)
{
    const struct buffer *ids = context;
    buffer_add(transaction_add_change(transaction, CHANGE_PEERS_REACHED), ids->data, ids->length);
    return NO_PROBLEM;
}

static void apply_reached(void *context, const struct change *change)
{
    struct peers *peers = context;
    pthread_mutex_lock(&peers->lock);
    for (struct unpacker from = change_unpacker(change); from.left;)
        peers_mark_reached(peers, unpack_hash(&from), change->now.steady);
    pthread_mutex_unlock(&peers->lock);
}

static struct problem drop_old_batches(void *context, struct transaction *transaction)
{
    const struct peers *peers = context;
    const int64_t lease = services_settings(peers->services)->peers.lease;
    const int64_t wall = store_retention_wall(peers->services->store, transaction->now, lease);
    db_leases_drop_before(transaction->db, wall - lease - SECOND);
    return NO_PROBLEM;
}

bool peers_tick(void *context, struct instant now, bool last)
{
    struct peers *peers = context;
    if (now.steady >= peers->write_due || last) {
        /* The store may sleep past this time, and the journal must be written within a second. */
        peers->write_due = now.steady + SECOND * 8 / 10;
        write_behind(peers);
    }
    /* Deleting with each batch would rewrite several more pages of the database each second. */
    if (now.steady >= peers->cleanup_due) {
        peers->cleanup_due = now.steady + MINUTE / 2;
        store_run_here(peers->services->store, drop_old_batches, peers);
    }
    pthread_mutex_lock(&peers->lock);
    const bool more = registry_expire(&peers->registry, now.steady, EXPIRED_PER_TICK);
    if (now.steady >= peers->aging_due) {
        peers->aging_due = now.steady + 10 * MINUTE;
        stamps_age(&peers->stamps);
    }
    struct buffer reached = peers->newly_reached;
    peers->newly_reached = (struct buffer){0};
    peers_unlock(peers);
    if (reached.length)
        store_run_here(peers->services->store, write_reached, &reached);
    buffer_free(&reached);
    return more;
}

static void remove_if_denied(void *context, const struct peer *peer)
{
    struct peers *peers = context;
    const struct rule_target target = {&peer->address, &peer->handle,
                                       peer->version_group->channel->name.key, NULL};
    if (rule_set_find(peers->rule_set, RULE_DENY_ADDRESS, &target))
        peers_remove(peers, peer->handle);
}

/* The rules are replaced first, so that a banned peer cannot register behind the scan. */
static void switch_rules(struct peers *peers)
{
    const struct rule_set *rule_set = rules_hold(peers->rules);
    pthread_mutex_lock(&peers->lock);
    const struct rule_set *before = peers->rule_set;
    peers->rule_set = rule_set;
    peers_unlock(peers);
    const uint64_t bans = rule_set->kinds[RULE_DENY_ADDRESS].fingerprint;
    if (bans && (!before || bans != before->kinds[RULE_DENY_ADDRESS].fingerprint))
        peers_each(peers, clock_now(peers->services->clock), remove_if_denied, peers);
    snapshot_release(before);
}

static void apply_rules(void *peers, const struct change *change)
{
    (void)change;
    switch_rules(peers);
}

static void replay_batch(void *context, int64_t lease, struct span batch)
{
    struct peers *peers = context;
    const struct services *services = peers->services;
    const int64_t longest = services_settings(services)->peers.lease;
    struct instant now = clock_now(services->clock);
    now.wall = store_retention_wall(services->store, now, longest);
    if (!lease_journal_replay(&peers->registry, &peers->stamps, batch, MIN(lease, longest), now))
        log_write(services->log, LOG_WARNING,
                  "a stored batch of leases is damaged: its peers return when they renew");
}

/* Times in the batch count back from its own server's clock, so the two clocks need not agree. */
static void apply_leases(void *context, const struct change *change)
{
    struct peers *peers = context;
    if (!change->is_remote)
        return;
    struct unpacker from = change_unpacker(change);
    const int64_t lease = (int64_t)unpack_number(&from);
    const struct instant written = {(int64_t)unpack_number(&from), change->now.steady};
    pthread_mutex_lock(&peers->lock);
    lease_journal_replay(&peers->registry, &peers->stamps, span_of_bytes(from.next, from.left),
                         MIN(lease, services_settings(peers->services)->peers.lease), written);
    peers_unlock(peers);
}

static struct problem load(void *context, struct transaction *transaction)
{
    struct peers *peers = context;
    db_leases_each(transaction->db, replay_batch, peers);
    registry_make_rings(&peers->registry);
    return NO_PROBLEM;
}

struct problem peers_open(const struct services *services, struct rules *rules,
                          struct peers **opened)
{
    struct peers *peers = *opened = memory_alloc(1, sizeof *peers);
    peers->services = services;
    peers->rules = rules;
    pthread_mutex_init(&peers->lock, NULL);
    randombytes_buf(&peers->stamps.random, sizeof peers->stamps.random);
    registry_init(&peers->registry, &services->secret,
                  (size_t)services_settings(services)->peers.version_parts);
    TRY(store_read_here(services->store, load, peers));
    switch_rules(peers);
    store_subscribe(services->store, CHANGE_RULES, apply_rules, peers);
    store_subscribe(services->store, CHANGE_LEASES, apply_leases, peers);
    store_subscribe(services->store, CHANGE_PEERS_REACHED, apply_reached, peers);
    return prober_open(services, peers_finish_probe, peers, &peers->prober);
}

void peers_close(struct peers *peers)
{
    if (!peers)
        return;
    prober_close(peers->prober);
    registry_free(&peers->registry);
    snapshot_release(peers->rule_set);
    quota_free(&peers->moves);
    quota_free(&peers->awaited);
    quota_free(&peers->reached);
    stamps_free(&peers->stamps);
    table_free(&peers->live_rendezvous);
    buffer_free(&peers->newly_reached);
    quota_free(&peers->room_changes);
    lease_journal_free(&peers->journal);
    buffer_free(&peers->unwritten);
    pthread_mutex_destroy(&peers->lock);
    free(peers);
}
