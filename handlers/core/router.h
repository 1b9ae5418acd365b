/* Finds a request's operation in a table of routes. Any thread. */
#pragma once

#include "handlers/core/operation.h"

struct route_group {
    const char *title;
    const struct operation *operations; /* ended by OPERATIONS_END */
};

struct route_table {
    const struct route_group *groups; /* ended by a NULL title. The first row that matches wins */
    /* Called for a path that matches no row. If it is another spelling of one protocol's path, this
     * returns the usual spelling and sets `only` to that protocol. Otherwise it returns NULL. */
    const char *(*resolve_alias)(const struct call *call, const char *path,
                                 const struct protocol **only);
    /* Returns the protocol that writes the refusal of a path that does not exist. */
    const struct protocol *(*fallback)(const struct call *call, const char *path);
};

/* Sets the call's operation, protocol and path values. HEAD is routed like GET. After a problem,
 * the protocol is still set, so that it can write the refusal, and a 405 has its Allow header. */
struct problem router_find(const struct route_table *table, struct call *call);

/* Returns the rest of a path that lies below a root such as /games/muster, or NULL. */
const char *router_path_below(const char *path, const char *root);
