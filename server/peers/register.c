/* A registration: its tests, its place in the registry, and its lease. */
#include "base/random.h"
#include "server/peers/state.h"
#include "server/rules/limit_factor.h"

#include <inttypes.h>
#include <string.h>

enum {
    PROBED_RENEW_SECONDS = 15,
    MAX_ROOM_SIZE = 16,
    ROOM_CHANGES_PER_PEER = 16,
    MAX_PER_WIDE_NETWORK = 1024, /* while the registry is half full */
};

/* One registration on its way through the lock. */
struct registering {
    const struct registration *registration;
    const struct caller *caller;
    const struct settings *settings;
    const struct name *channel;
    struct registry_entry entry;
    uint32_t current_number;
    const struct peer *current; /* the handle's peer in this address family, or NULL */
};

static void locate(const struct peers *peers, struct registering *registering)
{
    const struct peer *current = registering->current;
    struct registry_entry *entry = &registering->entry;
    if (current && current->located && address_equal(&current->address, &entry->address))
        entry->place = (struct place){current->cell, current->country};
    else
        entry->place = geo_locate(peers->services->geo, &entry->address);
    entry->located = entry->place.cell != PLACE_NOWHERE;
    if (!entry->located && registering->registration->location)
        entry->place.cell = place_cell(registering->registration->location);
}

/* Returns how many peers the caller's network has, or -1 if this one takes the place of another. */
static int64_t peers_on_network(const struct peers *peers, const struct registering *registering)
{
    const struct endpoints *endpoints = &peers->registry.endpoints;
    const struct registry_entry *entry = &registering->entry;
    const struct peer *current = registering->current;
    if ((current && address_network(&current->address) == address_network(&entry->address)) ||
        endpoints_find(endpoints, &entry->address, entry->port))
        return -1;
    return endpoints_on_network(endpoints, &entry->address);
}

/* Returns the quota that the registration counts against, or NULL for a plain renewal.
 *
 * A move gives a peer new contacts, so the rules limit moves. But in a game with a channel for each
 * room, the players behind one address would soon use up its moves, and a room shows few addresses.
 * So for each of its peers beyond the first, a network may make ROOM_CHANGES_PER_PEER switches to
 * channels of under MAX_ROOM_SIZE peers, which do not count as moves. */
static struct quota *quota_for(struct peers *peers, const struct registering *registering)
{
    const struct peer *current = registering->current;
    const struct registry_entry *entry = &registering->entry;
    if (!current || !peer_is_at(current, &entry->address, entry->port) ||
        current->cell != entry->place.cell)
        return &peers->moves;
    const struct line_group *group = entry->version_group->group;
    if (current->version_group->group == group)
        return NULL;
    const int64_t others = endpoints_on_network(&peers->registry.endpoints, &entry->address) - 1;
    const bool is_room_change =
        others && group->peers < MAX_ROOM_SIZE &&
        !quota_wait(&peers->room_changes, address_network(&entry->address),
                    others * ROOM_CHANGES_PER_PEER, registering->caller->now.steady);
    return is_room_change ? &peers->room_changes : &peers->moves;
}

/* Refuses a new peer, channel or version that does not fit in peers.max_memory. Renewals always
 * pass, so nobody is pushed out. An IPv6 /48 has 65,536 networks, so once half of that memory is in
 * use, a /48 with MAX_PER_WIDE_NETWORK peers may add no more. */
static struct problem test_memory(const struct peers *peers, const struct registering *registering)
{
    const int64_t max = registering->settings->peers.max_memory;
    const bool is_new_group = registering->entry.version_group->holds == 1;
    if (!max || (registering->current && !is_new_group))
        return NO_PROBLEM;
    const int64_t bytes = registry_bytes(&peers->registry);
    const int64_t wait = settings_renew_interval(registering->settings);
    if (bytes >= max)
        return problem_for(wait, PROBLEM_UNAVAILABLE,
                           "the server has no memory for another peer, channel or version "
                           "(peers.max_memory)");
    const int64_t limit = caller_limit(registering->caller, MAX_PER_WIDE_NETWORK);
    if (bytes < max / 2 ||
        endpoints_on_wide_network(&peers->registry.endpoints, &registering->entry.address) < limit)
        return NO_PROBLEM;
    return problem_at_limit("peers.max_memory",
                            problem_for(wait, PROBLEM_TOO_MANY_PEERS,
                                        "an IPv6 /48 may have %" PRId64
                                        " peers while half of peers.max_memory is in use",
                                        limit));
}

static void fill_lease(const struct registry *registry, uint32_t peer, struct instant now,
                       struct lease *lease)
{
    const struct peer *contacts[MAX_CONTACTS];
    lease->count = registry_peer(registry, peer)->version_group->group->peers;
    lease->contacts.count = registry_contacts(registry, peer, contacts);
    for (size_t i = 0; i < lease->contacts.count; i++)
        lease->contacts.items[i] = (struct contact){contacts[i]->address, contacts[i]->port,
                                                    now.wall + contacts[i]->expires - now.steady};
}

static struct problem test_and_put(struct peers *peers, const struct registering *registering,
                                   struct lease *lease)
{
    const struct settings *settings = registering->settings;
    const struct registry_entry *entry = &registering->entry;
    const struct instant now = registering->caller->now;
    struct quota *quota = quota_for(peers, registering);
    struct new_name channel = {"channel", *registering->channel};
    const struct attempt attempt = {
        .action = ACTION_REGISTER,
        .target = {&entry->address, &entry->handle, channel.name.key, NULL},
        .steady = now.steady,
        .version = &registering->registration->version,
        .names = {&channel,
                  quota && strcmp(channel.name.key, settings->peers.default_channel.key) != 0},
        .peers_on_network = peers_on_network(peers, registering),
        .port = entry->port,
        .moves = quota == &peers->moves ? quota : NULL,
    };
    TRY(rules_test(peers->rule_set, settings, &attempt));
    TRY(test_memory(peers, registering));

    /* A registered peer stays registered while it is probed again. Any other is registered by
     * peers_finish_probe(). */
    if (rule_set_find_on(peers->rule_set, RULE_REQUIRE_REACHABLE, &attempt.target) &&
        !prober_check(peers->prober, registering->registration, registering->caller) &&
        !peer_is_at(registering->current, &entry->address, entry->port)) {
        lease->expires_in = 0;
        lease->renew_in = MIN(lease->renew_in, PROBED_RENEW_SECONDS);
        return NO_PROBLEM;
    }

    if (quota)
        quota_use(quota, address_network(&entry->address), settings->peers.lease, now.steady);
    const uint32_t peer = registry_put(&peers->registry, registering->current_number, entry);
    lease_journal_add_registration(&peers->journal, registry_peer(&peers->registry, peer),
                                   now.wall);
    fill_lease(&peers->registry, peer, now, lease);
    return NO_PROBLEM;
}

static struct problem register_locked(struct peers *peers, struct registering *registering,
                                      struct lease *lease)
{
    struct registry *registry = &peers->registry;
    struct registry_entry *entry = &registering->entry;
    registering->current_number =
        registry_find(registry, entry->handle, address_is_ipv4(&entry->address));
    const struct peer *current = registry_peer(registry, registering->current_number);
    registering->current = current;
    if (current)
        registry_prefetch_contacts(registry, registering->current_number);
    locate(peers, registering);
    entry->version_group =
        groups_hold(&registry->groups, registering->channel, &registering->registration->version,
                    current ? current->version_group : NULL);
    const struct problem problem = test_and_put(peers, registering, lease);
    groups_release(&registry->groups, entry->version_group);
    return problem;
}

struct problem peers_register(struct peers *peers, const struct registration *registration,
                              const struct caller *caller, struct arena *arena, struct lease *lease)
{
    const struct settings *settings = services_settings(peers->services);
    const uint64_t handle = secret_handle(&peers->services->secret, &registration->id);
    struct registering registering = {
        .registration = registration,
        .caller = caller,
        .settings = settings,
        .channel = settings_channel(settings, &registration->channel),
        .entry = {.handle = handle,
                  .address = caller->address,
                  .port = registration->port,
                  .expires = caller->now.steady + settings->peers.lease},
    };
    const int64_t renew = settings_renew_interval(settings) / SECOND;
    struct random jitter = {handle ^ (uint64_t)caller->now.steady};
    *lease = (struct lease){
        .address = caller->address,
        .handle = handle,
        .renew_in = renew - (int64_t)random_below(&jitter, (uint64_t)(renew / 10 + 1)),
        .expires_in = settings->peers.lease / SECOND,
        .contacts.items = arena_alloc(arena, MAX_CONTACTS, sizeof(struct contact)),
    };
    peers_lock(peers, caller->now);
    const struct problem problem = register_locked(peers, &registering, lease);
    peers_unlock(peers);
    return problem;
}

void peers_leave(struct peers *peers, const struct uuid *id)
{
    const uint64_t handle = secret_handle(&peers->services->secret, id);
    prober_cancel(peers->prober, id);
    pthread_mutex_lock(&peers->lock);
    peers_remove(peers, handle);
    peers_unlock(peers);
}

void peers_finish_probe(void *context, const struct registration *registration,
                        const struct address *address, bool reached)
{
    struct peers *peers = context;
    if (reached) {
        const struct caller caller = {
            *address, clock_now(peers->services->clock),
            limit_factor(peers->rules, services_settings(peers->services), address)};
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
        const uint32_t peer = registry_find(&peers->registry, handle, address_is_ipv4(address));
        if (peer_is_at(registry_peer(&peers->registry, peer), address, registration->port))
            peers_remove(peers, handle);
    }
    peers_unlock(peers);
}
