/* A registration: its tests, its place in the registry, and its lease. */
#include "base/random.h"
#include "server/peers/state.h"
#include "server/rules/limit_factor.h"

#include <inttypes.h>
#include <string.h>

enum {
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
    struct arena *arena;
    struct new_names names; /* those of its listing, and then its channel */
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
        (!entry->key && endpoints_find(endpoints, &entry->address, entry->port)))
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

/* Refuses a new peer, channel, version or listing that does not fit in peers.max_memory. Renewals
 * always pass, so nobody is pushed out. An IPv6 /48 has 65,536 networks, so once half of that
 * memory is in use, a /48 with MAX_PER_WIDE_NETWORK peers may add no more. */
static struct problem test_memory(const struct peers *peers, const struct registering *registering)
{
    const int64_t max = registering->settings->peers.max_memory;
    const bool is_new_group = registering->entry.version_group->holds == 1;
    const struct peer *current = registering->current;
    const bool is_new_listing =
        registering->entry.listing.length && !(current && current->has_listing);
    if (!max || (current && !is_new_group && !is_new_listing))
        return NO_PROBLEM;
    const int64_t bytes = registry_bytes(&peers->registry);
    const int64_t wait = settings_renew_interval(registering->settings);
    if (bytes >= max)
        return problem_for(wait, PROBLEM_UNAVAILABLE,
                           "the server has no memory for another peer, channel, version or "
                           "listing (peers.max_memory)");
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

/* A caller without a key knows a contact only by its endpoint. So it is not given one that has no
 * public endpoint, or that shares it with the caller or with an earlier contact. */
static bool has_own_endpoint(const struct peer *contact, const struct peer *caller,
                             const struct lease *lease)
{
    for (size_t i = 0; i < lease->contacts.count; i++)
        if (peer_is_at(contact, &lease->contacts.items[i].address, lease->contacts.items[i].port))
            return false;
    return !contact->relay_only && !peer_is_at(contact, &caller->address, caller->port);
}

static void fill_lease(const struct registry *registry, uint32_t number,
                       const struct registering *registering, struct lease *lease)
{
    const struct peer *peer = id_pool_item(&registry->peers, number);
    const struct instant now = registering->caller->now;
    uint32_t contacts[MAX_CONTACTS];
    const size_t count = registry_contacts(registry, number, contacts);
    lease->count = peer->version_group->group->peers;
    bool has_met_key = false;
    for (size_t i = 0; i < count; i++) {
        const struct peer *other = id_pool_item(&registry->peers, contacts[i]);
        has_met_key |= other->has_key;
        if (peer->has_key ? peer->relay_only && !other->has_key
                          : has_met_key && !has_own_endpoint(other, peer, lease))
            continue;
        struct contact *contact = &lease->contacts.items[lease->contacts.count++];
        contact->address = other->relay_only ? address_of_ipv4((uint8_t[4]){0}) : other->address;
        contact->port = other->relay_only ? 0 : other->port;
        contact->expires = now.wall + other->expires - now.steady;
        if (peer->has_key && other->has_key) {
            contact->handle = ARENA_CLONE(registering->arena, &other->handle);
            contact->key =
                ARENA_CLONE(registering->arena, key_pages_get(&registry->keys, contacts[i]));
            contact->rendezvous_number = key_pages_rendezvous(&registry->keys, contacts[i]);
        }
    }
}

/* The caller holds the lock. A session with another server is for that server to doubt. */
static bool has_session(const struct peers *peers, uint64_t handle, const struct public_key *key)
{
    if (!key || !peers->sessions.is_live)
        return false;
    const uint64_t key_id = peers_key_id(peers, handle, key);
    const uint32_t number = registry_find_any(&peers->registry, handle);
    const struct public_key *elsewhere =
        peers_other_rendezvous(peers, number) ? registry_key(&peers->registry, number) : NULL;
    return peers->sessions.is_live(peers->sessions.context, handle, key_id) ||
           quota_wait(&peers->reached, key_id, 1, clock_now(peers->services->clock).steady) ||
           (elsewhere && public_key_equal(key, elsewhere));
}

/* A registered peer stays registered while it is probed again. Any other is registered by
 * peers_finish_probe(), or when it calls again after it has opened a session. */
static bool is_reachable(struct peers *peers, const struct registering *registering)
{
    const struct registry_entry *entry = &registering->entry;
    if (has_session(peers, entry->handle, entry->key) ||
        prober_check(peers->prober, registering->registration, registering->caller) ||
        peer_is_at(registering->current, &entry->address, entry->port))
        return true;
    if (entry->key)
        quota_use(&peers->awaited, entry->handle, AWAITED_SECONDS * SECOND,
                  registering->caller->now.steady);
    return false;
}

/* A peer keeps its rendezvous for as long as that server lives. */
static void prepare_to_share(struct peers *peers, struct registry_entry *entry, int64_t wall)
{
    entry->stamp = stamps_issue(&peers->stamps, &peers->registry, entry, wall);
    if (!entry->key)
        return;
    entry->rendezvous =
        peers_other_rendezvous(peers, registry_find_any(&peers->registry, entry->handle));
    if (!entry->rendezvous)
        entry->rendezvous = peers->own_rendezvous;
}

static struct problem test_and_put(struct peers *peers, struct registering *registering,
                                   struct lease *lease)
{
    const struct settings *settings = registering->settings;
    const struct registry_entry *entry = &registering->entry;
    const struct instant now = registering->caller->now;
    struct quota *quota = quota_for(peers, registering);
    const char *channel = registering->channel->key;
    const bool is_new_channel = quota && strcmp(channel, settings->peers.default_channel.key) != 0;
    const struct attempt attempt = {
        .action = ACTION_REGISTER,
        .target = {&entry->address, &entry->handle, channel, NULL},
        .steady = now.steady,
        .version = &registering->registration->version,
        .names = {registering->names.items, registering->names.count - !is_new_channel},
        .peers_on_network = peers_on_network(peers, registering),
        .port = entry->port,
        .moves = quota == &peers->moves ? quota : NULL,
    };
    TRY(rules_test(peers->rule_set, settings, &attempt));
    TRY(test_memory(peers, registering));

    if (rule_set_find_on(peers->rule_set, RULE_REQUIRE_REACHABLE, &attempt.target) &&
        !is_reachable(peers, registering)) {
        lease->expires_in = 0;
        lease->renew_in = MIN(lease->renew_in, PROBED_RENEW_SECONDS);
        return NO_PROBLEM;
    }

    if (quota)
        quota_use(quota, address_network(&entry->address), settings->peers.lease, now.steady);
    if (store_is_shared(peers->services->store))
        prepare_to_share(peers, &registering->entry, now.wall);
    lease->rendezvous_number = entry->rendezvous;
    const uint32_t peer = registry_put(&peers->registry, registering->current_number, entry);
    lease_journal_add_registration(&peers->journal, entry, now.wall);
    fill_lease(&peers->registry, peer, registering, lease);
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

static struct problem read_key_and_listing(struct registering *registering)
{
    const struct registration *registration = registering->registration;
    if (registration->relay_only && !registration->key)
        return problem_in("relay_only", PROBLEM_INVALID_FIELD, "relay_only needs a key");
    registering->entry.key = registration->key;
    registering->entry.relay_only = registration->relay_only;
    if (registration->listing) {
        TRY(server_listing_check(registering->arena, registration->listing, &registering->names));
        registering->entry.listing = server_listing_pack(registering->arena, registration->listing);
    }
    return NO_PROBLEM;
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
        .arena = arena,
        .entry = {.handle = handle,
                  .address = caller->address,
                  .port = registration->port,
                  .expires = caller->now.steady + settings->peers.lease},
    };
    TRY(read_key_and_listing(&registering));
    *ARENA_PUSH(arena, registering.names) = (struct new_name){"channel", *registering.channel};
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
    if (rule && !has_session(peers, handle, registration->key)) {
        rule_count(rule);
        const uint32_t peer = registry_find(&peers->registry, handle, address_is_ipv4(address));
        if (peer_is_at(registry_peer(&peers->registry, peer), address, registration->port))
            peers_remove(peers, handle);
    }
    peers_unlock(peers);
}
