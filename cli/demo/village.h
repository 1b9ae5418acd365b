/* The demo's map: a village, and a dungeon under it. */
#pragma once

#include "server/app.h"

#define DEMO_START "14,10,0"
#define DEMO_GUEST_TEMPLATE "Visitor"

/* Stores the behaviours of examples/behaviours/, the templates and the map, and waits for that. */
struct problem demo_village_add(struct app *app);
