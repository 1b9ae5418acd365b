/* The species of a world. */
#pragma once

#include "vivarium/world/world.h"

/* These return NULL if there is none. `name` may be any spelling of the name. A trial is never
 * found by its name, which it may share with another species. */
struct species *species_find(const struct world *world, const char *name);
struct species *species_find_trial(const struct world *world);
struct species *species_find_serial(const struct world *world, uint32_t serial);

bool species_is_barred_code(const struct world *world, const char *hash);

/* Returns whether a species that has no creature here could get one. */
bool species_has_room(const struct world *world);

/* Adds an unchecked species without creatures, whose name must be new unless it is to be a trial.
 * It takes the definition, also after a problem. It may forget an extinct species to make room. */
struct problem species_add(struct world *world, struct definition *definition,
                           struct species **species);

/* Scatters some grown creatures over the map. */
void species_release_founders(struct world *world, struct species *species);

/* Destroys its creatures, and refuses its code from now on. */
void species_bar(struct world *world, struct species *species, enum counter cause);

/* Forgets it with its creatures, and frees it. Not during a tick. */
void species_remove(struct world *world, struct species *species);

void species_stop_worker(struct species *species);
