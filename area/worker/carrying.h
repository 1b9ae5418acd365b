/* What it means when a behaviour sets an `owner` or a position, or deletes. Each keeps every item
 * either carried by an object that exists, or on a cell. */
#pragma once

#include "area/scene.h"

/* Sets any property. Returns why it cannot, or NULL. */
const char *carrying_set(struct scene *scene, struct thing *thing, const char *property,
                         struct value value);

/* Also deletes what it carries. */
void carrying_delete(struct scene *scene, struct thing *thing, struct code_place place);
