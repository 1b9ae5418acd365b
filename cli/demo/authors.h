/* Adds the simulated species to the catalog, under invented authors whose names start with
 * "sim-". */
#pragma once

#include "cli/shared/simulation/scenario.h"
#include "server/app.h"

/* Adds each species that is alive on that day of the scenario and is not yet marked in
 * `introduced`, and marks it. */
struct problem authors_add_species(struct app *app, double day, bool introduced[SCENARIO_SPECIES]);
