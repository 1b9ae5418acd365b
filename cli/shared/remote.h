/* The connection from a command to a running server, authorized by the token in MUSTER_TOKEN. */
#pragma once

#include "client/net/http_client.h"

/* Returns the token, or NULL if none is set. */
const char *remote_token(struct arena *arena);

/* Opens an HTTP client that sends the token, if one is set. The caller closes the client. */
struct problem remote_open(const char *server, int retries, struct http_client **client);

/* If the server refused a call as unauthorized and no token is set, returns a problem that says how
 * to set one. Any other problem is returned unchanged. `token_kind` is a phrase such as "an admin
 * token". */
struct problem remote_explain(struct problem problem, const char *token_kind);
