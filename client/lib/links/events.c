#include "client/lib/links/events.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    EVENT_OVERHEAD = 512, /* with a teleport's record, and what the allocator adds */
};

void handle_format(uint64_t handle, char text[static HANDLE_TEXT_SIZE])
{
    snprintf(text, HANDLE_TEXT_SIZE, "%016" PRIx64, handle);
}

struct link_event *events_add(struct link_node *node, struct peer_link *link,
                              void (*run)(struct link_node *node, struct link_event *event),
                              char **memory, struct span content)
{
    struct link_event *event = memory_alloc(1, sizeof *event);
    event->run = run;
    event->content = content;
    event->bytes = EVENT_OVERHEAD + content.length;
    if (memory) {
        event->memory = *memory;
        *memory = NULL;
    }
    if (link) {
        event->handle = link->handle;
        event->serial = link->serial;
        handle_format(link->handle, event->handle_text);
        link->held_bytes += event->bytes;
    }
    node->held_bytes += event->bytes;
    list_append(&node->events, &event->in_node);
    return event;
}

static void run_message(struct link_node *node, struct link_event *event)
{
    const struct muster_message message = {event->handle_text, event->content.data,
                                           event->content.length};
    monitor_unlock(node->lock);
    node->options.on_message(node->user, &message);
    monitor_lock(node->lock);
}

void events_add_message(struct peer_link *link, char **memory, struct span message)
{
    if (link->node->options.on_message)
        events_add(link->node, link, run_message, memory, message);
}

static void run_link(struct link_node *node, struct link_event *event)
{
    const struct muster_link link = {event->handle_text, event->path, event->reason};
    monitor_unlock(node->lock);
    node->options.on_link(node->user, &link);
    monitor_lock(node->lock);
}

/* A change that the game has not yet seen is replaced. */
void events_add_path(struct peer_link *link)
{
    if (!link->node->options.on_link)
        return;
    if (!link->path_event)
        link->path_event = events_add(link->node, link, run_link, NULL, (struct span){0});
    link->path_event->path = peer_link_path(link);
}

void events_add_end(struct peer_link *link)
{
    if (link->node->options.on_link)
        events_add(link->node, link, run_link, NULL, (struct span){0})->reason = link->ending;
}

static void run_error(struct link_node *node, struct link_event *event)
{
    const struct muster_error error = {"link", event->reason, event->content.data, 30};
    monitor_unlock(node->lock);
    node->on_error(node->user, &error);
    monitor_lock(node->lock);
}

void events_add_error(struct link_node *node, const char *code, const char *detail)
{
    if (!node->on_error)
        return;
    char *copy = memcpy(memory_alloc(strlen(detail) + 1, 1), detail, strlen(detail));
    events_add(node, NULL, run_error, &copy, span_of(copy))->reason = code;
}

static struct link_event *take_first(struct link_node *node)
{
    struct link_event *event =
        CONTAINER_OF(list_take_first(&node->events), struct link_event, in_node);
    struct peer_link *link = peer_link_find_serial(node, event->handle, event->serial);
    if (link) {
        /* The link may have stopped reading for this. */
        link->has_work |= link->held_bytes >= MAX_HELD_PER_LINK;
        link->held_bytes -= event->bytes;
        if (link->path_event == event)
            link->path_event = NULL;
    }
    return event;
}

static void free_event(struct link_node *node, struct link_event *event)
{
    if (event->discard)
        event->discard(node, event);
    node->held_bytes -= event->bytes;
    free(event->memory);
    free(event);
}

void events_run(struct link_node *node)
{
    const struct link *last = node->events.last;
    for (bool is_done = !last; !is_done && node->events.first;) {
        is_done = node->events.first == last;
        struct link_event *event = take_first(node);
        event->run(node, event);
        free_event(node, event);
    }
}

void events_discard(struct link_node *node)
{
    while (node->events.first)
        free_event(node, take_first(node));
}
