/* Properties: as a list, and packed as they are stored and kept in memory. */
#pragma once

#include "base/types/name.h"
#include "base/types/value.h"
#include "formats/pack/pack.h"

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

/* Gives the name trimmed and in lower case. Returns NULL, or a fault as name_parse() does. */
const char *property_name_parse(struct arena *arena, struct span text, const char **name);

/* A value that stands for a name or an id. False for one that cannot. */
bool property_to_name(struct arena *arena, struct value value, struct name *name);

/* VALUE_NONE where it is not set. */
struct value properties_get(const struct properties *properties, const char *name);

/* The list must have grown from this function alone. Nothing is copied. */
void properties_set(struct arena *arena, struct properties *properties, struct property property);

/* Adds those of a packed record that the list lacks. Its texts stay in the record. */
void properties_inherit(struct arena *arena, struct properties *properties, struct span packed);

struct span properties_pack(struct arena *arena, const struct properties *properties);
bool properties_are_intact(struct span packed);
struct value properties_get_packed(struct span packed, const char *name);
