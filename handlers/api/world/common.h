/* What the world's REST operations share. */
#pragma once

#include "handlers/api/armorial/common.h"
#include "handlers/wire/rectangle.h"
#include "server/armorial/map.h"
#include "server/world/world.h"

extern const struct operation map_operations[];
extern const struct operation edit_operations[];
extern const struct operation background_operations[];
extern const struct operation behaviour_operations[];
extern const struct operation area_operations[];
extern const struct operation ticket_operations[];

/* The REST protocol, whose paths are also found below /admin. There the console's session stands in
 * for a token, so that the builder's page never holds one. */
extern const struct protocol world_protocol;

/* For the table of routes: returns the usual spelling of such a path, or NULL. */
const char *world_resolve_alias(const char *path);

extern const struct type type_world_name;  /* const char *, as world_parse_name() reads it */
extern const struct type type_map_objects; /* struct objects */
extern const struct type type_backgrounds; /* struct backgrounds */

struct viewer world_viewer(const struct call *call);

/* A background shows the map, so it is private if positions are. */
bool world_shows_background(const struct call *call, const struct background *background);

/* Returns the rectangle to which the caller is limited, or NULL. */
const struct rectangle *world_bounds(const struct call *call);
