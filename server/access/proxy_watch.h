/* Notices a reverse proxy that the server does not take players' addresses from, for Health.
 * Behind one, all players have the proxy's address, and share its limits.
 *
 * Anyone can send a proxy's headers, and some players browse through a proxy of their own. So one
 * relayed request is enough only from a private address. From public ones, most recent requests
 * must have been relayed. Any thread may call. Nothing is locked under the watch's lock. */
#pragma once

#include "base/arena.h"
#include "base/types/caller.h"

struct proxy_watch;

struct proxy_watch *proxy_watch_open(void);
void proxy_watch_close(struct proxy_watch *watch);

/* Call it for each request. `relayed` says that the caller spoke for another address. */
void proxy_watch_note(struct proxy_watch *watch, const struct caller *caller, bool relayed);

/* Forgets what was seen, since the settings have changed. */
void proxy_watch_reset(struct proxy_watch *watch);

/* Returns a warning that names a proxy seen within the last day, or NULL. */
const char *proxy_watch_warning(struct proxy_watch *watch, struct instant now, struct arena *arena);
