/* Turns a map of Tiled's into the templates and the objects that it describes. */
#include "base/random.h"
#include "base/text/utf8.h"
#include "cli/world/world.h"
#include "formats/properties/properties.h"

#include <inttypes.h>

struct converter {
    struct world_job *job;
    struct map_entries *entries;
    json_t *tiles;  /* the places that tiles describe, by their plain ids */
    json_t *copies; /* with --at: the new id of each exported object, by its old one */
};

/* Gives each property the name and the value that the server would store, so that the two can be
 * compared. */
static struct problem convert_properties(struct world_job *job, json_t *given, json_t *properties)
{
    const char *key;
    json_t *value;
    json_object_foreach (given, key, value) {
        struct span rest = span_of(key);
        const bool is_json = span_skip(&rest, MARK_JSON);
        if (!is_json && span_skip(&rest, "muster:"))
            continue;
        const char *name;
        const char *error = property_name_parse(&job->arena, rest, &name);
        if (error)
            return problem_of(PROBLEM_MALFORMED, "the property name \"%.60s\" %s", key, error);
        if (is_json && !(json_is_string(value) &&
                         (value = world_keep(
                              job, json_loads(json_string_value(value), JSON_DECODE_ANY, NULL)))))
            return problem_of(PROBLEM_MALFORMED, "the property \"%.60s\" is not JSON", key);
        const struct value number =
            json_is_real(value) ? value_of_number(json_real_value(value)) : (struct value){0};
        json_object_set_new(properties, name,
                            number.kind == VALUE_INTEGER ? json_integer(number.integer)
                                                         : json_incref(value));
    }
    return NO_PROBLEM;
}

static struct problem at(const char *where, struct problem problem)
{
    return problem.code ? problem_of(problem.code, "%.200s: %.400s", where, problem.detail)
                        : problem;
}

static const char *template_name(struct world_job *job, const struct tiled_tile *tile)
{
    const struct span marked = document_text(tile->properties, MARK_TEMPLATE);
    return marked.length   ? marked.data
           : tile->type[0] ? tile->type
                           : arena_format(&job->arena, "%s %" PRIu32,
                                          tile->tileset[0] ? tile->tileset : "Tile", tile->id);
}

/* `palette` is what the builder should offer a tile of another tileset as. */
static struct problem add_template(struct converter *converter, const struct tiled_tile *tile,
                                   const char *palette)
{
    struct world_job *job = converter->job;
    const char *name = template_name(job, tile);
    const char *key = name_fold(&job->arena, name);
    if (json_object_get(converter->entries->templates, key))
        return NO_PROBLEM;
    const bool is_guess = !document_text(tile->properties, MARK_TEMPLATE).length;
    const char *where = arena_format(&job->arena, "tile %" PRIu32 " of the tileset \"%s\"",
                                     tile->id, tile->tileset);
    json_t *properties =
        is_guess ? json_pack("{ssss}", "color", pictures_tile_color(job, tile), "palette", palette)
                 : json_object();
    const struct span parent = document_text(tile->properties, MARK_PARENT);
    json_object_set_new(converter->entries->templates, key,
                        json_pack("{ssssss?sosssb}", "kind", "template", "name", name, "parent",
                                  parent.length ? parent.data : NULL, "properties", properties,
                                  "where", where, "is_guess", is_guess));
    return at(where, convert_properties(job, tile->properties, properties));
}

static struct problem shift(const struct world_job *job, struct cell *cell)
{
    struct cell offset = job->offset;
    for (size_t axis = 0; axis < COUNT_OF(cell_axis_names); axis++) {
        const int64_t sum = (int64_t)*cell_axis(cell, axis) + *cell_axis(&offset, axis);
        if (!cell_is_coordinate(sum))
            return problem_of(PROBLEM_MALFORMED, "it lies outside the map");
        *cell_axis(cell, axis) = (int32_t)sum;
    }
    return NO_PROBLEM;
}

static void set_axes(json_t *properties, struct cell cell, const char *axes)
{
    for (size_t axis = 0; axis < COUNT_OF(cell_axis_names); axis++)
        if (strstr(axes, cell_axis_names[axis]))
            json_object_set_new(properties, cell_axis_names[axis],
                                json_integer(*cell_axis(&cell, axis)));
}

static struct problem add_tile(struct converter *converter, struct tiled_cell tile)
{
    struct world_job *job = converter->job;
    const char *where = arena_format(&job->arena, "the layer \"%s\", at %" PRId32 ", %" PRId32,
                                     tile.layer, tile.cell.x, tile.cell.y);
    TRY(at(where, shift(job, &tile.cell)));
    TRY(add_template(converter, tile.tile, "terrain"));
    const char *id = plain_place_id(job, tile.cell);
    const char *name = template_name(job, tile.tile);
    json_t *properties = json_object();
    set_axes(properties, tile.cell, "xyz");
    json_object_set_new(converter->tiles, id,
                        json_pack("{sssssssssbsosssb}", "kind", "place", "id", id, "name", name,
                                  "template", name, "hidden", false, "properties", properties,
                                  "where", where, "is_tile", true));
    return NO_PROBLEM;
}

/* An object's type is its kind, or else its tile says what it is. Anything else is an item. */
static const char *kind_of(const struct tiled_object *object)
{
    static const char *const words[][2] = {{"place", "place"},       {"terrain", "place"},
                                           {"creature", "creature"}, {"actor", "creature"},
                                           {"item", "item"},         {"character", "character"},
                                           {"player", "character"},  {"household", "household"}};
    const struct span word = object->type[0] || !object->tile
                                 ? span_of(object->type)
                                 : document_text(object->tile->properties, "palette");
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (span_is(word, words[i][0]))
            return words[i][1];
    return NULL;
}

/* Ends each id of a map that is shifted, so that it is a copy. It does not tell where to. */
static const char *shift_suffix(struct world_job *job)
{
    const struct cell offset = job->offset;
    const uint64_t hash = random_mix(
        random_mix((uint64_t)(uint32_t)offset.x << 32 | (uint32_t)offset.y) + (uint32_t)offset.z);
    return cell_equal(offset, (struct cell){0})
               ? ""
               : arena_format(&job->arena, "~%08" PRIx32, (uint32_t)hash);
}

/* An object that was copied in Tiled has the id of its original, which comes first. */
static const char *id_of(const struct converter *converter, const struct tiled_object *object,
                         struct cell cell, size_t index)
{
    struct world_job *job = converter->job;
    const char *suffix = shift_suffix(job);
    const char *marked = document_text(object->properties, MARK_ID).data;
    const char *id = strcmp(marked, plain_place_id(job, object->cell)) == 0
                         ? plain_place_id(job, cell)
                         : arena_format(&job->arena, "%s%s", marked, suffix);
    if (marked[0] && !json_object_get(converter->entries->objects, id)) {
        if (suffix[0])
            json_object_set_new(converter->copies, marked, json_string(id));
        return id;
    }
    struct span stem = span_of(world_file_stem(job));
    stem.length = utf8_valid_length((struct span){stem.data, MIN(stem.length, 50)});
    id = arena_format(&job->arena, "%.*s-%" PRId64 "%s", SPAN_ARGUMENTS(stem), object->id, suffix);
    return json_object_get(converter->entries->objects, id)
               ? arena_format(&job->arena, "%s-%zu", id, index)
               : id;
}

static struct problem add_object(struct converter *converter, const struct tiled_object *object,
                                 size_t index)
{
    struct world_job *job = converter->job;
    const char *kind = kind_of(object);
    if (kind && strcmp(kind, "character") == 0) {
        converter->entries->characters++;
        return NO_PROBLEM;
    }
    const char *where =
        arena_format(&job->arena, "the layer \"%s\", object %" PRId64, object->layer, object->id);
    struct cell cell = object->cell;
    TRY(at(where, shift(job, &cell)));
    if (object->tile)
        TRY(add_template(converter, object->tile,
                         kind && strcmp(kind, "creature") == 0 ? kind : "item"));
    const char *template = object->tile ? template_name(job, object->tile) : NULL;
    json_t *under = json_object_get(converter->tiles, plain_place_id(job, cell));
    const bool is_ours = json_object_get(object->properties, MARK_ID);
    if (json_is_true(json_object_get(object->properties, MARK_ON_TILE)) ||
        (!is_ours && !template && kind && strcmp(kind, "place") == 0 && under)) {
        if (!under)
            return NO_PROBLEM; /* its tile has been erased */
        template = document_text(under, "template").data;
        json_object_set_new(under, "is_described", json_true());
    }
    const json_t *axes = json_object_get(object->properties, MARK_AXES);
    const char *name = object->name[0]   ? object->name
                       : template        ? template
                       : object->type[0] ? object->type
                                         : "Object";
    const char *id = id_of(converter, object, cell, index);
    json_t *properties =
        kind || !object->type[0] ? json_object() : json_pack("{ss}", "type", object->type);
    json_object_set_new(converter->entries->objects, id,
                        json_pack("{ssssssss?sbsoss}", "kind", kind ? kind : "item", "id", id,
                                  "name", name, "template", template, "hidden",
                                  json_is_true(json_object_get(object->properties, MARK_HIDDEN)) ||
                                      (!is_ours && !object->is_visible),
                                  "properties", properties, "where", where));
    TRY(at(where, convert_properties(job, object->properties, properties)));
    set_axes(properties, cell, json_is_string(axes) ? json_string_value(axes) : "xyz");
    return NO_PROBLEM;
}

/* A copy is carried by the copy of its owner, and is linked to copies. */
static void refer_to_copies(const struct converter *converter, json_t *entry)
{
    struct arena *arena = &converter->job->arena;
    json_t *properties = json_object_get(entry, "properties");
    const char *owner = object_owner(converter->job, entry);
    if (owner && json_object_get(converter->copies, owner))
        json_object_set(properties, OWNER_PROPERTY, json_object_get(converter->copies, owner));
    const char *linked = NULL;
    for (struct span rest = document_text(properties, LINKED_PROPERTY), id;
         rest.length && span_split(&rest, ',', &id);) {
        id = span_trim(id);
        const json_t *copy = json_object_getn(converter->copies, id.data, id.length);
        id = copy ? span_of(json_string_value(copy)) : id;
        linked = arena_format(arena, "%s%s%.*s", linked ? linked : "", linked ? ", " : "",
                              SPAN_ARGUMENTS(id));
    }
    if (linked)
        json_object_set_new(properties, LINKED_PROPERTY, json_string(linked));
}

static struct problem find_extents(struct world_job *job, const struct tiled_map *map,
                                   struct map_entries *entries)
{
    for (struct span rest = document_text(map->properties, MARK_EXTENT), text;
         rest.length && span_split(&rest, ';', &text);) {
        struct rectangle area;
        if (rectangle_parse(text, &area) || area.z == EVERY_LEVEL)
            return problem_of(PROBLEM_MALFORMED, "the map's property " MARK_EXTENT " is damaged");
        for (int64_t is_last = 0; is_last <= 1; is_last++) {
            struct cell corner = {
                (int32_t)MIN(area.x + is_last * (area.width - 1), MAX_COORDINATE),
                (int32_t)MIN(area.y + is_last * (area.height - 1), MAX_COORDINATE),
                (int32_t)area.z};
            TRY(shift(job, &corner));
            TRY(extents_add(job, &entries->extents, corner));
        }
    }
    const char *id;
    json_t *entry;
    json_object_foreach (entries->objects, id, entry) {
        struct cell cell;
        if (object_cell(job, entry, &cell))
            TRY(extents_add(job, &entries->extents, cell));
    }
    return NO_PROBLEM;
}

struct problem entries_of_map(struct world_job *job, const struct tiled_map *map,
                              struct map_entries *entries)
{
    *entries = (struct map_entries){world_keep(job, json_object()), world_keep(job, json_object())};
    struct converter converter = {job, entries, world_keep(job, json_object()),
                                  world_keep(job, json_object())};
    for (size_t i = 0; i < map->tiles.count; i++)
        if (document_text(map->tiles.items[i]->properties, MARK_TEMPLATE).length)
            TRY(add_template(&converter, map->tiles.items[i], ""));
    for (size_t i = 0; i < map->cells.count; i++)
        TRY(add_tile(&converter, map->cells.items[i]));
    for (size_t i = 0; i < map->objects.count; i++)
        TRY(add_object(&converter, &map->objects.items[i], i));
    const char *id;
    json_t *entry;
    json_object_foreach (json_object_size(converter.copies) ? entries->objects : NULL, id, entry)
        refer_to_copies(&converter, entry);
    json_t *tile;
    json_object_foreach (converter.tiles, id, tile) {
        if (json_object_get(tile, "is_described"))
            continue;
        /* A place that has moved may still have the plain id of its first cell. */
        const char *free_id =
            json_object_get(entries->objects, id) ? arena_format(&job->arena, "%s_2", id) : id;
        json_object_set_new(tile, "id", json_string(free_id));
        json_object_set(entries->objects, free_id, tile);
    }
    return find_extents(job, map, entries);
}
