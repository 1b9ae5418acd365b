/* Reading the Armorial as a map. An object with whole x, y and z stands on that cell, unless it is
 * an item with an owner: that is carried. Any thread may call, as armorial.h describes. */
#pragma once

#include "server/armorial/armorial.h"

enum {
    MAP_BLOCK = 8,          /* cells along the side of a block of the spatial index */
    MAX_CARRYING_DEPTH = 4, /* as in a coin in a purse in a chest that a troll has */
    MAX_CHANGED_BLOCKS = 16384,
    MAX_LISTED_LEVELS = 256,
};

static inline struct cell map_block_corner(struct cell cell)
{
    return (struct cell){cell.x & -MAP_BLOCK, cell.y & -MAP_BLOCK, cell.z};
}

/* With a `rectangle`, the audience holds only inside it, and the viewer is the public elsewhere.
 * Such a viewer is a player who may build, so characters show it no private property but their
 * position. */
struct viewer {
    enum audience audience;
    const struct rectangle *rectangle;
};

struct objects {
    struct object *items;
    size_t count;
};

struct map_query {
    struct viewer viewer;
    struct rectangle rectangle;
    unsigned left_out; /* bits for kinds, such as 1 << KIND_CHARACTER */
    bool with_carried;
    size_t limit;                /* on the objects of all three lists together */
    const struct caller *caller; /* whose share a large query uses, or NULL for no limit */
};

/* The first two lists are ordered by z, y, x and id. */
struct map_part {
    struct objects places;
    struct objects objects;
    struct objects carried;
    int64_t revision; /* it shows every change up to this one, and may show later ones */
};

/* Refuses a rectangle that holds more than `limit`, and `part` then has some of them. It lets
 * writers pass between blocks, so it may miss an object that moves meanwhile, or give it twice. */
struct problem map_read(struct armorial *armorial, struct arena *arena,
                        const struct map_query *query, struct map_part *part);

/* Like armorial_get(), for a viewer. */
const struct object *map_get(struct armorial *armorial, struct arena *arena, struct viewer viewer,
                             const char *id);

/* Returns up to `limit` of the items that the owner itself carries. */
struct objects map_carried(struct armorial *armorial, struct arena *arena, enum audience audience,
                           const char *owner, size_t limit);

/* Returns those properties of a copy for the game that the public may see. */
struct properties map_public_properties(struct armorial *armorial, struct arena *arena,
                                        const struct object *object);

/* Where an object is, without a copy of it. */
struct map_position {
    int64_t revision; /* 0 if there is no such object */
    bool is_on_cell;
    struct cell cell;
    uint64_t owner; /* secret_hash_text() of the owner's id, or 0 */
};

struct map_position map_position_of(struct armorial *armorial, const char *id);

struct level_summary {
    int64_t z;
    int64_t objects;
    int64_t x; /* a cell near the middle of what stands there */
    int64_t y;
};

struct level_summaries {
    struct level_summary *items;
    size_t count;
};

/* Returns the levels that have anything to see, from the lowest. If there are too many, it keeps
 * those nearest to 0. */
struct level_summaries map_levels(struct armorial *armorial, struct arena *arena,
                                  enum audience audience);

/* Whether armorial.private names x, y or z. The public's map is then empty. */
bool map_is_private(const struct armorial *armorial);

struct map_changes {
    int64_t revision;
    bool everything; /* the changes since then are no longer known */
    bool templates;
    ARRAY_OF(struct rectangle) blocks;
};

/* Tells where the map has changed since a revision, within the rectangle if that is not NULL. */
struct map_changes map_changes_after(struct armorial *armorial, struct arena *arena,
                                     const struct rectangle *rectangle, int64_t after);

/* Returns the revision of the last change to any template. */
int64_t map_template_revision(struct armorial *armorial);
