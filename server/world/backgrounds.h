/* Pictures that lie under the map, each stretched over a rectangle. */
#pragma once

#include "server/world/world.h"

enum {
    MAX_BACKGROUND_BYTES = 8 * 1024 * 1024,
    MAX_BACKGROUND_PIXELS = 8192, /* along a side */
    MAX_BACKGROUNDS = 64,
    MAX_BACKGROUNDS_IN_BOUNDS = 4,
};

struct background_edit {
    enum edit_verb verb; /* a patch only moves it */
    struct background background;
    struct span picture;
    const struct rectangle *bounds; /* of a limited builder, or NULL */
};

/* Sets the background's digest. */
struct problem backgrounds_edit(struct world *world, struct arena *arena,
                                struct background_edit *edit);

struct backgrounds backgrounds_list(struct db *reader, struct arena *arena);
/* Appends the picture. Returns false if there is none. */
bool backgrounds_read(struct db *reader, const char *name, struct buffer *picture);
