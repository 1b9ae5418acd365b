/* The page in the browser, and the requests by which it reads and drives the game.
 *
 * It listens only on loopback. It answers only requests that name a loopback host, which stops DNS
 * rebinding, and takes orders only from its own origin. One network thread serves the files, and
 * queues all else for the game's thread. */
#pragma once

#include "vivarium/game/game.h"

struct view;

/* `listen` is HOST:PORT, or NULL for the default. */
struct problem view_open(struct game *game, const char *listen, struct view **view);
/* Accepts NULL. Call it after muster_close(), since a callback of libmuster may use a request. */
void view_close(struct view *view);

const char *view_url(const struct view *view);

/* Answers the requests that are waiting, and then waits for up to `patience` milliseconds for more.
 */
void view_serve(struct view *view, int64_t patience);
