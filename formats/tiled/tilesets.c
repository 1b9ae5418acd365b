/* Tilesets, their tiles, and the properties of anything. */
#include "base/text/utf8.h"
#include "formats/tiled/parts.h"

enum {
    GID_BITS = 0x0fffffff, /* the others flip and rotate */
    MAX_TILESETS = 1024,
};

static void add_property(struct arena *arena, json_t *properties, const char *name, json_t *value)
{
    const char *member;
    json_t *inner;
    json_object_foreach (value, member, inner)
        add_property(arena, properties, arena_format(arena, "%s.%s", name, member), inner);
    if (json_is_string(value) || json_is_number(value) || json_is_boolean(value))
        json_object_set(properties, name, value);
}

json_t *tiled_properties_of(struct tiled_map *map, const json_t *owner)
{
    json_t *properties = json_object();
    json_array_append_new(map->kept, properties);
    size_t index;
    json_t *each;
    json_array_foreach (json_object_get(owner, "properties"), index, each) {
        const char *name = document_text(each, "name").data;
        const struct span text = document_text(each, "value");
        /* Tiled has #AARRGGBB. */
        if (span_is(document_text(each, "type"), "color") && text.length == strlen("#aarrggbb"))
            json_object_set_new(properties, name,
                                json_sprintf("#%s%.*s", text.data + 3,
                                             strncasecmp(text.data, "#ff", 3) ? 2 : 0,
                                             text.data + 1));
        else
            add_property(&map->arena, properties, name, json_object_get(each, "value"));
    }
    return properties;
}

/* Version 1.9 alone calls it "class". */
const char *tiled_type_of(const json_t *owner)
{
    return document_text(owner, document_text(owner, "type").length ? "type" : "class").data;
}

static const struct tiled_tileset *find_tileset(const struct tiled_map *map, uint32_t gid)
{
    const struct tiled_tileset *found = NULL;
    for (size_t i = 0; i < map->tilesets.count; i++) {
        const struct tiled_tileset *each = &map->tilesets.items[i];
        if (each->first_gid <= (gid & GID_BITS) && (!found || each->first_gid > found->first_gid))
            found = each;
    }
    return found;
}

const json_t *tiled_tileset_of(const struct tiled_map *map, uint32_t gid)
{
    const struct tiled_tileset *tileset = find_tileset(map, gid);
    return tileset ? tileset->tree : NULL;
}

static int64_t pixels_of(const json_t *tree, const char *name)
{
    const int64_t count = document_count(tree, name);
    return MIN(MAX(count, 0), UINT16_MAX);
}

static struct rectangle place_in_image(const json_t *tileset, uint32_t id)
{
    const int64_t width = pixels_of(tileset, "tilewidth");
    const int64_t height = pixels_of(tileset, "tileheight");
    const int64_t spacing = pixels_of(tileset, "spacing");
    const int64_t margin = pixels_of(tileset, "margin");
    const int64_t fitting =
        (pixels_of(tileset, "imagewidth") - margin + spacing) / MAX(width + spacing, 1);
    const int64_t given = pixels_of(tileset, "columns");
    const int64_t columns = given ? given : MAX(fitting, 1);
    return (struct rectangle){margin + id % columns * (width + spacing),
                              margin + id / columns * (height + spacing), width, height};
}

/* `entry` is the tile's own part of the tileset, or NULL. */
static const struct tiled_tile *add_tile(struct tiled_map *map, const struct tiled_tileset *tileset,
                                         uint32_t id, const json_t *entry)
{
    const bool has_own_image = document_text(entry, "image").length;
    const struct span image = document_text(has_own_image ? entry : tileset->tree, "image");
    struct tiled_tile *tile = arena_alloc(&map->arena, 1, sizeof *tile);
    *tile = (struct tiled_tile){
        document_text(tileset->tree, "name").data,
        id,
        tiled_type_of(entry),
        tiled_properties_of(map, entry),
        image.length ? arena_format(&map->arena, "%s%s",
                                    image.data[0] == '/' ? "" : tileset->folder, image.data)
                     : NULL,
        has_own_image ? (struct rectangle){0} : place_in_image(tileset->tree, id)};
    table_set_pointer(&map->tiles_by_gid, (uint64_t)tileset->first_gid + id, tile);
    return *ARENA_PUSH(&map->arena, map->tiles) = tile;
}

const struct tiled_tile *tiled_tile_of(struct tiled_map *map, uint32_t gid)
{
    gid &= GID_BITS;
    const struct tiled_tile *tile = table_pointer(&map->tiles_by_gid, gid);
    const struct tiled_tileset *tileset = tile ? NULL : find_tileset(map, gid);
    if (!tileset)
        return tile;
    /* Tiled counts no tiles in a tileset whose image it cannot find, and keeps the map as it is. */
    const int64_t count = document_count(tileset->tree, "tilecount");
    return count > 0 && gid - tileset->first_gid >= count
               ? NULL
               : add_tile(map, tileset, gid - tileset->first_gid, NULL);
}

static struct problem read_outside(struct tiled_map *map, const char *source,
                                   struct tiled_tileset *tileset)
{
    struct span bytes;
    TRY(map->read_file(map->context, &map->arena, source, &bytes));
    const char *slash = strrchr(source, '/');
    tileset->folder = arena_copy(&map->arena, source, slash ? (size_t)(slash + 1 - source) : 0);
    struct span start = span_trim(utf8_from_saved(&map->arena, bytes));
    if (!span_skip(&start, "<"))
        return tiled_parse_json(map, bytes, &tileset->tree);
    TRY(tiled_parse_tsx(bytes, &tileset->tree));
    json_array_append_new(map->kept, tileset->tree);
    return NO_PROBLEM;
}

struct problem tiled_read_tilesets(struct tiled_map *map, const json_t *tilesets)
{
    if (json_array_size(tilesets) > MAX_TILESETS)
        return TILED_REFUSE("it has more than %d tilesets", MAX_TILESETS);
    size_t index;
    json_t *each;
    json_array_foreach (tilesets, index, each) {
        const int64_t first_gid = document_count(each, "firstgid");
        if (first_gid < 1 || first_gid > GID_BITS)
            return TILED_REFUSE("tilesets[%zu] has no valid \"firstgid\"", index);
        struct tiled_tileset tileset = {(uint32_t)first_gid, "", each};
        const struct span source = document_text(each, "source");
        const struct problem problem =
            source.length ? read_outside(map, source.data, &tileset) : NO_PROBLEM;
        if (problem.code)
            return TILED_REFUSE("the tileset \"%.200s\": %.400s", source.data, problem.detail);
        *ARENA_PUSH(&map->arena, map->tilesets) = tileset;
        size_t place;
        json_t *entry;
        json_array_foreach (json_object_get(tileset.tree, "tiles"), place, entry) {
            const int64_t id = document_count(entry, "id");
            if (id >= 0 && id <= GID_BITS)
                add_tile(map, &tileset, (uint32_t)id, entry);
        }
    }
    return NO_PROBLEM;
}
