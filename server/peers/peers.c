#include "base/random.h"
#include "db/leases.h"
#include "server/peers/journal.h"
#include "server/peers/state.h"
#include "server/rules/rules.h"

#include <stdlib.h>

enum {
    SWEPT_AT_ONCE = 500,
    UNLISTED_RENEW_SECONDS = 15,
    /* While the disk is full, changes wait up to this size. Peers renew what is then dropped. */
    MAX_UNWRITTEN = 32 * 1024 * 1024,
};

static void write_behind(struct peers *peers, struct instant now)
{
    pthread_mutex_lock(&peers->lock);
    struct buffer changes = peers->changes;
    peers->changes = (struct buffer){0};
    pthread_mutex_unlock(&peers->lock);
    buffer_add(&peers->unwritten, changes.data, changes.length);
    buffer_free(&changes);

    const int64_t lease = peers->services->settings->peers.lease;
    struct db *db = store_begin(peers->services->store);
    db_leases_drop_before(db, store_retention_wall(peers->services->store, now, lease) - lease -
                                  SECOND);
    if (peers->unwritten.length)
        db_leases_add(db, now.wall, lease,
                      (struct span){peers->unwritten.data, peers->unwritten.length});
    if (!store_commit(peers->services->store).code || peers->unwritten.length > MAX_UNWRITTEN)
        buffer_free(&peers->unwritten);
}

static void remove_peer(struct peers *peers, uint64_t handle)
{
    if (registry_remove(&peers->registry, handle))
        journal_add_leaving(&peers->changes, handle);
}

struct denial {
    const struct rule_set *rule_set;
    struct table handles;
};

static void note_if_denied(void *context, const struct peer *peer)
{
    struct denial *denial = context;
    const struct rule_target target = {&peer->address, &peer->handle,
                                       peer->version_group->group->channel.key, NULL};
    if (rule_set_find(denial->rule_set, RULE_DENY_ADDRESS, &target))
        table_set_number(&denial->handles, peer->handle, 1);
}

static void remove_denied(struct peers *peers)
{
    struct denial denial = {rules_hold(peers->services->rules)};
    const uint64_t denials = denial.rule_set->kinds[RULE_DENY_ADDRESS].fingerprint;
    if (denials && denials != peers->denials) {
        pthread_mutex_lock(&peers->lock);
        peers_each(peers, note_if_denied, &denial);
        TABLE_EACH (slot, &denial.handles)
            remove_peer(peers, slot->key);
        pthread_mutex_unlock(&peers->lock);
        table_free(&denial.handles);
    }
    peers->denials = denials;
    rules_release(peers->services->rules);
}

static bool tick(void *context, struct instant now, bool last)
{
    struct peers *peers = context;
    remove_denied(peers);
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
    const struct services *services = peers->services;
    struct instant now = clock_now(services->clock);
    now.wall = store_retention_wall(services->store, now, services->settings->peers.lease);
    if (!journal_replay(&peers->registry, changes, MIN(lease, services->settings->peers.lease),
                        now))
        log_write(services->log, LOG_WARNING,
                  "a stored batch of leases is damaged: its peers return when they renew");
}

static bool is_at(const struct peer *peer, const struct address *address, uint16_t port)
{
    return peer && peer->port == port && address_equal(&peer->address, address);
}

static void take_verdict(void *context, const struct registration *registration,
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
        address, &handle, settings_channel(peers->services->settings, &registration->channel)->key};
    const struct rule *rule =
        rule_set_find_on(rules_hold(peers->services->rules), RULE_REQUIRE_REACHABLE, &target);
    if (rule) {
        rule_count(rule);
        pthread_mutex_lock(&peers->lock);
        if (is_at(registry_find(&peers->registry, handle, address_is_ipv4(address)), address,
                  registration->port))
            remove_peer(peers, handle);
        pthread_mutex_unlock(&peers->lock);
    }
    rules_release(peers->services->rules);
}

struct problem peers_open(const struct services *services, struct peers **opened)
{
    struct peers *peers = memory_alloc(1, sizeof *peers);
    peers->services = services;
    pthread_mutex_init(&peers->lock, NULL);
    registry_init(&peers->registry, &services->secret,
                  (size_t)services->settings->peers.version_parts);
    *opened = peers;
    db_leases_each(store_begin(services->store), replay_batch, peers);
    registry_make_rings(&peers->registry);
    store_add_periodic_task(services->store, tick, peers);
    TRY(store_commit(services->store));
    return prober_open(services, take_verdict, peers, &peers->prober);
}

void peers_close(struct peers *peers)
{
    if (!peers)
        return;
    prober_close(peers->prober);
    registry_free(&peers->registry);
    quota_free(&peers->moves);
    buffer_free(&peers->changes);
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

static struct problem test_and_list(struct peers *peers, const struct rule_set *rule_set,
                                    const struct registration *registration,
                                    struct registry_entry *entry, const struct caller *caller,
                                    struct lease *lease)
{
    const struct settings *settings = peers->services->settings;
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

    /* One that is listed stays so while it is probed again. The prober lists the others. */
    if (rule_set_find_on(rule_set, RULE_REQUIRE_REACHABLE, &attempt.target) &&
        !prober_check(peers->prober, registration, caller) &&
        !is_at(current, &entry->address, entry->port)) {
        lease->expires_in = 0;
        lease->renew_in = MIN(lease->renew_in, UNLISTED_RENEW_SECONDS);
        return NO_PROBLEM;
    }

    if (moves)
        quota_use(&peers->moves, network, settings->peers.lease, caller->now.steady);
    struct peer *peer = registry_put(registry, current, entry);
    journal_add_entry(&peers->changes, peer, caller->now.wall);
    fill_lease(peer, caller->now, lease);
    return NO_PROBLEM;
}

struct problem peers_register(struct peers *peers, const struct registration *registration,
                              const struct caller *caller, struct arena *arena, struct lease *lease)
{
    const struct settings *settings = peers->services->settings;
    struct registry_entry entry = {
        .handle = secret_handle(&peers->services->secret, &registration->id),
        .address = caller->address,
        .port = registration->port,
        .channel = settings_channel(settings, &registration->channel),
        .version = &registration->version,
        .expires = caller->now.steady + settings->peers.lease,
    };
    const int64_t renew = peers_renew_every(settings) / SECOND;
    struct random jitter = {entry.handle ^ (uint64_t)caller->now.steady};
    *lease = (struct lease){
        .address = caller->address,
        .handle = entry.handle,
        .renew_in = renew - (int64_t)random_below(&jitter, (uint64_t)(renew / 10 + 1)),
        .expires_in = settings->peers.lease / SECOND,
        .contacts.items = arena_alloc(arena, MAX_CONTACTS, sizeof(struct contact)),
    };

    const struct rule_set *rule_set = rules_hold(peers->services->rules);
    peers_lock(peers, caller->now);
    const struct problem problem =
        test_and_list(peers, rule_set, registration, &entry, caller, lease);
    pthread_mutex_unlock(&peers->lock);
    rules_release(peers->services->rules);
    return problem;
}

void peers_leave(struct peers *peers, const struct uuid *id)
{
    const uint64_t handle = secret_handle(&peers->services->secret, id);
    prober_cancel(peers->prober, id);
    pthread_mutex_lock(&peers->lock);
    remove_peer(peers, handle);
    pthread_mutex_unlock(&peers->lock);
}
