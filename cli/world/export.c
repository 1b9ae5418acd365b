/* Writes the world as an infinite map of Tiled's, beside a picture for its tileset. */
#include "base/os/file.h"
#include "base/types/name.h"
#include "cli/world/world.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    CHUNK = 16,
};

struct exporter {
    struct world_job *job;
    json_t *templates; /* all, by the folded names */
    json_t *tiles;     /* the list of those that have a tile */
    json_t *gids;      /* by the folded names */
    json_t *levels;    /* by z: each has "z", "chunks" by their corners, "places" and "objects" */
    json_int_t next_id;
    struct extents extents;
};

static bool is_kept_exactly(const char *name, const json_t *value)
{
    char digits[32];
    const char *text = json_string_value(value);
    snprintf(digits, sizeof digits, "%.6g", json_real_value(value));
    for (size_t i = 0; text && i < json_string_length(value); i++)
        if ((unsigned char)text[i] < ' ' && text[i] != '\n')
            return false;
    return strncmp(name, "muster:", strlen("muster:")) != 0 &&
           strtod(digits, NULL) == json_real_value(value) &&
           json_integer_value(value) >= -INT32_MAX && json_integer_value(value) <= INT32_MAX;
}

/* Takes the value over. */
static void add_property(json_t *list, const char *name, json_t *value)
{
    const char *type = json_is_integer(value)   ? "int"
                       : json_is_real(value)    ? "float"
                       : json_is_boolean(value) ? "bool"
                                                : "string";
    json_array_append_new(list, json_pack("{ssssso}", "name", name, "type", type, "value", value));
}

static json_t *list_properties(struct exporter *exporter, json_t *properties,
                               unsigned left_out_axes)
{
    json_t *list = json_array();
    const char *name;
    json_t *value;
    json_object_foreach (properties, name, value) {
        if (cell_axis_bit(name) & left_out_axes)
            continue;
        char *text = is_kept_exactly(name, value) ? NULL : json_dumps(value, JSON_ENCODE_ANY);
        add_property(list, text ? arena_format(&exporter->job->arena, MARK_JSON "%s", name) : name,
                     text ? json_string(text) : json_incref(value));
        free(text);
    }
    return list;
}

/* Gives the template and its ancestors a tile. Returns 0 for no template. */
static json_int_t gid_of(struct exporter *exporter, struct span name)
{
    const char *key = name_fold(&exporter->job->arena, name.data);
    json_t *template = json_object_get(exporter->templates, key);
    if (template && !json_object_get(exporter->gids, key)) {
        json_array_append(exporter->tiles, template);
        json_object_set_new(exporter->gids, key,
                            json_integer((json_int_t)json_array_size(exporter->tiles)));
        gid_of(exporter, document_text(template, "parent"));
    }
    return json_integer_value(json_object_get(exporter->gids, key));
}

static json_t *level_of(struct exporter *exporter, int32_t z)
{
    const char *key = arena_format(&exporter->job->arena, "%" PRId32, z);
    if (!json_object_get(exporter->levels, key))
        json_object_set_new(exporter->levels, key,
                            json_pack("{sis{}s[]s[]}", "z", z, "chunks", "places", "objects"));
    return json_object_get(exporter->levels, key);
}

/* Returns false if the cell has a tile already. */
static bool set_tile(struct exporter *exporter, struct cell cell, json_int_t gid)
{
    json_t *chunks = json_object_get(level_of(exporter, cell.z), "chunks");
    const int32_t x = cell.x & -CHUNK;
    const int32_t y = cell.y & -CHUNK;
    const char *key = arena_format(&exporter->job->arena, "%" PRId32 ",%" PRId32, x, y);
    if (!json_object_get(chunks, key)) {
        json_t *data = json_array();
        json_t *none = world_keep(exporter->job, json_integer(0));
        for (size_t i = 0; i < (size_t)CHUNK * CHUNK; i++)
            json_array_append(data, none);
        json_object_set_new(chunks, key,
                            json_pack("{sisisisiso}", "x", x, "y", y, "width", CHUNK, "height",
                                      CHUNK, "data", data));
    }
    json_t *data = json_object_get(json_object_get(chunks, key), "data");
    const size_t index = (size_t)(cell.y - y) * CHUNK + (size_t)(cell.x - x);
    return !json_integer_value(json_array_get(data, index)) &&
           json_array_set_new(data, index, json_integer(gid)) == 0;
}

/* `cell` is where it stands, or where its owner does. */
static void add_object(struct exporter *exporter, const json_t *object, struct cell cell,
                       bool is_carried)
{
    json_t *own = json_object_get(object, "overrides");
    const json_int_t gid = gid_of(exporter, document_text(object, "template"));
    const bool is_hidden = json_is_true(json_object_get(object, "hidden"));
    const bool is_on_tile = gid && object_is(object, "place") && set_tile(exporter, cell, gid);
    char axis_names[4] = "";
    unsigned axes = 0;
    for (size_t axis = 0; axis < COUNT_OF(cell_axis_names) && !is_carried; axis++)
        if (json_object_get(own, cell_axis_names[axis])) {
            axes |= 1U << axis;
            axis_names[strlen(axis_names)] = cell_axis_names[axis][0];
        }
    if (is_on_tile && !is_hidden && axes == ALL_AXES &&
        json_object_size(own) == COUNT_OF(cell_axis_names) &&
        json_equal(json_object_get(object, "name"), json_object_get(object, "template")) &&
        strcmp(document_text(object, "id").data, plain_place_id(exporter->job, cell)) == 0)
        return;

    json_t *properties = list_properties(exporter, own, axes);
    add_property(properties, MARK_ID, json_incref(json_object_get(object, "id")));
    if (is_hidden)
        add_property(properties, MARK_HIDDEN, json_true());
    if (is_on_tile)
        add_property(properties, MARK_ON_TILE, json_true());
    if (axes != ALL_AXES)
        add_property(properties, MARK_AXES, json_string(axis_names));
    const bool has_tile = gid && !is_on_tile;
    json_array_append_new(
        json_object_get(level_of(exporter, cell.z),
                        object_is(object, "place") ? "places" : "objects"),
        json_pack("{sIsOsOsIsIsisisisbsoso*}", "id", exporter->next_id++, "name",
                  json_object_get(object, "name"), "type", json_object_get(object, "kind"), "x",
                  (json_int_t)cell.x * TILE_PIXELS, "y",
                  ((json_int_t)cell.y + has_tile) * TILE_PIXELS, "width", TILE_PIXELS, "height",
                  TILE_PIXELS, "rotation", 0, "visible", true, "properties", properties, "gid",
                  has_tile ? json_integer(gid) : NULL));
}

/* Takes `members` over. */
static void add_layer(json_t *layers, const json_t *level, const char *what, json_t *members)
{
    const json_int_t z = json_integer_value(json_object_get(level, "z"));
    json_t *layer = json_pack(
        "{sIsosisisisbs[{sssssI}]}", "id", (json_int_t)json_array_size(layers) + 1, "name",
        json_sprintf("Level %" JSON_INTEGER_FORMAT " %s", z, what), "x", 0, "y", 0, "opacity", 1,
        "visible", true, "properties", "name", "z", "type", "int", "value", z);
    json_object_update_new(layer, members);
    json_array_append_new(layers, layer);
}

static json_t *values_of(json_t *object)
{
    json_t *list = json_array();
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value)
        json_array_append(list, value);
    return list;
}

static json_t *list_layers(const struct exporter *exporter)
{
    json_t *layers = json_array();
    const char *key;
    json_t *level;
    json_object_foreach (exporter->levels, key, level) {
        add_layer(layers, level, "terrain",
                  json_pack("{sssisiso}", "type", "tilelayer", "width", CHUNK, "height", CHUNK,
                            "chunks", values_of(json_object_get(level, "chunks"))));
        for (const char *const *what = (const char *const[]){"places", "objects", NULL}; *what;
             what++)
            add_layer(layers, level, *what,
                      json_pack("{sssssO}", "type", "objectgroup", "draworder", "index", "objects",
                                json_object_get(level, *what)));
    }
    return layers;
}

static json_t *describe_tileset(struct exporter *exporter, const char *image)
{
    json_t *tiles = json_array();
    size_t index;
    json_t *template;
    json_array_foreach (exporter->tiles, index, template) {
        json_t *properties = list_properties(exporter, json_object_get(template, "overrides"), 0);
        add_property(properties, MARK_TEMPLATE, json_incref(json_object_get(template, "name")));
        if (document_text(template, "parent").length)
            add_property(properties, MARK_PARENT, json_incref(json_object_get(template, "parent")));
        json_array_append_new(
            tiles, json_pack("{sIso}", "id", (json_int_t)index, "properties", properties));
    }
    const int rows = (int)(json_array_size(tiles) / TILE_COLUMNS + 1);
    return json_pack("{sisssssisisisisisisisiso}", "firstgid", 1, "name", "Templates", "image",
                     image, "imagewidth", TILE_COLUMNS * TILE_PIXELS, "imageheight",
                     rows * TILE_PIXELS, "tilewidth", TILE_PIXELS, "tileheight", TILE_PIXELS,
                     "columns", TILE_COLUMNS, "tilecount", rows * TILE_COLUMNS, "margin", 0,
                     "spacing", 0, "tiles", tiles);
}

static json_t *list_map_properties(const struct exporter *exporter)
{
    const char *text = "";
    struct arena *arena = &exporter->job->arena;
    for (size_t i = 0; i < exporter->extents.count; i++)
        text = arena_format(arena, "%s%s%s", text, i ? ";" : "",
                            rectangle_format(arena, &exporter->extents.items[i]));
    json_t *list = json_array();
    add_property(list, MARK_EXTENT, json_string(text));
    return list;
}

static struct problem write_files(struct exporter *exporter)
{
    struct world_job *job = exporter->job;
    const char *image = arena_format(&job->arena, "%s-tiles.png", world_file_stem(job));
    json_t *tileset = describe_tileset(exporter, image);
    if (!tileset)
        return problem_of(PROBLEM_INVALID_FIELD, "the file's name must be UTF-8");
    json_t *layers = list_layers(exporter);
    json_t *map =
        json_pack("{sssssssssbsisisisisIsIs[o]so}", "type", "map", "version", "1.8", "orientation",
                  "orthogonal", "renderorder", "right-down", "infinite", true, "width", CHUNK,
                  "height", CHUNK, "tilewidth", TILE_PIXELS, "tileheight", TILE_PIXELS,
                  "nextlayerid", (json_int_t)json_array_size(layers) + 1, "nextobjectid",
                  exporter->next_id, "tilesets", tileset, "layers", layers);
    json_object_set_new(map, "properties", list_map_properties(exporter));
    const struct span text = document_write(&job->arena, map);
    if (text.length > TILED_MAX_FILE_BYTES)
        return problem_of(
            PROBLEM_TOO_LARGE,
            "the map would be too large to import again: export it in parts, with --rectangle");
    TRY(pictures_write_tiles(world_path_beside(job, image), exporter->tiles));
    return file_replace(job->file, text, 0644);
}

struct problem world_export(struct world_job *job)
{
    const char *extension = strrchr(job->file, '.');
    if (extension && span_is(span_of(extension), ".tmx"))
        return problem_of(
            PROBLEM_INVALID_FIELD,
            "Tiled takes a .tmx for XML, but an export is JSON: call it .tmj or .json");
    struct exporter exporter = {job,
                                NULL,
                                world_keep(job, json_array()),
                                world_keep(job, json_object()),
                                world_keep(job, json_object()),
                                1};
    json_t *objects = world_keep(job, json_object());
    const struct problem problem =
        world_get_rectangle(job, job->rectangle ? job->rectangle : &WHOLE_MAP, objects);
    if (problem.code == PROBLEM_RULE_FAILED)
        return problem_of(problem.code,
                          "one file holds %d objects: export the world in parts, with --rectangle",
                          MAX_MAP_OBJECTS);
    TRY(problem);
    TRY(world_get_templates(job, &exporter.templates));
    const char *key;
    json_t *each;
    json_object_foreach (job->rectangle ? NULL : exporter.templates, key, each)
        gid_of(&exporter, document_text(each, "name"));
    size_t count = 0;
    json_object_foreach (objects, key, each) {
        const json_t *outermost = object_outermost(job, objects, each);
        struct cell cell;
        if (object_is(outermost, "character") || !object_cell(job, outermost, &cell))
            continue;
        add_object(&exporter, each, cell, outermost != each);
        TRY(extents_add(job, &exporter.extents, cell));
        count++;
    }
    if (!count)
        level_of(&exporter, 0); /* to paint on */
    TRY(write_files(&exporter));
    printf("exported %zu objects and %zu templates to %s\n", count, json_array_size(exporter.tiles),
           job->file);
    return NO_PROBLEM;
}
