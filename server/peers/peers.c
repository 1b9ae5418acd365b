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
    MOST_UNWRITTEN = 32 * 1024 * 1024,
};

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
    db_leases_drop_before(db,
                          store_cautious_wall(peers->parts->store, now, lease) - lease - SECOND);
    if (peers->unwritten.length)
        db_leases_add(db, now.wall, lease,
                      (struct span){peers->unwritten.data, peers->unwritten.length});
    if (!store_commit(peers->parts->store).code || peers->unwritten.length > MOST_UNWRITTEN)
        buffer_free(&peers->unwritten);
}

static void remove_peer(struct peers *peers, uint64_t handle)
{
    if (registry_remove(&peers->registry, handle))
        journal_add_leaving(&peers->changes, handle);
}

struct denial {
    const struct rulebook *book;
    struct table handles;
};

static void note_if_denied(void *context, const struct peer *peer)
{
    struct denial *denial = context;
    const struct subject subject = {&peer->address, &peer->handle, peer->cohort->group->channel.key,
                                    NULL};
    if (book_find(denial->book, RULE_DENY_ADDRESS, &subject))
        table_set_number(&denial->handles, peer->handle, 1);
}

static void remove_denied(struct peers *peers)
{
    struct denial denial = {rules_hold(peers->parts->rules)};
    const uint64_t denials = denial.book->kinds[RULE_DENY_ADDRESS].fingerprint;
    if (denials && denials != peers->denials) {
        pthread_mutex_lock(&peers->lock);
        peers_each(peers, note_if_denied, &denial);
        TABLE_EACH (slot, &denial.handles)
            remove_peer(peers, slot->key);
        pthread_mutex_unlock(&peers->lock);
        table_free(&denial.handles);
    }
    peers->denials = denials;
    rules_release(peers->parts->rules);
}

static bool tend(void *context, struct instant now, bool last)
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
    const struct parts *parts = peers->parts;
    struct instant now = clock_now(parts->clock);
    now.wall = store_cautious_wall(parts->store, now, parts->settings->peers.lease);
    if (!journal_replay(&peers->registry, changes, MIN(lease, parts->settings->peers.lease), now))
        log_write(parts->log, LOG_WARNING,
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
        const struct caller caller = {*address, clock_now(peers->parts->clock)};
        struct arena arena = {0};
        peers_register(peers, registration, &caller, &arena, &(struct lease){0});
        arena_free(&arena);
        return;
    }
    const uint64_t handle = secret_handle(&peers->parts->secret, &registration->id);
    const struct subject subject = {
        address, &handle, settings_channel(peers->parts->settings, &registration->channel)->key};
    const struct rule *rule =
        book_find_on(rules_hold(peers->parts->rules), RULE_REQUIRE_REACHABLE, &subject);
    if (rule) {
        rule_count(rule);
        pthread_mutex_lock(&peers->lock);
        if (is_at(registry_find(&peers->registry, handle, address_is_ipv4(address)), address,
                  registration->port))
            remove_peer(peers, handle);
        pthread_mutex_unlock(&peers->lock);
    }
    rules_release(peers->parts->rules);
}

struct problem peers_open(const struct parts *parts, struct peers **opened)
{
    struct peers *peers = memory_alloc(1, sizeof *peers);
    peers->parts = parts;
    pthread_mutex_init(&peers->lock, NULL);
    registry_init(&peers->registry, &parts->secret, (size_t)parts->settings->peers.version_parts);
    *opened = peers;
    db_leases_each(store_begin(parts->store), replay_batch, peers);
    registry_make_rings(&peers->registry);
    store_add_chore(parts->store, tend, peers);
    TRY(store_commit(parts->store));
    return prober_open(parts, take_verdict, peers, &peers->prober);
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

static void fill_lease(const struct peer *peer, struct instant now, struct lease *lease)
{
    const struct peer *contacts[MOST_CONTACTS];
    lease->count = peer->cohort->group->peers;
    lease->contacts.count = registry_contacts(peer, contacts);
    for (size_t i = 0; i < lease->contacts.count; i++)
        lease->contacts.items[i] = (struct contact){contacts[i]->address, contacts[i]->port,
                                                    now.wall + contacts[i]->expires - now.steady};
}

static struct problem test_and_list(struct peers *peers, const struct rulebook *book,
                                    const struct registration *registration,
                                    struct listing *listing, const struct caller *caller,
                                    struct lease *lease)
{
    const struct settings *settings = peers->parts->settings;
    struct registry *registry = &peers->registry;
    struct peer *current =
        registry_find(registry, listing->handle, address_is_ipv4(&listing->address));
    if (current) {
        ring_prefetch(&current->near);
        ring_prefetch(&current->far);
    }
    locate(peers, current, registration->location, listing);

    const uint64_t network = address_network(&listing->address);
    const bool moves = registry_is_move(registry, current, listing);
    struct new_name channel = {"channel", *listing->channel};
    const struct attempt attempt = {
        .action = ACTION_REGISTER,
        .subject = {&listing->address, &listing->handle, listing->channel->key, NULL},
        .steady = caller->now.steady,
        .version = listing->version,
        .names = {&channel,
                  moves && strcmp(channel.name.key, settings->peers.default_channel.key) != 0},
        .crowd = registry_crowd(registry, current, listing),
        .port = listing->port,
        .moves = moves ? &peers->moves : NULL,
    };
    TRY(rules_test(book, settings, &attempt));

    /* One that is listed stays so while it is probed again. The prober lists the others. */
    if (book_find_on(book, RULE_REQUIRE_REACHABLE, &attempt.subject) &&
        !prober_check(peers->prober, registration, caller) &&
        !is_at(current, &listing->address, listing->port)) {
        lease->expires_in = 0;
        lease->renew_in = MIN(lease->renew_in, UNLISTED_RENEW_SECONDS);
        return NO_PROBLEM;
    }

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
    const int64_t renew = peers_renew_every(settings) / SECOND;
    struct random jitter = {listing.handle ^ (uint64_t)caller->now.steady};
    *lease = (struct lease){
        .address = caller->address,
        .handle = listing.handle,
        .renew_in = renew - (int64_t)random_below(&jitter, (uint64_t)(renew / 10 + 1)),
        .expires_in = settings->peers.lease / SECOND,
        .contacts.items = arena_alloc(arena, MOST_CONTACTS, sizeof(struct contact)),
    };

    const struct rulebook *book = rules_hold(peers->parts->rules);
    peers_lock(peers, caller->now);
    const struct problem problem =
        test_and_list(peers, book, registration, &listing, caller, lease);
    pthread_mutex_unlock(&peers->lock);
    rules_release(peers->parts->rules);
    return problem;
}

void peers_leave(struct peers *peers, const struct uuid *id)
{
    const uint64_t handle = secret_handle(&peers->parts->secret, id);
    prober_cancel(peers->prober, id);
    pthread_mutex_lock(&peers->lock);
    remove_peer(peers, handle);
    pthread_mutex_unlock(&peers->lock);
}
