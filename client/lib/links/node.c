#include "client/lib/links/events.h"
#include "client/lib/links/teleports.h"

#include <assert.h>
#include <sodium.h>
#include <stdlib.h>

enum {
    /* The milliseconds between ticks, while something is going on and otherwise. */
    BUSY_TICK = 10,
    IDLE_TICK = 100,
    UNRELIABLE_PER_SECOND = 2000, /* for one link */
    DEFAULT_MAX_LINKS = 64,
};

static_assert((int)MUSTER_MAX_UNRELIABLE_BYTES == (int)MAX_LINK_REST_BYTES, "it fills a datagram");

static struct peer_link *link_of(struct link *in_node)
{
    return CONTAINER_OF(in_node, struct peer_link, in_node);
}

struct link_node *link_node_new(const struct muster_options *options,
                                const struct muster_link_options *link_options,
                                const struct link_host *host, int64_t steady)
{
    struct link_node *node = memory_alloc(1, sizeof *node);
    node->options = *link_options;
    if (!node->options.max_links)
        node->options.max_links = DEFAULT_MAX_LINKS;
    node->user = options->user;
    node->on_error = options->on_error;
    node->host = *host;
    node->key = key_pair_random();
    node->lock = monitor_new();
    node->now = node->ticked_at = steady;
    randombytes_buf(&node->random, sizeof node->random);
    return node;
}

void link_node_say_goodbye(struct link_node *node)
{
    monitor_lock(node->lock);
    node->is_closing = true;
    while (node->links.first) {
        peer_link_end(link_of(node->links.first), "this peer is closing", GOODBYE_CLOSED);
        peer_link_close(link_of(node->links.first));
    }
    session_say_goodbye(node);
    monitor_unlock(node->lock);
}

void link_node_free(struct link_node *node)
{
    link_node_say_goodbye(node);
    departures_free(node);
    events_discard(node);
    table_free(&node->by_handle);
    table_free(&node->by_index);
    quota_free(&node->cut_off);
    quota_free(&node->unreachable);
    quota_free(&node->handshakes);
    monitor_free(node->lock);
    free(node->other_sessions);
    sodium_memzero(node, sizeof *node);
    free(node);
}

const struct public_key *link_node_key(const struct link_node *node)
{
    return &node->key.public_key;
}

/* Releases the lock after the game or the worker has given the node something to do. */
static void unlock_and_wake(struct link_node *node)
{
    node->host.wake(node->host.context);
    monitor_unlock(node->lock);
}

void link_node_set_lease(struct link_node *node, const struct link_lease *lease)
{
    monitor_lock(node->lock);
    /* A contact with a new key has started anew, so its failures are of the past. */
    for (size_t i = 0; i < lease->contact_count; i++) {
        const struct link_contact *known = link_node_contact(node, lease->contacts[i].handle);
        if (!known || !public_key_equal(&known->key, &lease->contacts[i].key))
            quota_clear(&node->unreachable, lease->contacts[i].handle);
    }
    node->has_lease = true;
    node->handle = lease->handle;
    node->contact_count = lease->contact_count;
    memcpy(node->contacts, lease->contacts, sizeof node->contacts);
    session_set_lease(node, lease);
    unlock_and_wake(node);
}

static void receive(struct link_node *node, const struct endpoint *from,
                    const struct packet *datagram)
{
    uint8_t plain[MAX_DATAGRAM_BYTES];
    struct packet message;
    struct peer_link *link = table_pointer(&node->by_index, datagram->index);
    uint16_t via = 0;
    const bool is_relayed = session_is_at(node, from, &via);
    if (datagram->kind == PACKET_WELCOME || datagram->kind == PACKET_SESSION_DATA) {
        if (session_receive(node, via, datagram, plain, &message))
            handshake_receive(node, via, &message);
    } else if (datagram->kind == PACKET_LINK_DATA && link &&
               (is_relayed || !node->options.relay_only)) {
        peer_link_receive(link, datagram, is_relayed ? NULL : from, via);
    } else {
        node->dropped++;
    }
}

void link_node_receive(struct link_node *node, const struct endpoint *from, struct span datagram,
                       int64_t steady)
{
    monitor_lock(node->lock);
    node->now = steady;
    struct packet packet;
    if (datagram.length <= MAX_DATAGRAM_BYTES && packet_read(datagram, &packet))
        receive(node, from, &packet);
    else
        node->dropped++;
    monitor_unlock(node->lock);
}

/* Returns whether any link has something going on. */
static bool tick_links(struct link_node *node, bool ticks_all)
{
    bool is_busy = false;
    for (struct link *each = node->links.first, *next; each; each = next) {
        next = each->next;
        struct peer_link *link = link_of(each);
        if (!link->ending && (ticks_all || link->has_work))
            peer_link_tick(link);
        is_busy |=
            !link->is_confirmed || link->stream.is_sending || node->now - link->used_at < SECOND;
        if (link->ending)
            peer_link_close(link);
    }
    return is_busy;
}

int64_t link_node_tick(struct link_node *node, int64_t steady)
{
    monitor_lock(node->lock);
    node->now = steady;
    const bool ticks_all = steady - node->ticked_at >= BUSY_TICK / 2;
    /* Time for which the process stood still is not held against other peers. */
    const int64_t elapsed = ticks_all ? MIN(steady - node->ticked_at, SECOND) : 0;
    associations_tick(steady);
    session_tick(node);
    if (ticks_all)
        node->ticked_at = steady;
    /* The links take turns at being first, and so share the relay's rate. */
    if (ticks_all && node->links.first)
        list_append(&node->links, node->links.first);
    const bool is_busy = tick_links(node, ticks_all);
    departures_tick(node, elapsed);
    arrivals_tick(node, elapsed);
    const bool has_more = tick_links(node, false) || is_busy || node->departures.first;
    monitor_unlock(node->lock);
    return has_more ? BUSY_TICK : IDLE_TICK;
}

void link_node_poll(struct link_node *node)
{
    monitor_lock(node->lock);
    if (!node->events.first) {
        monitor_unlock(node->lock);
        return;
    }
    events_run(node);
    unlock_and_wake(node);
}

void link_node_start_closing(struct link_node *node)
{
    monitor_lock(node->lock);
    node->is_closing = true;
    events_discard(node);
    unlock_and_wake(node);
}

bool link_node_is_flushed(struct link_node *node)
{
    bool is_flushed = true;
    monitor_lock(node->lock);
    LIST_EACH (each, &node->links)
        is_flushed &= !link_of(each)->stream.is_sending ||
                      (link_of(each)->is_confirmed && link_of(each)->paths.unanswered > 2);
    monitor_unlock(node->lock);
    return is_flushed;
}

enum muster_status link_node_connect(struct link_node *node, uint64_t handle)
{
    struct peer_link *link;
    monitor_lock(node->lock);
    const enum muster_status status = peer_link_need(node, handle, &link);
    if (status == MUSTER_OK && link->is_confirmed)
        events_add_path(link);
    unlock_and_wake(node);
    return status;
}

void link_node_disconnect(struct link_node *node, uint64_t handle, int64_t refused_for)
{
    monitor_lock(node->lock);
    struct peer_link *link = peer_link_find(node, handle);
    if (link)
        peer_link_leave(link, refused_for ? GOODBYE_CUT_OFF : GOODBYE_CLOSED);
    quota_clear(&node->cut_off, handle);
    if (refused_for)
        quota_use(&node->cut_off, handle, refused_for, node->now);
    unlock_and_wake(node);
}

static enum muster_status send_message(struct peer_link *link, struct span message, bool reliable)
{
    struct link_node *node = link->node;
    if (reliable || !link->is_confirmed || message.length > MUSTER_MAX_UNRELIABLE_BYTES) {
        if (link->stream.queued_bytes + message.length > MAX_QUEUED_PER_LINK ||
            node->queued_bytes + message.length > MAX_QUEUED)
            return MUSTER_BUSY;
        stream_add(link, &(struct packet){PACKET_MESSAGE, .rest = message});
        return MUSTER_OK;
    }
    const bool is_relayed = !link->paths.direct;
    if (token_bucket_is_empty(&link->unreliable, node->now) ||
        (is_relayed && token_bucket_is_empty(&node->relayed, node->now)))
        return MUSTER_BUSY;
    token_bucket_take(&link->unreliable, 1, UNRELIABLE_PER_SECOND, node->now);
    if (is_relayed)
        peer_link_count_relayed(link, message.length);
    link->used_at = node->now;
    link->paths.is_busy = true;
    peer_link_send(link, &(struct packet){PACKET_UNRELIABLE, .rest = message});
    return MUSTER_OK;
}

enum muster_status link_node_send(struct link_node *node, uint64_t handle, struct span message,
                                  bool reliable)
{
    struct peer_link *link;
    monitor_lock(node->lock);
    enum muster_status status = peer_link_need(node, handle, &link);
    if (status == MUSTER_OK)
        status = send_message(link, message, reliable);
    unlock_and_wake(node);
    return status;
}

enum muster_path link_node_path(struct link_node *node, uint64_t handle, int64_t *round_trip)
{
    monitor_lock(node->lock);
    const struct peer_link *link = peer_link_find(node, handle);
    const enum muster_path path = link && !link->ending ? peer_link_path(link) : MUSTER_NO_PATH;
    *round_trip = path ? link->paths.round_trip : 0;
    monitor_unlock(node->lock);
    return path;
}

uint64_t link_node_dropped(struct link_node *node)
{
    monitor_lock(node->lock);
    const uint64_t dropped = node->dropped;
    monitor_unlock(node->lock);
    return dropped;
}

enum muster_status link_node_teleport(struct link_node *node, const uint64_t *to,
                                      const struct muster_creature *creature)
{
    if (!node->options.on_departure || !teleport_name_is_valid(span_of(creature->name)))
        return MUSTER_INVALID;
    uint8_t hash[PACKET_HASH_BYTES];
    crypto_hash_sha256(hash, creature->code, creature->code_length);
    monitor_lock(node->lock);
    const enum muster_status status = departures_add(node, to, creature, hash);
    unlock_and_wake(node);
    return status;
}
