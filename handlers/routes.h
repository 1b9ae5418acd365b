/* The server's routes: every operation of every protocol. */
#pragma once

#include "handlers/core/router.h"

extern const struct route_table route_table;

/* The groups of that table, ended by a NULL title. */
extern const struct route_group route_groups[];

/* Returns the operation of that name, which must exist. */
const struct operation *routes_named(const char *name);
