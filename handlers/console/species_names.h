/* Finds the species that an admin means by a name that they have typed. For a worker. */
#pragma once

#include "handlers/console/console.h"

/* Whether a species of exactly that name has been reported or introduced. */
bool console_species_is_known(struct call *call, const struct name *name);

/* Returns the name of the known species that is most like it, or NULL. */
const char *console_similar_species(struct call *call, const struct name *name);

/* If a search names no species exactly, replaces the name with that of the largest species that it
 * is a part of. The view's `species_note` then says so, or that there is none. A zeroed name stays.
 */
void console_resolve_species(struct call *call, struct view view, struct name *name);
