/* The dispatcher takes each request through its operation (operation.h).
 *
 * When the headers have arrived, it routes the request, checks the token, the rules and the limits
 * on traffic, and only then lets the body be read. It decodes the input on the network thread. The
 * operation then runs in one of three ways:
 *
 *     at once       on the network thread, if it only reads memory
 *     awaited       it starts there, hands its work on with call_await(), and is concluded there
 *     on a worker   with a reading connection to the database. So does every audited operation
 *
 * Where servers share the database, a call that may follow up on what another server has just done
 * first waits until this one has applied that: one with an admin's, a publisher's or an unknown
 * token, one to the console, and one for signed metadata.
 *
 * One thread at a time owns a call, so the dispatcher has no locks. */
#pragma once

#include "handlers/site.h"

struct http_handler dispatch_handler(struct site *site);
