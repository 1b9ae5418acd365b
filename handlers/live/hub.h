/* The hub: the one thread that runs the live world (server/live/), and connects it to the outside.
 *
 *     players         by WebSocket and TCP (http/streams/), or by long polling (polling.c)
 *     area servers    by WebSocket
 *     its own child   the area server that stands in for all others (stand_in.c)
 *
 * Network threads hand it their work through a queue, whose lock nothing else is held with. A site
 * has a hub only with world.live, and each function accepts NULL for none. Any thread may call. */
#pragma once

#include "handlers/core/operation.h"
#include "http/http.h"
#include "server/live/live.h"

struct hub;

extern const struct operation live_operations[];

/* Sets `hub` even after a problem. Call it after app_open(). */
struct problem hub_open(struct app *app, struct http *http, struct hub **hub);
/* Logs everybody out, and ends the thread. Call it before http_stop(), while the store runs. */
void hub_stop(struct hub *hub);
/* Call it after the store has stopped. */
void hub_close(struct hub *hub);

/* Refuses NULL with words for the caller. */
struct problem hub_require(const struct hub *hub);

/* Returns the port of world.listen, or NULL if that is off. */
const uint16_t *hub_port(const struct hub *hub);

struct area_status {
    bool is_connected;
    int64_t commands;
};

struct area_status hub_area_status(struct hub *hub, const char *name);
struct live_counts hub_counts(const struct hub *hub);
