/* What waits for the game's next muster_poll(), in order. An event counts towards the limits on
 * memory until then. It names its link by handle and serial, since the link may end first. The
 * caller holds the node's lock. */
#pragma once

#include "client/lib/links/peer_link.h"

enum {
    HANDLE_TEXT_SIZE = 17,
};

struct link_event {
    struct link in_node;
    /* Calls the game. It releases the node's lock meanwhile. */
    void (*run)(struct link_node *node, struct link_event *event);
    size_t bytes; /* that it counts as */
    char *memory; /* which is freed with it, or NULL */

    uint64_t handle;
    uint64_t serial;
    char handle_text[HANDLE_TEXT_SIZE];
    struct span content; /* a message, a code or a state, in `memory` */
    uint64_t number;     /* of a teleport */
    bool is_accepted;    /* by the game */
    enum muster_path path;
    const char *reason;
    void *subject; /* of the one that adds it: see `discard` */
    void (*discard)(struct link_node *node,
                    struct link_event *event); /* optional: frees `subject` */
};

/* Adds an event, whose other members the caller sets. `link` may be NULL. Unless `memory` is NULL,
 * the event takes what it points to, which holds `content`, and sets it to NULL. */
struct link_event *events_add(struct link_node *node, struct peer_link *link,
                              void (*run)(struct link_node *node, struct link_event *event),
                              char **memory, struct span content);

void events_add_message(struct peer_link *link, char **memory, struct span message);
/* For a link that has opened or changed its path, and for one that is being closed. */
void events_add_path(struct peer_link *link);
void events_add_end(struct peer_link *link);
/* `code` must be a constant. */
void events_add_error(struct link_node *node, const char *code, const char *detail);

/* Runs the events that are there when it starts. */
void events_run(struct link_node *node);
void events_discard(struct link_node *node);

void handle_format(uint64_t handle, char text[static HANDLE_TEXT_SIZE]);
