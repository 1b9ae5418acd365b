/* Private to formats/tiled/. */
#pragma once

#include "formats/tiled/tiled.h"

struct tiled_tileset {
    uint32_t first_gid;
    const char *folder; /* of its file, from the map's: "" or with a slash at the end */
    json_t *tree;
};

#define TILED_REFUSE(...) problem_of(PROBLEM_MALFORMED, __VA_ARGS__)

/* read.c: the tree lasts as long as the map. */
struct problem tiled_parse_json(struct tiled_map *map, struct span bytes, json_t **tree);

/* tilesets.c */
struct problem tiled_read_tilesets(struct tiled_map *map, const json_t *tilesets);
/* Returns NULL if no tileset has the tile. `gid` may have the bits for flipping. */
const struct tiled_tile *tiled_tile_of(struct tiled_map *map, uint32_t gid);
const json_t *tiled_tileset_of(const struct tiled_map *map, uint32_t gid);
/* These two take a tile, a layer or an object. */
json_t *tiled_properties_of(struct tiled_map *map, const json_t *owner);
const char *tiled_type_of(const json_t *owner);

/* tsx.c: converts a tileset in XML to the tree that it would have in JSON. */
struct problem tiled_parse_tsx(struct span bytes, json_t **tree);

/* data.c: decodes the `count` tiles of a layer's or a chunk's "data". Returns NULL, or an error. */
const char *tiled_decode(const json_t *layer, const json_t *data, uint32_t *gids, size_t count);
