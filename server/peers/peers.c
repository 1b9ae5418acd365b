/* Registering and leaving, and keeping the registry in step with the database and the rules.
 *
 * CHANGE_LEASES is the length of a lease, and then a batch of the journal (journal.h). */
#include "base/random.h"
#include "db/leases.h"
#include "server/peers/journal.h"
#include "server/peers/state.h"

#include <stdlib.h>

enum {
    EXPIRED_PER_TICK = 500,
    PROBED_RENEW_SECONDS = 15,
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
    const size_t count = peers->registry.by_endpoint.count;
    if (count != peers->announced_count) {
        peers->announced_count = count;
        store_announce(peers->services->store, CHANGE_PEER_COUNT);
    }
    pthread_mutex_unlock(&peers->lock);
}

static struct problem write_journal(void *context, struct transaction *transaction)
{
    const struct peers *peers = context;
    const int64_t lease = services_settings(peers->services)->peers.lease;
    const int64_t wall = store_retention_wall(peers->services->store, transaction->now, lease);
    db_leases_drop_before(transaction->db, wall - lease - SECOND);
    const struct span batch = {peers->unwritten.data, peers->unwritten.length};
    if (!batch.length)
        return NO_PROBLEM;
    db_leases_add(transaction->db, transaction->now.wall, lease, batch);
    struct buffer *data = transaction_add_change(transaction, CHANGE_LEASES);
    pack_number(data, (uint64_t)lease);
    buffer_add(data, batch.data, batch.length);
    return NO_PROBLEM;
}

static void write_behind(struct peers *peers)
{
    pthread_mutex_lock(&peers->lock);
    struct buffer journal = peers->journal;
    peers->journal = (struct buffer){0};
    peers_unlock(peers);
    buffer_add(&peers->unwritten, journal.data, journal.length);
    buffer_free(&journal);

    if (!store_run_here(peers->services->store, write_journal, peers).code ||
        peers->unwritten.length > MAX_UNWRITTEN)
        buffer_free(&peers->unwritten);
}

bool peers_tick(void *context, struct instant now, bool last)
{
    struct peers *peers = context;
    if (now.steady >= peers->write_due || last) {
        /* The store may sleep past this time, and the journal must be written within a second. */
        peers->write_due = now.steady + SECOND * 8 / 10;
        write_behind(peers);
    }
    pthread_mutex_lock(&peers->lock);
    const bool more = registry_expire(&peers->registry, now.steady, EXPIRED_PER_TICK);
    peers_unlock(peers);
    return more;
}

static void remove_peer(struct peers *peers, uint64_t handle)
{
    if (registry_remove(&peers->registry, handle))
        journal_add_leaving(&peers->journal, handle);
}

static void remove_denied(struct peers *peers)
{
    struct table denied = {0};
    LIST_EACH (link, &peers->registry.by_expiry) {
        const struct peer *peer = CONTAINER_OF(link, struct peer, by_expiry);
        const struct rule_target target = {&peer->address, &peer->handle,
                                           peer->version_group->group->channel.key, NULL};
        if (rule_set_find(peers->rule_set, RULE_DENY_ADDRESS, &target))
            table_set_number(&denied, peer->handle, 1);
    }
    TABLE_EACH (slot, &denied)
        remove_peer(peers, slot->key);
    table_free(&denied);
}

/* The rules are replaced and the banned peers removed in one hold of the lock, so that no peer can
 * pass the old rules and be listed afterwards. */
static void switch_rules(struct peers *peers)
{
    pthread_mutex_lock(&peers->lock);
    const struct rule_set *before = peers->rule_set;
    peers->rule_set = rules_hold(peers->rules);
    const uint64_t bans = peers->rule_set->kinds[RULE_DENY_ADDRESS].fingerprint;
    if (bans && (!before || bans != before->kinds[RULE_DENY_ADDRESS].fingerprint))
        remove_denied(peers);
    peers_unlock(peers);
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
    if (!journal_replay(&peers->registry, batch, MIN(lease, longest), now))
        log_write(services->log, LOG_WARNING,
                  "a stored batch of leases is damaged: its peers return when they renew");
}

static struct problem load(void *context, struct transaction *transaction)
{
    struct peers *peers = context;
    db_leases_each(transaction->db, replay_batch, peers);
    registry_make_rings(&peers->registry);
    return NO_PROBLEM;
}

static bool is_at(const struct peer *peer, const struct address *address, uint16_t port)
{
    return peer && peer->port == port && address_equal(&peer->address, address);
}

static void finish_probe(void *context, const struct registration *registration,
                         const struct address *address, bool reached)
{
    struct peers *peers = context;
    if (reached) {
        const struct caller caller = {*address, clock_now(peers->services->clock)};
        struct arena arena = {0};
        peers_register(peers, registration, &caller, &arena, &(struct lease){0});
        arena_free(&arena);
        return;
    }
    const uint64_t handle = secret_handle(&peers->services->secret, &registration->id);
    const struct rule_target target = {
        address, &handle,
        settings_channel(services_settings(peers->services), &registration->channel)->key};
    pthread_mutex_lock(&peers->lock);
    const struct rule *rule = rule_set_find_on(peers->rule_set, RULE_REQUIRE_REACHABLE, &target);
    if (rule) {
        rule_count(rule);
        if (is_at(registry_find(&peers->registry, handle, address_is_ipv4(address)), address,
                  registration->port))
            remove_peer(peers, handle);
    }
    peers_unlock(peers);
}

struct problem peers_open(const struct services *services, struct rules *rules,
                          struct peers **opened)
{
    struct peers *peers = *opened = memory_alloc(1, sizeof *peers);
    peers->services = services;
    peers->rules = rules;
    pthread_mutex_init(&peers->lock, NULL);
    registry_init(&peers->registry, &services->secret,
                  (size_t)services_settings(services)->peers.version_parts);
    TRY(store_run_here(services->store, load, peers));
    switch_rules(peers);
    store_subscribe(services->store, CHANGE_RULES, apply_rules, peers);
    return prober_open(services, finish_probe, peers, &peers->prober);
}

void peers_close(struct peers *peers)
{
    if (!peers)
        return;
    prober_close(peers->prober);
    registry_free(&peers->registry);
    snapshot_release(peers->rule_set);
    quota_free(&peers->moves);
    buffer_free(&peers->journal);
    buffer_free(&peers->unwritten);
    pthread_mutex_destroy(&peers->lock);
    free(peers);
}

static void locate(const struct peers *peers, const struct peer *current,
                   const struct position *location, struct registry_entry *entry)
{
    if (current && current->located && address_equal(&current->address, &entry->address))
        entry->place = (struct place){current->cell, current->country};
    else
        entry->place = geo_locate(peers->services->geo, &entry->address);
    entry->located = entry->place.cell != PLACE_NOWHERE;
    if (!entry->located && location)
        entry->place.cell = place_cell(location);
}

static void fill_lease(const struct peer *peer, struct instant now, struct lease *lease)
{
    const struct peer *contacts[MAX_CONTACTS];
    lease->count = peer->version_group->group->peers;
    lease->contacts.count = registry_contacts(peer, contacts);
    for (size_t i = 0; i < lease->contacts.count; i++)
        lease->contacts.items[i] = (struct contact){contacts[i]->address, contacts[i]->port,
                                                    now.wall + contacts[i]->expires - now.steady};
}

static struct problem test_and_put(struct peers *peers, const struct registration *registration,
                                   struct registry_entry *entry, const struct caller *caller,
                                   struct lease *lease)
{
    const struct settings *settings = services_settings(peers->services);
    const struct rule_set *rule_set = peers->rule_set;
    struct registry *registry = &peers->registry;
    struct peer *current = registry_find(registry, entry->handle, address_is_ipv4(&entry->address));
    if (current) {
        ring_prefetch(&current->near);
        ring_prefetch(&current->far);
    }
    locate(peers, current, registration->location, entry);

    const uint64_t network = address_network(&entry->address);
    const bool moves = registry_is_move(registry, current, entry);
    struct new_name channel = {"channel", *entry->channel};
    const struct attempt attempt = {
        .action = ACTION_REGISTER,
        .target = {&entry->address, &entry->handle, entry->channel->key, NULL},
        .steady = caller->now.steady,
        .version = entry->version,
        .names = {&channel,
                  moves && strcmp(channel.name.key, settings->peers.default_channel.key) != 0},
        .peers_on_network = registry_peers_on_network(registry, current, entry),
        .port = entry->port,
        .moves = moves ? &peers->moves : NULL,
    };
    TRY(rules_test(rule_set, settings, &attempt));

    /* A registered peer stays registered while it is probed again. Any other is registered by
     * finish_probe(). */
    if (rule_set_find_on(rule_set, RULE_REQUIRE_REACHABLE, &attempt.target) &&
        !prober_check(peers->prober, registration, caller) &&
        !is_at(current, &entry->address, entry->port)) {
        lease->expires_in = 0;
        lease->renew_in = MIN(lease->renew_in, PROBED_RENEW_SECONDS);
        return NO_PROBLEM;
    }

    if (moves)
        quota_use(&peers->moves, network, settings->peers.lease, caller->now.steady);
    struct peer *peer = registry_put(registry, current, entry);
    journal_add_entry(&peers->journal, peer, caller->now.wall);
    fill_lease(peer, caller->now, lease);
    return NO_PROBLEM;
}

struct problem peers_register(struct peers *peers, const struct registration *registration,
                              const struct caller *caller, struct arena *arena, struct lease *lease)
{
    const struct settings *settings = services_settings(peers->services);
    struct registry_entry entry = {
        .handle = secret_handle(&peers->services->secret, &registration->id),
        .address = caller->address,
        .port = registration->port,
        .channel = settings_channel(settings, &registration->channel),
        .version = &registration->version,
        .expires = caller->now.steady + settings->peers.lease,
    };
    const int64_t renew = settings_renew_interval(settings) / SECOND;
    struct random jitter = {entry.handle ^ (uint64_t)caller->now.steady};
    *lease = (struct lease){
        .address = caller->address,
        .handle = entry.handle,
        .renew_in = renew - (int64_t)random_below(&jitter, (uint64_t)(renew / 10 + 1)),
        .expires_in = settings->peers.lease / SECOND,
        .contacts.items = arena_alloc(arena, MAX_CONTACTS, sizeof(struct contact)),
    };

    peers_lock(peers, caller->now);
    const struct problem problem = test_and_put(peers, registration, &entry, caller, lease);
    peers_unlock(peers);
    return problem;
}

void peers_leave(struct peers *peers, const struct uuid *id)
{
    const uint64_t handle = secret_handle(&peers->services->secret, id);
    prober_cancel(peers->prober, id);
    pthread_mutex_lock(&peers->lock);
    remove_peer(peers, handle);
    peers_unlock(peers);
}
