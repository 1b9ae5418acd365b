/* Adds scenes and coats of arms to a view, for the templates that write them as SVG. */
#pragma once

#include "handlers/render/bars/scene.h"
#include "handlers/render/view.h"

/* Adds what {{>bars/scene}} needs, and the first shape's fill as `backdrop` if it is opaque. */
void markup_add_scene(struct view view, const struct scene *scene);

/* Adds `arms` for {{>armorial/shield}}. */
void markup_add_arms(struct view view, const char *arms_name);
