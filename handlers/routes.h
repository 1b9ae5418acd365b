/* The table of operations, and finding a request's row in it. */
#pragma once

#include "handlers/core/operation.h"

struct route_group {
    const char *title;
    const struct operation *operations; /* ended by OPERATIONS_END */
};

/* Ended by a NULL title. The first row that matches wins. */
extern const struct route_group route_groups[];

/* The operation of that name, which must exist. */
const struct operation *routes_named(const char *name);

/* Sets the call's operation, face and path values. HEAD goes where GET does. On a problem the face
 * is still the one that should word it, and a 405 has its Allow header. */
struct problem routes_find(struct call *call);
