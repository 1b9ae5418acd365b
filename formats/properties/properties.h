/* Properties, as a sorted list and in the packed form that the database and the in-memory copy
 * hold. The functions keep no state. */
#pragma once

#include "base/types/cell.h"
#include "base/types/name.h"
#include "base/types/value.h"
#include "formats/pack/pack.h"

/* The id of whoever carries an item. */
#define OWNER_PROPERTY "owner"
/* Names of behaviours, which add up from the oldest template to the object. */
#define BEHAVIOURS_PROPERTY "behaviours"
/* The ids of objects elsewhere that an object's behaviours may read and change. */
#define LINKED_PROPERTY "linked"
/* Whether a character is being played. In a live world the server sets it. */
#define ONLINE_PROPERTY "online"

enum {
    MAX_PROPERTIES = 256, /* that one object or template sets */
    MAX_PROPERTY_BYTES = 8192,
};

struct property {
    const char *name;
    struct value value; /* in a change, VALUE_NONE takes the property away */
};

/* Ordered by name, and none twice, unless it is a list of changes. */
struct properties {
    struct property *items;
    size_t count;
};

/* Sets `name` to the text, trimmed and in lower case. Returns NULL, or an error as name_parse()
 * does. */
const char *property_name_parse(struct arena *arena, struct span text, const char **name);

/* Reads a value as a name or an id. Returns false if it cannot be one. */
bool property_to_name(struct arena *arena, struct value value, struct name *name);

/* Returns VALUE_NONE if the property is not set. */
struct value properties_get(const struct properties *properties, const char *name);

/* Returns whether x, y and z are all whole numbers within the map, and then sets the cell. */
bool properties_cell(const struct properties *properties, struct cell *cell);

/* Returns the value as an id, which a game may give as a whole number, or NULL. */
const char *property_to_id(struct arena *arena, struct value value);

/* Sets or removes a property, without copying its texts. The list must have been built by this
 * function or by properties_inherit(). */
void properties_set(struct arena *arena, struct properties *properties, struct property property);

/* Adds the packed properties that the list lacks. Their texts point into `packed`. */
void properties_inherit(struct arena *arena, struct properties *properties, struct span packed);

struct span properties_pack(struct arena *arena, const struct properties *properties);
/* Returns whether stored bytes can be unpacked. */
bool properties_are_intact(struct span packed);
struct value properties_get_packed(struct span packed, const char *name);
