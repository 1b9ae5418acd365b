/* Scenes and arms for the templates. */
#pragma once

#include "handlers/render/bars/scene.h"
#include "handlers/render/view.h"

/* Adds what {{>bars/scene}} needs. */
void markup_add_scene(struct view view, const struct scene *scene);

/* Adds `arms` for {{>armorial/shield}}. */
void markup_add_arms(struct view view, const char *bearer);
