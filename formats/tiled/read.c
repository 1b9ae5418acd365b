/* The map and its layers. */
#include "base/random.h"
#include "base/text/utf8.h"
#include "formats/tiled/parts.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* What a layer has from the groups around it. */
struct layer_context {
    struct tiled_map *map;
    const json_t *root;
    const char *name;
    int32_t z;
    double offset_x; /* in pixels */
    double offset_y;
    bool is_hidden;
};

struct problem tiled_parse_json(struct tiled_map *map, struct span bytes, json_t **tree)
{
    const struct span text = utf8_from_saved(&map->arena, bytes);
    json_error_t error;
    *tree = json_loadb(text.data, text.length, 0, &error);
    if (!*tree)
        return TILED_REFUSE("it is not valid JSON: line %d, column %d: %s", error.line,
                            error.column, error.text);
    json_array_append_new(map->kept, *tree);
    return NO_PROBLEM;
}

static double number_in(const json_t *tree, const char *name)
{
    return json_number_value(json_object_get(tree, name));
}

static bool to_coordinate(double number, int32_t *coordinate)
{
    const bool is_valid = fabs(floor(number)) <= MAX_COORDINATE;
    *coordinate = is_valid ? (int32_t)floor(number) : 0;
    return is_valid;
}

static struct problem test_limit(const struct tiled_map *map)
{
    return map->cells.count + map->objects.count > map->limit
               ? problem_of(PROBLEM_TOO_LARGE,
                            "it has more than %zu tiles and objects: import it in parts",
                            map->limit)
               : NO_PROBLEM;
}

static struct problem add_cell(const struct layer_context *layer, struct cell cell, uint32_t gid)
{
    struct tiled_map *map = layer->map;
    const struct tiled_tile *tile = tiled_tile_of(map, gid);
    if (!tile)
        return TILED_REFUSE("the tile at %" PRId32 ", %" PRId32 " is in none of the tilesets",
                            cell.x, cell.y);
    const uint64_t key =
        random_mix((uint64_t)(uint32_t)cell.x << 32 | (uint32_t)cell.y) + (uint32_t)cell.z;
    const uint64_t place = table_number(&map->cells_by_place, key);
    *(place ? &map->cells.items[place - 1] : ARENA_PUSH(&map->arena, map->cells)) =
        (struct tiled_cell){cell, tile, layer->name};
    table_set_number(&map->cells_by_place, key, place ? place : map->cells.count);
    return test_limit(map);
}

/* `chunk` is one of an infinite layer, or else the layer itself. */
static struct problem read_tiles(const struct layer_context *layer, const json_t *tree,
                                 const json_t *chunk)
{
    struct tiled_map *map = layer->map;
    const int64_t width = document_count(chunk, "width");
    const int64_t height = document_count(chunk, "height");
    struct cell corner = {.z = layer->z};
    if (width < 0 || height < 0 || !to_coordinate(number_in(chunk, "x"), &corner.x) ||
        !to_coordinate(number_in(chunk, "y"), &corner.y))
        return TILED_REFUSE("its x, y, width or height is missing, or out of range");
    if (MAX(width, height) > TILED_MAX_CELLS ||
        (map->decoded_cells += (size_t)(width * height)) > TILED_MAX_CELLS)
        return problem_of(PROBLEM_TOO_LARGE, "the layers have more than %d cells together",
                          TILED_MAX_CELLS);
    const size_t count = (size_t)(width * height);
    uint32_t *gids = memory_alloc(count + 1, sizeof *gids);
    const char *error = tiled_decode(tree, json_object_get(chunk, "data"), gids, count);
    struct problem problem = error ? TILED_REFUSE("%s", error) : NO_PROBLEM;
    for (size_t i = 0; i < count && !problem.code; i++)
        if (gids[i] << 4)
            problem = add_cell(layer,
                               (struct cell){corner.x + (int32_t)(i % (size_t)width),
                                             corner.y + (int32_t)(i / (size_t)width), corner.z},
                               gids[i]);
    free(gids);
    return problem;
}

/* A tile object hangs from the point that its tileset names, by default its bottom left. */
static void find_middle(const json_t *object, const json_t *tileset, double *x, double *y)
{
    const char *alignment = tileset ? document_text(tileset, "objectalignment").data : "topleft";
    alignment = alignment[0] && strcmp(alignment, "unspecified") != 0 ? alignment : "bottomleft";
    const double right = number_in(object, "width") * (strstr(alignment, "left")    ? 0.5
                                                       : strstr(alignment, "right") ? -0.5
                                                                                    : 0);
    const double down = number_in(object, "height") * (strstr(alignment, "top")      ? 0.5
                                                       : strstr(alignment, "bottom") ? -0.5
                                                                                     : 0);
    const double angle = number_in(object, "rotation") * M_PI / 180;
    *x = number_in(object, "x") + right * cos(angle) - down * sin(angle);
    *y = number_in(object, "y") + right * sin(angle) + down * cos(angle);
}

static struct problem read_object(const struct layer_context *layer, const json_t *tree)
{
    struct tiled_map *map = layer->map;
    struct tiled_object object = {layer->name,
                                  document_count(tree, "id"),
                                  document_text(tree, "name").data,
                                  tiled_type_of(tree),
                                  .cell.z = layer->z,
                                  .is_visible = !json_is_false(json_object_get(tree, "visible")),
                                  .properties = tiled_properties_of(map, tree)};
    if (document_text(tree, "template").length)
        return TILED_REFUSE(
            "object %" PRId64
            " is made from the object template \"%.200s\". In Tiled's preferences, turn on "
            "\"Detach templates\", and export again",
            object.id, document_text(tree, "template").data);
    const int64_t gid = document_count(tree, "gid");
    if (gid > 0 && !(object.tile = tiled_tile_of(map, (uint32_t)gid)))
        return TILED_REFUSE("the tile of object %" PRId64 " is in none of the tilesets", object.id);
    double x;
    double y;
    find_middle(tree, object.tile ? tiled_tileset_of(map, (uint32_t)gid) : NULL, &x, &y);
    if (!to_coordinate((x + layer->offset_x) / number_in(layer->root, "tilewidth"),
                       &object.cell.x) ||
        !to_coordinate((y + layer->offset_y) / number_in(layer->root, "tileheight"),
                       &object.cell.y))
        return TILED_REFUSE("object %" PRId64 " lies outside the map", object.id);
    *ARENA_PUSH(&map->arena, map->objects) = object;
    return test_limit(map);
}

static struct problem read_content(const struct layer_context *layer, const json_t *tree)
{
    size_t index;
    json_t *each;
    json_array_foreach (json_object_get(tree, "objects"), index, each)
        TRY(read_object(layer, each));
    if (!span_is(document_text(tree, "type"), "tilelayer") || layer->is_hidden)
        return NO_PROBLEM;
    json_array_foreach (json_object_get(tree, "chunks"), index, each)
        TRY(read_tiles(layer, tree, each));
    return json_object_get(tree, "chunks") ? NO_PROBLEM : read_tiles(layer, tree, tree);
}

static struct problem read_layers(const struct layer_context *outer, const json_t *layers)
{
    size_t index;
    json_t *tree;
    json_array_foreach (layers, index, tree) {
        struct layer_context layer = *outer;
        layer.name = document_text(tree, "name").data;
        layer.offset_x += number_in(tree, "offsetx");
        layer.offset_y += number_in(tree, "offsety");
        layer.is_hidden |= json_is_false(json_object_get(tree, "visible"));
        const json_t *z = json_object_get(tiled_properties_of(layer.map, tree), "z");
        if (z && (!json_is_integer(z) || !to_coordinate(json_number_value(z), &layer.z)))
            return TILED_REFUSE("the layer \"%.100s\": its property \"z\" must be an int",
                                layer.name);
        /* Levels cover each other, so a designer hides some while working. */
        layer.is_hidden &= !z;
        const struct problem problem = read_content(&layer, tree);
        if (problem.code)
            return problem_of(problem.code, "the layer \"%.100s\": %.500s", layer.name,
                              problem.detail);
        TRY(read_layers(&layer, json_object_get(tree, "layers")));
    }
    return NO_PROBLEM;
}

struct problem tiled_read(struct tiled_map *map, struct span bytes)
{
    map->kept = json_array();
    struct span start = span_trim(utf8_from_saved(&map->arena, bytes));
    if (span_skip(&start, "<"))
        return TILED_REFUSE("it is XML, as a .tmx is. Save it as a JSON map, or run: tiled "
                            "--export-map json MAP.tmx MAP.json");
    json_t *root;
    TRY(tiled_parse_json(map, bytes, &root));
    const struct span orientation = document_text(root, "orientation");
    if (!json_is_array(json_object_get(root, "layers")) || !orientation.length)
        return TILED_REFUSE("it is no map of Tiled's: it has no \"layers\" or no \"orientation\"");
    if (!span_is(orientation, "orthogonal"))
        return TILED_REFUSE(
            "its orientation is %.40s, but Muster's cells are squares, so it must be orthogonal",
            orientation.data);
    if (number_in(root, "tilewidth") < 1 || number_in(root, "tileheight") < 1)
        return TILED_REFUSE("its \"tilewidth\" and \"tileheight\" must be 1 or more");
    map->properties = tiled_properties_of(map, root);
    TRY(tiled_read_tilesets(map, json_object_get(root, "tilesets")));
    return read_layers(&(struct layer_context){map, root}, json_object_get(root, "layers"));
}

void tiled_free(struct tiled_map *map)
{
    json_decref(map->kept);
    table_free(&map->tiles_by_gid);
    table_free(&map->cells_by_place);
    arena_free(&map->arena);
}
