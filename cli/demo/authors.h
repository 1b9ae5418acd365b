/* Simulated authors for the story's species. Their handles start with "sim-". */
#pragma once

#include "cli/simulation/story.h"
#include "server/app.h"

/* Introduces each species that lives on that day of the story, and that is not yet marked. */
struct problem authors_introduce(struct app *app, double day, bool introduced[STORY_SPECIES]);
