/* The sender's side of a teleport. */
#include "client/lib/links/events.h"
#include "client/lib/links/teleports.h"

#include <stdlib.h>

#define OFFER_LIMIT (30 * SECOND)
#define STATE_LIMIT MINUTE
#define LEASE_LIMIT (30 * SECOND)
/* A random teleport tries another contact when one has not answered for this long. */
#define SILENT_CONTACT (3 * SECOND)

enum {
    MAX_DEPARTURES = 1024,
    MAX_CONTACTS_TRIED = 8,
};

enum departure_stage {
    DEPARTURE_CHOOSING,  /* it has no link */
    DEPARTURE_LINKING,   /* its link is opening, or has as many offers as it may */
    DEPARTURE_OFFERED,   /* it waits for the receiver to be ready */
    DEPARTURE_READY,     /* it waits for the game's next poll */
    DEPARTURE_DEPARTING, /* the game is in on_departure, so nothing else may finish it */
    DEPARTURE_SENT,
};

struct departure {
    struct link in_node;
    enum departure_stage stage;
    uint64_t tag;
    bool is_random;
    uint64_t handle;
    int tries;              /* links that it has had */
    struct peer_link *link; /* or NULL */
    uint64_t number;        /* new for each offer */
    struct teleport_wait wait;
    bool has_sent_code;
    uint64_t state_end; /* in the link's stream */

    enum muster_delivery delivery;
    char name[MUSTER_MAX_NAME_BYTES + 1];
    uint8_t hash[PACKET_HASH_BYTES];
    char *bytes; /* the code, and from DEPARTURE_SENT on the state */
    size_t length;
};

static struct departure *departure_of(struct link *in_node)
{
    return CONTAINER_OF(in_node, struct departure, in_node);
}

static void set_bytes(struct link_node *node, struct departure *departure, const void *bytes,
                      size_t length)
{
    free(departure->bytes);
    node->queued_bytes += length - departure->length;
    departure->bytes = memory_alloc(length + 1, 1);
    departure->length = length;
    if (length)
        memcpy(departure->bytes, bytes, length);
}

static void set_stage(struct link_node *node, struct departure *departure,
                      enum departure_stage stage)
{
    departure->stage = stage;
    departure->wait = (struct teleport_wait){node->now};
}

enum muster_status departures_add(struct link_node *node, const uint64_t *to,
                                  const struct muster_creature *creature,
                                  const uint8_t hash[static PACKET_HASH_BYTES])
{
    if (node->departure_count >= MAX_DEPARTURES ||
        node->queued_bytes + creature->code_length > MAX_QUEUED)
        return MUSTER_BUSY;
    struct peer_link *link = NULL;
    const enum muster_status status = to ? peer_link_need(node, *to, &link) : MUSTER_OK;
    if (status != MUSTER_OK)
        return status;
    struct departure *departure = memory_alloc(1, sizeof *departure);
    *departure = (struct departure){.tag = creature->tag,
                                    .is_random = !to,
                                    .handle = to ? *to : 0,
                                    .tries = to != NULL,
                                    .link = link};
    set_stage(node, departure, link ? DEPARTURE_LINKING : DEPARTURE_CHOOSING);
    span_copy(span_of(creature->name), departure->name, sizeof departure->name);
    memcpy(departure->hash, hash, sizeof departure->hash);
    set_bytes(node, departure, creature->code, creature->code_length);
    list_append(&node->departures, &departure->in_node);
    node->departure_count++;
    return MUSTER_OK;
}

static void free_departure(struct link_node *node, struct departure *departure)
{
    node->queued_bytes -= departure->length;
    node->departure_count--;
    free(departure->bytes);
    free(departure);
}

static void discard_outcome(struct link_node *node, struct link_event *event)
{
    free_departure(node, event->subject);
}

static void run_outcome(struct link_node *node, struct link_event *event)
{
    const struct departure *departure = event->subject;
    const bool comes_back =
        departure->stage == DEPARTURE_SENT && departure->delivery == MUSTER_NOT_DELIVERED;
    handle_format(departure->handle, event->handle_text);
    const struct muster_outcome outcome = {departure->tag,
                                           departure->tries ? event->handle_text : NULL,
                                           departure->name,
                                           departure->delivery,
                                           event->reason,
                                           comes_back ? departure->bytes : NULL,
                                           comes_back ? departure->length : 0};
    monitor_unlock(node->lock);
    if (node->options.on_outcome)
        node->options.on_outcome(node->user, &outcome);
    monitor_lock(node->lock);
}

static void leave_link(struct departure *departure)
{
    if (departure->link && departure->stage >= DEPARTURE_OFFERED)
        departure->link->departures--;
    departure->link = NULL;
}

static void cancel(struct departure *departure)
{
    if (departure->link && departure->stage >= DEPARTURE_OFFERED)
        stream_add(departure->link, &(struct packet){PACKET_CANCEL, .number = departure->number});
}

static void finish(struct link_node *node, struct departure *departure,
                   enum muster_delivery delivery, const char *reason)
{
    leave_link(departure);
    list_remove(&node->departures, &departure->in_node);
    departure->delivery = delivery;
    struct link_event *event = events_add(node, NULL, run_outcome, NULL, (struct span){0});
    event->subject = departure;
    event->discard = discard_outcome;
    event->reason = reason;
}

static struct departure *find(const struct link_node *node, uint64_t number)
{
    LIST_EACH (each, &node->departures)
        if (departure_of(each)->stage >= DEPARTURE_OFFERED && departure_of(each)->number == number)
            return departure_of(each);
    return NULL;
}

static void run_departure(struct link_node *node, struct link_event *event)
{
    struct departure *departure = find(node, event->number);
    if (!departure)
        return;
    departure->stage = DEPARTURE_DEPARTING;
    struct muster_departure leaving = {departure->tag, event->handle_text, departure->name};
    monitor_unlock(node->lock);
    const bool has_left = node->options.on_departure(node->user, &leaving);
    monitor_lock(node->lock);
    if (!has_left) {
        cancel(departure);
        finish(node, departure, MUSTER_NOT_DELIVERED, "the game called it off");
        return;
    }
    set_stage(node, departure, DEPARTURE_SENT);
    set_bytes(node, departure, leaving.state, leaving.state ? leaving.state_length : 0);
    if (!departure->link) {
        finish(node, departure, MUSTER_NOT_DELIVERED, "the link has ended");
    } else if (departure->length > MUSTER_MAX_BYTES || departure->length != leaving.state_length) {
        cancel(departure);
        finish(node, departure, MUSTER_NOT_DELIVERED,
               leaving.state ? "the state is larger than MUSTER_MAX_BYTES" : "the state is NULL");
    } else {
        stream_add(departure->link,
                   &(struct packet){PACKET_STATE, .number = departure->number,
                                    .rest = {departure->bytes, departure->length}});
        departure->state_end = departure->link->stream.added;
    }
}

void departures_receive(struct peer_link *link, const struct packet *frame)
{
    struct link_node *node = link->node;
    struct departure *departure = find(node, frame->number);
    if (!departure || departure->link != link)
        return;
    const enum departure_stage stage = departure->stage;
    if (frame->kind == PACKET_NEED_CODE && stage == DEPARTURE_OFFERED &&
        !departure->has_sent_code) {
        departure->has_sent_code = true;
        set_stage(node, departure, DEPARTURE_OFFERED);
        stream_add(link, &(struct packet){PACKET_CODE, .number = departure->number,
                                          .rest = {departure->bytes, departure->length}});
    } else if (frame->kind == PACKET_READY && stage == DEPARTURE_OFFERED) {
        set_stage(node, departure, DEPARTURE_READY);
        events_add(node, link, run_departure, NULL, (struct span){0})->number = departure->number;
    } else if (frame->kind == PACKET_SAVED && stage == DEPARTURE_SENT) {
        finish(node, departure, MUSTER_DELIVERED, NULL);
    } else if (frame->kind == PACKET_REFUSED && stage != DEPARTURE_DEPARTING) {
        finish(node, departure, MUSTER_NOT_DELIVERED, "the peer has refused it");
    }
}

/* Returns false if there is none. It avoids contacts that have lately failed, unless `takes_any`.
 */
static bool pick_contact(struct link_node *node, bool takes_any, uint64_t *handle)
{
    uint64_t count = 0;
    for (size_t i = 0; i < node->contact_count; i++) {
        const uint64_t each = node->contacts[i].handle;
        if (!link_node_has_cut_off(node, each) &&
            (takes_any || !quota_wait(&node->unreachable, each, 1, node->now)) &&
            random_below(&node->random, ++count) == 0)
            *handle = each;
    }
    return count > 0;
}

/* Adding a link may close another, and with it finish other departures. */
static void choose(struct link_node *node, struct departure *departure)
{
    if (!pick_contact(node, false, &departure->handle) &&
        (departure->tries || !pick_contact(node, true, &departure->handle))) {
        finish(node, departure, MUSTER_NOT_DELIVERED,
               departure->tries ? "no contact answers" : "there is no contact");
    } else if (peer_link_need(node, departure->handle, &departure->link) != MUSTER_OK) {
        finish(node, departure, MUSTER_NOT_DELIVERED, "there is no room for another link");
    } else {
        departure->tries++;
        set_stage(node, departure, DEPARTURE_LINKING);
    }
}

static bool may_try_another(struct link_node *node, const struct departure *departure)
{
    return departure->is_random && departure->stage <= DEPARTURE_READY &&
           departure->tries < MAX_CONTACTS_TRIED && !node->session.failure && !node->is_closing &&
           pick_contact(node, false, &(uint64_t){0});
}

static void choose_again(struct link_node *node, struct departure *departure)
{
    leave_link(departure);
    departure->has_sent_code = false;
    set_stage(node, departure, DEPARTURE_CHOOSING);
}

static bool is_silent(const struct link_node *node, const struct departure *departure)
{
    return node->session.has_keys &&
           node->now - MAX(departure->wait.since, departure->link->heard_at) > SILENT_CONTACT;
}

static void advance(struct link_node *node, struct departure *departure, int64_t elapsed)
{
    struct peer_link *link = departure->link;
    if (departure->stage == DEPARTURE_LINKING && link->is_confirmed &&
        link->departures < MAX_OFFERS_PER_LINK) {
        set_stage(node, departure, DEPARTURE_OFFERED);
        departure->number = ++node->serial;
        link->departures++;
        struct packet offer = {PACKET_OFFER, .number = departure->number,
                               .size = (uint32_t)departure->length,
                               .rest = span_of(departure->name)};
        memcpy(offer.hash, departure->hash, sizeof offer.hash);
        stream_add(link, &offer);
    } else if (departure->stage <= DEPARTURE_OFFERED && departure->is_random &&
               is_silent(node, departure)) {
        quota_use(&node->unreachable, link->handle, MINUTE, node->now);
        if (may_try_another(node, departure)) {
            cancel(departure);
            choose_again(node, departure);
        }
    } else if (departure->stage == DEPARTURE_OFFERED &&
               teleport_wait_is_over(&departure->wait, link, elapsed, OFFER_LIMIT)) {
        cancel(departure);
        finish(node, departure, MUSTER_NOT_DELIVERED, "the peer's game does not answer");
    } else if (departure->stage == DEPARTURE_SENT &&
               teleport_wait_is_over(&departure->wait, link, elapsed, STATE_LIMIT)) {
        finish(node, departure, MUSTER_UNKNOWN, "the peer's game does not answer");
    }
}

static struct departure *first_choosing(const struct link_node *node)
{
    LIST_EACH (each, &node->departures)
        if (departure_of(each)->stage == DEPARTURE_CHOOSING)
            return departure_of(each);
    return NULL;
}

void departures_tick(struct link_node *node, int64_t elapsed)
{
    for (struct departure *departure; node->has_lease && (departure = first_choosing(node));)
        choose(node, departure);
    for (struct link *each = node->departures.first, *next; each; each = next) {
        next = each->next;
        struct departure *departure = departure_of(each);
        if (departure->link)
            advance(node, departure, elapsed);
        else if (!node->has_lease && node->now - departure->wait.since > LEASE_LIMIT)
            finish(node, departure, MUSTER_NOT_DELIVERED, "the server does not answer");
    }
}

void departures_lose_link(struct peer_link *link)
{
    struct link_node *node = link->node;
    for (struct link *each = node->departures.first, *next; each; each = next) {
        next = each->next;
        struct departure *departure = departure_of(each);
        if (departure->link != link)
            continue;
        const bool has_gone =
            departure->stage == DEPARTURE_SENT && link->stream.written >= departure->state_end;
        if (departure->stage == DEPARTURE_DEPARTING)
            leave_link(departure);
        else if (may_try_another(node, departure))
            choose_again(node, departure);
        else
            finish(node, departure, has_gone ? MUSTER_UNKNOWN : MUSTER_NOT_DELIVERED, link->ending);
    }
}

void departures_free(struct link_node *node)
{
    while (node->departures.first)
        free_departure(node, departure_of(list_take_first(&node->departures)));
}
