/* The receiver's side of a teleport. */
#include "base/text/utf8.h"
#include "client/lib/links/events.h"
#include "client/lib/links/teleports.h"

#include <sodium.h>
#include <stdlib.h>

#define CODE_LIMIT (30 * SECOND)
#define STATE_LIMIT MINUTE
/* An offer waits this long for the same code to come with another creature. */
#define PARKING_LIMIT (10 * SECOND)
#define ASKING_INTERVAL 100
#define MAX_ASKINGS 100

enum arrival_stage {
    ARRIVAL_ASKING,     /* it waits for on_offer */
    ARRIVAL_PARKED,     /* its code is on its way for another arrival */
    ARRIVAL_UNDECIDED,  /* the game wants to be asked again */
    ARRIVAL_NEEDS_CODE, /* it waits for the sender */
    ARRIVAL_HAS_CODE,   /* it waits for on_code */
    ARRIVAL_READY,      /* it waits for the sender */
};

/* What the game is told about a creature. */
struct offer {
    char name[MUSTER_MAX_NAME_BYTES + 1];
    char hash[MUSTER_HASH_SIZE];
    size_t code_length;
};

struct arrival {
    struct link in_node;
    struct peer_link *link;
    uint64_t number;
    enum arrival_stage stage;
    struct teleport_wait wait;
    bool has_waited_enough;
    int askings;
    struct offer offer;
};

bool teleport_name_is_valid(struct span name)
{
    for (struct span rest = name; rest.length;) {
        uint32_t character;
        const size_t step = utf8_next(rest, &character);
        if (!step || utf8_is_control(character))
            return false;
        rest = (struct span){rest.data + step, rest.length - step};
    }
    return name.length > 0 && name.length <= MUSTER_MAX_NAME_BYTES;
}

static struct arrival *arrival_of(struct link *in_node)
{
    return CONTAINER_OF(in_node, struct arrival, in_node);
}

static struct arrival *find(const struct peer_link *link, uint64_t number)
{
    if (link)
        LIST_EACH (each, &link->node->arrivals)
            if (arrival_of(each)->link == link && arrival_of(each)->number == number)
                return arrival_of(each);
    return NULL;
}

/* Returns NULL if the arrival has ended since the event was added. */
static struct arrival *find_for(const struct link_node *node, const struct link_event *event,
                                enum arrival_stage stage)
{
    struct arrival *arrival =
        find(peer_link_find_serial(node, event->handle, event->serial), event->number);
    return arrival && arrival->stage == stage ? arrival : NULL;
}

static void forget(struct arrival *arrival)
{
    list_remove(&arrival->link->node->arrivals, &arrival->in_node);
    arrival->link->arrivals--;
    free(arrival);
}

static void set_stage(struct arrival *arrival, enum arrival_stage stage)
{
    arrival->stage = stage;
    arrival->wait = (struct teleport_wait){arrival->link->node->now};
}

static void answer(struct arrival *arrival, enum packet_kind kind)
{
    stream_add(arrival->link, &(struct packet){kind, .number = arrival->number});
    if (kind == PACKET_REFUSED)
        forget(arrival);
    else
        set_stage(arrival, kind == PACKET_READY ? ARRIVAL_READY : ARRIVAL_NEEDS_CODE);
}

static struct muster_arrival describe(const struct link_event *event, const struct offer *offer)
{
    return (struct muster_arrival){event->handle_text, offer->name, offer->hash,
                                   offer->code_length};
}

static bool is_code_on_its_way(const struct arrival *arrival)
{
    LIST_EACH (each, &arrival->link->node->arrivals) {
        const struct arrival *other = arrival_of(each);
        if ((other->stage == ARRIVAL_NEEDS_CODE || other->stage == ARRIVAL_HAS_CODE) &&
            strcmp(other->offer.hash, arrival->offer.hash) == 0)
            return true;
    }
    return false;
}

static void run_offer(struct link_node *node, struct link_event *event)
{
    struct arrival *arrival = find_for(node, event, ARRIVAL_ASKING);
    if (!arrival)
        return;
    if (!arrival->has_waited_enough && is_code_on_its_way(arrival)) {
        set_stage(arrival, ARRIVAL_PARKED);
        return;
    }
    const struct offer offer = arrival->offer;
    const struct muster_arrival described = describe(event, &offer);
    monitor_unlock(node->lock);
    const enum muster_answer wish = node->options.on_offer(node->user, &described);
    monitor_lock(node->lock);
    arrival = find_for(node, event, ARRIVAL_ASKING);
    if (arrival && wish == MUSTER_ASK_AGAIN && ++arrival->askings < MAX_ASKINGS)
        set_stage(arrival, ARRIVAL_UNDECIDED);
    else if (arrival)
        answer(arrival, wish == MUSTER_HAVE_CODE                            ? PACKET_READY
                        : wish == MUSTER_NEED_CODE && node->options.on_code ? PACKET_NEED_CODE
                                                                            : PACKET_REFUSED);
}

static void run_code(struct link_node *node, struct link_event *event)
{
    struct arrival *arrival = find_for(node, event, ARRIVAL_HAS_CODE);
    if (!arrival)
        return;
    const struct offer offer = arrival->offer;
    struct muster_arrival described = describe(event, &offer);
    described.code = event->content.data;
    monitor_unlock(node->lock);
    const bool is_accepted = node->options.on_code(node->user, &described);
    monitor_lock(node->lock);
    arrival = find_for(node, event, ARRIVAL_HAS_CODE);
    if (arrival)
        answer(arrival, is_accepted ? PACKET_READY : PACKET_REFUSED);
}

/* The creature is given to the game even if the link has ended, since the sender has let it go. */
static void run_arrival(struct link_node *node, struct link_event *event)
{
    struct muster_arrival described = describe(event, event->subject);
    described.state = event->content.data;
    described.state_length = event->content.length;
    monitor_unlock(node->lock);
    const bool is_saved = node->options.on_arrival(node->user, &described);
    monitor_lock(node->lock);
    event->is_accepted = is_saved;
}

/* It also runs for an event that the game never saw. */
static void answer_state(struct link_node *node, struct link_event *event)
{
    struct peer_link *link = peer_link_find_serial(node, event->handle, event->serial);
    if (link)
        stream_add(link, &(struct packet){event->is_accepted ? PACKET_SAVED : PACKET_REFUSED,
                                          .number = event->number});
    free(event->subject);
}

static void ask(struct arrival *arrival)
{
    set_stage(arrival, ARRIVAL_ASKING);
    events_add(arrival->link->node, arrival->link, run_offer, NULL, (struct span){0})->number =
        arrival->number;
}

static void take_offer(struct peer_link *link, const struct packet *frame)
{
    struct link_node *node = link->node;
    if (link->arrivals >= MAX_OFFERS_PER_LINK) {
        peer_link_cut_off(link, "it offered too many creatures at once");
        return;
    }
    /* Events find their arrival by its number, so a number must never come twice. */
    if (frame->number <= link->last_offer || frame->size > MUSTER_MAX_BYTES ||
        !teleport_name_is_valid(frame->rest)) {
        peer_link_cut_off(link, "it sent an invalid offer");
        return;
    }
    link->last_offer = frame->number;
    struct arrival *arrival = memory_alloc(1, sizeof *arrival);
    *arrival =
        (struct arrival){.link = link, .number = frame->number, .offer.code_length = frame->size};
    span_copy(frame->rest, arrival->offer.name, sizeof arrival->offer.name);
    sodium_bin2hex(arrival->offer.hash, sizeof arrival->offer.hash, frame->hash,
                   sizeof frame->hash);
    list_append(&node->arrivals, &arrival->in_node);
    link->arrivals++;
    if (node->options.on_offer && node->options.on_arrival && !node->is_closing)
        ask(arrival);
    else
        answer(arrival, PACKET_REFUSED);
}

static void take_code(struct arrival *arrival, const struct packet *frame, char **memory)
{
    char hash[MUSTER_HASH_SIZE];
    muster_hash(frame->rest.data, frame->rest.length, hash);
    if (frame->rest.length != arrival->offer.code_length ||
        strcmp(hash, arrival->offer.hash) != 0) {
        peer_link_cut_off(arrival->link, "it sent code with the wrong hash");
        return;
    }
    set_stage(arrival, ARRIVAL_HAS_CODE);
    events_add(arrival->link->node, arrival->link, run_code, memory, frame->rest)->number =
        arrival->number;
}

static void take_state(struct arrival *arrival, const struct packet *frame, char **memory)
{
    struct link_event *event =
        events_add(arrival->link->node, arrival->link, run_arrival, memory, frame->rest);
    event->number = arrival->number;
    event->subject =
        memcpy(memory_alloc(1, sizeof arrival->offer), &arrival->offer, sizeof arrival->offer);
    event->discard = answer_state;
    forget(arrival);
}

void arrivals_receive(struct peer_link *link, const struct packet *frame, char **memory)
{
    struct arrival *arrival = find(link, frame->number);
    if (frame->kind == PACKET_OFFER)
        take_offer(link, frame);
    else if (!arrival && frame->kind == PACKET_STATE) /* it came too late */
        stream_add(link, &(struct packet){PACKET_REFUSED, .number = frame->number});
    else if (!arrival)
        return;
    else if (frame->kind == PACKET_CANCEL)
        forget(arrival);
    else if (link->node->is_closing)
        answer(arrival, PACKET_REFUSED);
    else if (frame->kind == PACKET_CODE && arrival->stage == ARRIVAL_NEEDS_CODE)
        take_code(arrival, frame, memory);
    else if (frame->kind == PACKET_STATE && arrival->stage == ARRIVAL_READY)
        take_state(arrival, frame, memory);
    else
        peer_link_cut_off(link, "it sent what was not asked for");
}

void arrivals_tick(struct link_node *node, int64_t elapsed)
{
    for (struct link *each = node->arrivals.first, *next; each; each = next) {
        next = each->next;
        struct arrival *arrival = arrival_of(each);
        struct peer_link *link = arrival->link;
        const int64_t counted = link->paths.unanswered < 2 ? elapsed : 0;
        if (arrival->stage == ARRIVAL_PARKED && elapsed) {
            arrival->has_waited_enough = node->now - arrival->wait.since > PARKING_LIMIT;
            if (arrival->has_waited_enough || !is_code_on_its_way(arrival))
                ask(arrival);
        } else if (arrival->stage == ARRIVAL_UNDECIDED &&
                   node->now - arrival->wait.since >= ASKING_INTERVAL) {
            ask(arrival);
        } else if (arrival->stage == ARRIVAL_NEEDS_CODE &&
                   teleport_wait_is_over(&arrival->wait, link, counted, CODE_LIMIT)) {
            peer_link_cut_off(link, "it did not send the code that it offered");
        } else if (arrival->stage == ARRIVAL_READY &&
                   teleport_wait_is_over(&arrival->wait, link, counted, STATE_LIMIT)) {
            answer(arrival, PACKET_REFUSED);
        }
    }
}

void arrivals_lose_link(struct peer_link *link)
{
    for (struct link *each = link->node->arrivals.first, *next; each; each = next) {
        next = each->next;
        if (arrival_of(each)->link == link)
            forget(arrival_of(each));
    }
}
