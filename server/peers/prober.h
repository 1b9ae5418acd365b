/* Finds out whether peers accept TCP connections, on a thread of its own. It connects only to the
 * address that a registration came from, sends nothing, and is limited in rate for each network and
 * in the connections that are open at once. Any thread may call. */
#pragma once

#include "server/peers/peers.h"

struct prober;

/* Called on the prober's thread, for a probe that was not cancelled. */
typedef void prober_callback(void *context, const struct registration *registration,
                             const struct address *address, bool reached);

struct problem prober_open(const struct services *services, prober_callback *callback,
                           void *context, struct prober **prober);
void prober_close(struct prober *prober);

/* Whether the caller's address has lately been reached on the registration's port. If not, starts a
 * probe where the limits allow one. */
bool prober_check(struct prober *prober, const struct registration *registration,
                  const struct caller *caller);

/* Drops the result of a probe that is under way, so that a peer that left is not registered. */
void prober_cancel(struct prober *prober, const struct uuid *id);
