/* The blacklist, as a Terrarium client uses it.
 *
 * A client that is told of a blacklisted species in its report restarts, fetches the list, and
 * empties the file of each assembly on it. That file's name is the entry up to its first comma, in
 * lower case. If the species is still there, the client restarts again, for ever. So these two
 * functions keep one promise: whatever blacklist_affects() finds, blacklist_code_names() lists. */
#pragma once

#include "server/species/catalog.h"

struct code_names {
    const char **items;
    size_t count;
};

/* Whether the report has a living species that a rule denies, and that the list would remove. Any
 * thread. */
bool blacklist_affects(const struct report *report, const struct receipt *receipt);

/* Returns the names of all denied species, in the catalogue or not. A client does not say who it
 * is, so a rule's scope makes no difference. `db` is a worker's connection. */
struct code_names blacklist_code_names(const struct species_catalog *catalog, struct db *db,
                                       struct arena *arena);
