/* `muster world export` and `import`, which call a running server. This header is for cli/world/.
 *
 * In an export, each template is a tile, and each level has a tile layer and object layers. What
 * Tiled has no place for is kept in properties that start with "muster:". */
#pragma once

#include "client/net/http_client.h"
#include "formats/tiled/tiled.h"

#define MARK_TEMPLATE "muster:template" /* on a tile: the template that it stands for */
#define MARK_PARENT "muster:parent"
#define MARK_ID "muster:id"
#define MARK_HIDDEN "muster:hidden"
#define MARK_ON_TILE "muster:on_tile" /* a place whose terrain is the tile under it */
/* Those that the object's position sets, unless that is all three. */
#define MARK_AXES "muster:axes"
/* Before the name of a property that Tiled would not keep exactly. */
#define MARK_JSON "muster:json:"
/* On the map: a rectangle around each level as it was exported, with semicolons between. */
#define MARK_EXTENT "muster:extent"

enum {
    TILE_PIXELS = 32,
    TILE_COLUMNS = 8,
    MAX_MAP_OBJECTS = 100000,
};

struct world_job {
    struct arena arena;
    struct http_client *client;
    json_t *kept; /* a list of the trees to free at the end */
    const char *file;
    const struct rectangle *rectangle; /* for an export, or NULL */
    struct cell offset;                /* for an import */
    bool replaces;
    bool is_preview;
    const char *image_path; /* of the last picture that was read */
    void *image;
};

/* calls.c. What these return lasts as long as the job. */
json_t *world_keep(struct world_job *job, json_t *tree);
/* `body` is taken over, or NULL for a GET. */
struct problem world_call(struct world_job *job, const char *path, json_t *body, json_t **reply);
/* Sets `templates` to an object, by the folded names. */
struct problem world_get_templates(struct world_job *job, json_t **templates);
/* These add the objects that they find to `objects`, by their ids. `ids` is taken over. */
struct problem world_get_rectangle(struct world_job *job, const struct rectangle *rectangle,
                                   json_t *objects);
struct problem world_get_ids(struct world_job *job, json_t *ids, json_t *objects);

/* These take an object as the server gives it. */
bool object_is(const json_t *object, const char *kind);
/* Returns false if it is carried, or has no position. */
bool object_cell(struct world_job *job, const json_t *object, struct cell *cell);
/* Returns the id in the properties of an item, or NULL. */
const char *object_owner(struct world_job *job, const json_t *object);
/* Returns the object that carries this one, directly or not, or else the object itself. */
const json_t *object_outermost(struct world_job *job, const json_t *objects, const json_t *object);

/* For each level, a rectangle around the cells that have been added. */
struct extents {
    struct rectangle *items;
    size_t count;
};

struct problem extents_add(struct world_job *job, struct extents *extents, struct cell cell);

/* Returns the id of a place that has nothing of its own but a terrain. */
const char *plain_place_id(struct world_job *job, struct cell cell);

/* Returns a path that the map's file gives from its own folder. */
const char *world_path_beside(struct world_job *job, const char *path);
/* Returns the file's name without its folder and its extension. */
const char *world_file_stem(struct world_job *job);

struct problem world_export(struct world_job *job);
struct problem world_import(struct world_job *job);

/* entries.c: what a map describes. An entry is a put of the API, and its "where" names its place in
 * the file. */
struct map_entries {
    json_t *templates;      /* by the folded names. One with "is_guess" only fills a gap */
    json_t *objects;        /* by id. One with "is_tile" is a place that only a tile describes */
    size_t characters;      /* that were left out */
    struct extents extents; /* of what it has, and of what it had when it was exported */
};

struct problem entries_of_map(struct world_job *job, const struct tiled_map *map,
                              struct map_entries *entries);

/* pictures.c */
/* Draws a tile for each template of the list. */
struct problem pictures_write_tiles(const char *path, const json_t *templates);
/* Returns the mean colour of a tile, or without a picture that can be read, one made from its
 * number. */
const char *pictures_tile_color(struct world_job *job, const struct tiled_tile *tile);
void pictures_free(struct world_job *job);
