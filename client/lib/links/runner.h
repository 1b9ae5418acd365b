/* Runs a node (node.h) on a UDP socket, the system's clock and a thread of its own. */
#pragma once

#include "base/problem.h"
#include "client/lib/links/node.h"

#include <jansson.h>

struct link_runner;

/* `renew_lease` is called under the node's lock. The port is the options', or any free one. */
struct problem link_runner_open(const struct muster_options *options,
                                const struct muster_link_options *link_options,
                                void (*renew_lease)(void *context), void *context,
                                struct link_runner **runner);

/* Waits until the deadline at most for what is queued, and then stops the thread. The node can
 * still take a lease afterwards. Both accept NULL. */
void link_runner_stop(struct link_runner *runner, int64_t deadline);
void link_runner_free(struct link_runner *runner);

struct link_node *link_runner_node(const struct link_runner *runner);
uint16_t link_runner_port(const struct link_runner *runner);

/* Passes the reply to a registration to the node. It looks up the server's name, which may take
 * long. Any thread may call it. */
void link_runner_take_lease(struct link_runner *runner, const json_t *reply);
