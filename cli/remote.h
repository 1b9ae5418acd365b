/* The server that a command calls, with the token in MUSTER_TOKEN if there is one. */
#pragma once

#include "client/net/http_client.h"

struct problem remote_open(const char *server, int retries, struct http_client **client);

/* Says how to set a token, where the server has refused a call for want of one. `wanted` is such as
 * "an admin token". Any other problem stays as it is. */
struct problem remote_explain(struct problem problem, const char *wanted);
