#include "client/lib/links/events.h"

#include <sodium.h>

/* How often the path in use is checked. */
#define BUSY_INTERVAL SECOND
#define IDLE_INTERVAL (5 * SECOND)
#define FIRST_SEARCH_INTERVAL (10 * SECOND)
#define PROOF_LIFETIME (15 * SECOND)
/* The low bits of a probe's number are the time at which it was sent. */
#define TIME_MASK UINT64_C(0xffff)

enum {
    BURST = 5,
    FIRST_PROBE_GAP = 100, /* milliseconds. It doubles within a burst */
    CLAIMED_ALLOWANCE = 8,
    PROVEN_ALLOWANCE = 4 * BURST,
    REPLIES = 6,
    SILENT_PORTS_PER_ADDRESS = 3,
    MAX_ANNOUNCED = 12,
    ANNOUNCEMENTS = 3,
    ANNOUNCEMENT_GAP = 300,
    CHECKS_BEFORE_FALLBACK = 4,
    ASKS_FOR_ADDRESSES = 1, /* the code of ADDRESSES */
};

static uint64_t new_token(void)
{
    uint64_t token;
    randombytes_buf(&token, sizeof token);
    return token & ~TIME_MASK;
}

/* A NULL candidate stands for the relay. */
static void send_probe(struct peer_link *link, const struct path_candidate *candidate)
{
    const uint64_t token = candidate ? candidate->token : link->paths.relay_token;
    const uint64_t number = token | ((uint64_t)link->node->now & TIME_MASK);
    peer_link_send_to(link, &(struct packet){PACKET_PROBE, .number = number},
                      candidate ? &candidate->endpoint : NULL);
}

static struct path_candidate *find(struct link_paths *paths, const struct endpoint *endpoint)
{
    for (size_t i = 0; i < paths->count; i++)
        if (endpoint_equal(&paths->candidates[i].endpoint, endpoint))
            return &paths->candidates[i];
    return NULL;
}

/* Only a candidate that has echoed makes room, or new claims could earn probes without end. */
static struct path_candidate *find_room(struct link_paths *paths, const struct endpoint *endpoint)
{
    struct path_candidate *replaceable = NULL;
    size_t silent_ports = 0;
    for (struct path_candidate *each = paths->candidates; each < paths->candidates + paths->count;
         each++) {
        silent_ports +=
            !each->has_echoed && address_equal(&each->endpoint.address, &endpoint->address);
        if (each->has_echoed && each != paths->direct)
            replaceable = each;
    }
    if (silent_ports >= SILENT_PORTS_PER_ADDRESS)
        return NULL;
    return paths->count < MAX_CANDIDATES ? &paths->candidates[paths->count++] : replaceable;
}

/* Returns NULL if the endpoint gets no probes. */
static struct path_candidate *find_or_add(struct link_paths *paths, const struct endpoint *endpoint)
{
    struct path_candidate *candidate = find(paths, endpoint);
    if (candidate || !endpoint->port || !address_is_unicast(&endpoint->address))
        return candidate;
    candidate = find_room(paths, endpoint);
    if (candidate)
        *candidate = (struct path_candidate){*endpoint, new_token(), .allowance = CLAIMED_ALLOWANCE,
                                             .replies_left = REPLIES};
    return candidate;
}

/* Accepts NULL. A burst is not repeated until its last probe has had time to return. */
static void start_burst(struct peer_link *link, struct path_candidate *candidate)
{
    if (!candidate || candidate == link->paths.direct || candidate->burst ||
        link->node->now < candidate->next_probe)
        return;
    candidate->burst = MIN(BURST, candidate->allowance);
}

static void announce(struct peer_link *link, bool asks)
{
    const struct link_node *node = link->node;
    struct address locals[4 * MAX_ANNOUNCED];
    const size_t local_count =
        node->host.local_addresses(node->host.context, locals, COUNT_OF(locals));
    uint8_t list[MAX_ANNOUNCED * ENDPOINT_BYTES];
    packet_write_endpoint(&node->session.public_endpoint, list);
    size_t count = 1;
    for (size_t i = 0; i < local_count && count < MAX_ANNOUNCED; i++)
        if (address_is_unicast(&locals[i]) && !address_is_loopback(&locals[i]))
            packet_write_endpoint(&(struct endpoint){locals[i], node->host.port},
                                  list + ENDPOINT_BYTES * count++);
    peer_link_send_to(link,
                      &(struct packet){PACKET_ADDRESSES, .code = asks ? ASKS_FOR_ADDRESSES : 0,
                                       .rest = span_of_bytes(list, count * ENDPOINT_BYTES)},
                      NULL);
}

void paths_search(struct peer_link *link)
{
    struct link_paths *paths = &link->paths;
    if (!link->association || paths->is_relay_only)
        return;
    paths->announcements_left = ANNOUNCEMENTS;
    paths->next_announcement = link->node->now;
    paths->next_search = link->node->now + (FIRST_SEARCH_INTERVAL << MIN(paths->searches, 5));
    paths->searches++;
    for (size_t i = 0; i < paths->count; i++)
        start_burst(link, &paths->candidates[i]);
}

void paths_start(struct peer_link *link, const struct endpoint *introduced)
{
    struct link_paths *paths = &link->paths;
    *paths =
        (struct link_paths){.is_relay_only = link->node->options.relay_only || !introduced->port,
                            .relay_token = new_token(),
                            .echoed_at = link->node->now - IDLE_INTERVAL};
    if (!paths->is_relay_only)
        find_or_add(paths, introduced);
    paths_search(link);
}

static void use_path(struct peer_link *link, struct path_candidate *direct)
{
    struct link_paths *paths = &link->paths;
    const bool is_other_kind = !paths->direct != !direct;
    paths->direct = direct;
    paths->unanswered = paths->searches = 0;
    if (is_other_kind)
        events_add_path(link);
}

static void check_path(struct peer_link *link)
{
    struct link_paths *paths = &link->paths;
    const int64_t patience = paths->unanswered > CHECKS_BEFORE_FALLBACK
                                 ? SECOND
                                 : 200 + 2 * (paths->round_trip ? paths->round_trip : 100);
    const int64_t due = paths->unanswered
                            ? paths->checked_at + patience
                            : paths->echoed_at + (paths->is_busy ? BUSY_INTERVAL : IDLE_INTERVAL);
    if (link->node->now < due)
        return;
    /* The cause may be that this peer's NAT has forgotten it, or that the server has restarted. */
    if (paths->unanswered >= 2)
        session_check(link->node, link->via);
    if (paths->unanswered >= 2 && !paths->direct)
        handshake_find_server(link);
    if (paths->direct && paths->unanswered >= CHECKS_BEFORE_FALLBACK) {
        use_path(link, NULL);
        paths->round_trip = 0;
        paths_search(link);
    }
    paths->unanswered++;
    paths->checked_at = link->node->now;
    send_probe(link, paths->direct);
}

void paths_tick(struct peer_link *link)
{
    struct link_paths *paths = &link->paths;
    const int64_t now = link->node->now;
    check_path(link);
    if (!paths->direct && now >= paths->next_search)
        paths_search(link);
    if (paths->announcements_left && now >= paths->next_announcement) {
        announce(link, true);
        paths->announcements_left--;
        paths->next_announcement = now + ANNOUNCEMENT_GAP + paths->round_trip;
    }
    for (struct path_candidate *each = paths->candidates; each < paths->candidates + paths->count;
         each++)
        if (each->burst && now >= each->next_probe) {
            send_probe(link, each);
            each->next_probe = now + (FIRST_PROBE_GAP << (BURST - each->burst));
            each->burst--;
            each->allowance--;
        }
}

/* A probe from a new address, such as a symmetric NAT's, is probed in return. */
static void take_probe(struct peer_link *link, const struct packet *probe,
                       const struct endpoint *from)
{
    struct path_candidate *candidate = from ? find_or_add(&link->paths, from) : NULL;
    const bool is_in_use = candidate == link->paths.direct;
    /* The other peer may use a path that this one does not, and check it for as long as it does. */
    const bool is_proven = candidate && (is_in_use || link->node->now < candidate->proven_until);
    if (from && !is_proven && !(candidate && candidate->replies_left))
        return;
    peer_link_send_to(link, &(struct packet){PACKET_ECHO, .number = probe->number}, from);
    if (!candidate || is_in_use)
        return;
    candidate->replies_left -= !is_proven;
    /* Probes in return are spaced, or two peers would answer each other's without end. */
    if ((!is_proven || !link->paths.direct) && link->node->now >= candidate->next_return) {
        candidate->next_return = link->node->now + FIRST_PROBE_GAP;
        send_probe(link, candidate);
    }
}

static void take_echo(struct peer_link *link, const struct packet *echo,
                      const struct endpoint *from)
{
    struct link_paths *paths = &link->paths;
    struct path_candidate *candidate = from ? find(paths, from) : NULL;
    if ((from && !candidate) ||
        (echo->number & ~TIME_MASK) != (candidate ? candidate->token : paths->relay_token))
        return;
    const int64_t now = link->node->now;
    const int64_t round_trip = MAX((int64_t)(((uint64_t)now - echo->number) & TIME_MASK), 1);
    if (candidate) {
        candidate->replies_left = REPLIES;
        candidate->proven_until = now + PROOF_LIFETIME;
        candidate->has_echoed = true;
        candidate->burst = 0;
        candidate->allowance = PROVEN_ALLOWANCE;
        if (candidate != paths->direct &&
            (!paths->direct || paths->unanswered > 1 || round_trip * 2 + 2 < paths->round_trip))
            use_path(link, candidate);
    }
    if (candidate == paths->direct) {
        paths->round_trip = MIN(round_trip, 2 * SECOND);
        paths->echoed_at = now;
        paths->unanswered = 0;
        paths->is_busy = false;
    }
}

static void take_addresses(struct peer_link *link, const struct packet *addresses)
{
    const size_t count = MIN(addresses->rest.length / ENDPOINT_BYTES, MAX_ANNOUNCED);
    for (size_t i = 0; i < count; i++) {
        const struct endpoint endpoint =
            packet_read_endpoint(span_bytes(addresses->rest) + i * ENDPOINT_BYTES);
        if (!address_is_loopback(&endpoint.address))
            start_burst(link, find_or_add(&link->paths, &endpoint));
    }
    if (addresses->code & ASKS_FOR_ADDRESSES)
        announce(link, false);
    else
        link->paths.announcements_left = 0;
}

void paths_receive(struct peer_link *link, const struct packet *message,
                   const struct endpoint *from)
{
    if (link->paths.is_relay_only && (from || message->kind == PACKET_ADDRESSES))
        return;
    if (message->kind == PACKET_PROBE)
        take_probe(link, message, from);
    else if (message->kind == PACKET_ECHO)
        take_echo(link, message, from);
    else
        take_addresses(link, message);
}
