/* Reads a map of the editor Tiled, in its JSON format: orthogonal, finite or infinite, with layers
 * as lists or as base64 that may be compressed, and with tilesets inside it or in .tsx or .tsj
 * files. Flipping and rotation are dropped.
 *
 * A layer's level is its property "z", or that of a group around it, or else 0. Of the tile layers
 * of one level, the topmost tile counts. A hidden one is left out, unless it has a "z". Properties
 * are JSON objects from names to strings, numbers and booleans. A colour is given as CSS has it,
 * and a class's members as "name.member". */
#pragma once

#include "base/table.h"
#include "base/types/cell.h"
#include "formats/json/document.h"

enum {
    TILED_MAX_FILE_BYTES = 64 * 1024 * 1024,
    TILED_MAX_CELLS = 16 * 1024 * 1024, /* of all layers together, empty ones included */
};

struct tiled_tile {
    const char *tileset;
    uint32_t id;
    const char *type; /* or "" */
    json_t *properties;
    const char *image;       /* its path from the map's folder, or NULL */
    struct rectangle pixels; /* in that image. Its width is 0 for all of it */
};

struct tiled_cell {
    struct cell cell;
    const struct tiled_tile *tile;
    const char *layer;
};

struct tiled_object {
    const char *layer;
    int64_t id;
    const char *name;
    const char *type;
    struct cell cell;              /* that its middle is on */
    const struct tiled_tile *tile; /* or NULL */
    bool is_visible;
    json_t *properties;
};

struct tiled_map {
    /* The caller sets these. `read_file` gets a path from the map's folder. */
    size_t limit; /* on the cells and the objects together */
    struct problem (*read_file)(void *context, struct arena *arena, const char *path,
                                struct span *content);
    void *context;

    json_t *properties;
    ARRAY_OF(struct tiled_cell) cells;
    ARRAY_OF(struct tiled_object) objects;
    /* Those that are used, or that their tileset describes. */
    ARRAY_OF(const struct tiled_tile *) tiles;

    /* Private to formats/tiled/. */
    struct arena arena;
    json_t *kept; /* a list of all trees that the results point into */
    ARRAY_OF(struct tiled_tileset) tilesets;
    struct table tiles_by_gid;
    struct table cells_by_place;
    size_t decoded_cells;
};

/* A problem names the line, the layer, the tileset or the object. Call tiled_free() in any case. */
struct problem tiled_read(struct tiled_map *map, struct span bytes);
void tiled_free(struct tiled_map *map);
