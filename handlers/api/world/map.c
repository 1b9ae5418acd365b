/* Reading the map. */
#include "handlers/api/world/common.h"
#include "server/world/backgrounds.h"

#include <inttypes.h>

enum {
    MAX_CELLS = 65536,
    MAX_OBJECTS = 100000,
    MAX_IDS = 100000,
};

struct world_reply {
    struct level_summaries levels;
    struct backgrounds backgrounds;
    bool positions_private;
    bool live;
    bool guests;
    const struct rectangle *rectangle;
};

static const struct field level_fields[] = {
    FIELD(struct level_summary, z, &type_coordinate, REQUIRED),
    FIELD(struct level_summary, objects, &type_count, REQUIRED, "With the places."),
    FIELD(struct level_summary, x, &type_coordinate, REQUIRED, "With y, a cell near their middle."),
    FIELD(struct level_summary, y, &type_coordinate, REQUIRED),
    FIELDS_END,
};

#define PRIVATE_FIELD(owner) \
    FIELD(owner, positions_private, &type_boolean, REQUIRED, \
          "Whether armorial.private keeps the map from the public.")

static const struct field world_fields[] = {
    FIELD(struct world_reply, levels,
          TYPE(LIST_OF(TYPE(OBJECT_OF(struct level_summary, "level", level_fields)))), REQUIRED),
    FIELD(struct world_reply, backgrounds, &type_backgrounds, REQUIRED),
    PRIVATE_FIELD(struct world_reply),
    FIELD(struct world_reply, live, &type_boolean, REQUIRED, "Whether players can connect."),
    FIELD(struct world_reply, guests, &type_boolean, REQUIRED,
          "Whether anyone may make a character."),
    FIELD(struct world_reply, rectangle, &type_rectangle, BY_POINTER,
          "To which the caller's token is limited."),
    FIELDS_END,
};

static struct problem get_world(struct call *call, const void *input UNUSED, void *output)
{
    const struct settings *settings = app_settings(call->app);
    const struct viewer viewer = world_viewer(call);
    struct world_reply *reply = output;
    *reply = (struct world_reply){
        .levels = map_levels(call->app->armorial, call->arena,
                             viewer.rectangle ? AUDIENCE_PUBLIC : viewer.audience),
        .positions_private = map_is_private(call->app->armorial),
        .live = settings->world.live,
        .guests = settings->world.live && settings->world.guests,
        .rectangle = viewer.rectangle};
    const struct backgrounds all = backgrounds_list(call->reader, call->arena);
    for (size_t i = 0; i < all.count; i++)
        if (world_shows_background(call, &all.items[i]))
            *ARENA_PUSH(call->arena, reply->backgrounds) = all.items[i];
    return NO_PROBLEM;
}

static const struct field map_query_fields[] = {
    FIELD(struct rectangle, x, &type_coordinate, REQUIRED, "The west edge."),
    FIELD(struct rectangle, y, &type_coordinate, REQUIRED, "The north edge."),
    FIELD(struct rectangle, z, &type_coordinate, OPTIONAL, "The level.", "0"),
    FIELD(struct rectangle, width, &type_extent, REQUIRED, "Times the height, at most 65,536."),
    FIELD(struct rectangle, height, &type_extent, REQUIRED),
    FIELDS_END,
};

struct map_reply {
    struct map_part part;
    const int64_t *revision;
    bool positions_private;
};

static const struct field map_fields[] = {
    FIELD_AS("places", struct map_reply, part.places, &type_map_objects, REQUIRED, "Row by row."),
    FIELD_AS("objects", struct map_reply, part.objects, &type_map_objects, REQUIRED,
             "All else that stands there."),
    FIELD_AS("carried", struct map_reply, part.carried, &type_map_objects, REQUIRED,
             "For a builder: the items that those carry."),
    FIELD(struct map_reply, revision, &type_count, BY_POINTER,
          "For a builder: where to follow the changes from."),
    PRIVATE_FIELD(struct map_reply),
    FIELDS_END,
};

static struct problem read_rectangle(struct call *call, const struct rectangle *rectangle,
                                     struct map_reply *reply)
{
    const struct viewer viewer = world_viewer(call);
    const bool is_builder = viewer.audience == AUDIENCE_GAME;
    const struct map_query query = {
        viewer, *rectangle, .with_carried = is_builder, .limit = MAX_OBJECTS,
        .caller = call->token && !viewer.rectangle ? NULL : call->caller};
    reply->revision = is_builder ? &reply->part.revision : NULL;
    reply->positions_private = map_is_private(call->app->armorial);
    return map_read(call->app->armorial, call->arena, &query, &reply->part);
}

static struct problem get_map(struct call *call, const void *input, void *output)
{
    const struct rectangle *rectangle = input;
    if (rectangle->width * rectangle->height > MAX_CELLS)
        return problem_in("width", PROBLEM_INVALID_FIELD,
                          "width times height is %" PRId64 ", and may be %d",
                          rectangle->width * rectangle->height, MAX_CELLS);
    return read_rectangle(call, rectangle, output);
}

struct lookup_query {
    ARRAY_OF(const char *) ids;
    const struct rectangle *rectangle;
};

static const struct field lookup_query_fields[] = {
    FIELD(struct lookup_query, ids, TYPE(LIST_OF(&type_object_id), .max = MAX_IDS), OPTIONAL,
          "Of any kinds. Those that do not exist are left out."),
    FIELD(struct lookup_query, rectangle, &type_rectangle, BY_POINTER,
          "Of any size, with up to 100,000 objects, carried ones included."),
    FIELDS_END,
};

struct lookup_reply {
    struct objects objects;
};

static const struct field lookup_fields[] = {
    FIELD(struct lookup_reply, objects, &type_map_objects, REQUIRED), FIELDS_END};

static struct problem look_up(struct call *call, const void *input, void *output)
{
    const struct lookup_query *query = input;
    struct objects *found = &((struct lookup_reply *)output)->objects;
    struct map_reply map = {0};
    if (query->rectangle)
        TRY(read_rectangle(call, query->rectangle, &map));
    const struct objects *lists[] = {&map.part.places, &map.part.objects, &map.part.carried};
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (size_t i = 0; i < lists[list]->count; i++)
            *ARENA_PUSH(call->arena, *found) = lists[list]->items[i];
    /* Sorted, so that an id that is given many times is copied once. */
    memory_sort(query->ids.items, query->ids.count, sizeof *query->ids.items,
                memory_compare_strings);
    for (size_t i = 0; i < query->ids.count; i++) {
        const char *id = query->ids.items[i];
        const struct object *object =
            i && strcmp(id, query->ids.items[i - 1]) == 0
                ? NULL
                : map_get(call->app->armorial, call->arena, world_viewer(call), id);
        if (object)
            *ARENA_PUSH(call->arena, *found) = *object;
    }
    return NO_PROBLEM;
}

static const struct field templates_fields[] = {
    FIELD(struct template_page, templates, TYPE(LIST_OF(&type_template)), REQUIRED),
    FIELDS_END,
};

static struct problem get_templates(struct call *call, const void *input UNUSED, void *output)
{
    struct armorial *armorial = call->app->armorial;
    const size_t total = armorial_list_templates(armorial, call->arena, AUDIENCE_GAME, 0, 0).total;
    *(struct template_page *)output =
        armorial_list_templates(armorial, call->arena, AUDIENCE_GAME, 0, total + 1);
    return NO_PROBLEM;
}

struct changes_query {
    int64_t after;
};

static const struct field changes_query_fields[] = {
    FIELD(struct changes_query, after, &type_count, OPTIONAL,
          "The `revision` of the last reply, or of a map."),
    FIELDS_END,
};

static const struct field changes_fields[] = {
    FIELD(struct map_changes, revision, &type_count, REQUIRED),
    FIELD(struct map_changes, everything, &type_boolean, REQUIRED,
          "The changes are no longer known, so read all again."),
    FIELD(struct map_changes, templates, &type_boolean, REQUIRED,
          "Whether any template has changed."),
    FIELD(struct map_changes, blocks, TYPE(LIST_OF(&type_rectangle)), REQUIRED,
          "The rectangles to read again."),
    FIELDS_END,
};

static struct problem get_changes(struct call *call, const void *input, void *output)
{
    *(struct map_changes *)output =
        map_changes_after(call->app->armorial, call->arena, world_bounds(call),
                          ((const struct changes_query *)input)->after);
    return NO_PROBLEM;
}

#define ON_WORKER .protocol = &world_protocol, .on_worker = true

const struct operation map_operations[] = {
    {
        ON_WORKER,
        .method = "GET",
        .path = "/api/v1/world",
        .name = "get_world",
        .summary = "Get the world's levels and backgrounds",
        .output = TYPE(OBJECT_OF(struct world_reply, "world", world_fields)),
        .run = get_world,
    },
    {
        ON_WORKER,
        .method = "GET",
        .path = "/api/v1/world/map",
        .name = "get_map",
        .summary = "Get the places and the objects in a rectangle",
        .example = "/api/v1/world/map?x=0&y=0&z=0&width=40&height=30",
        .input = TYPE(OBJECT_OF(struct rectangle, "query", map_query_fields)),
        .output = TYPE(OBJECT_OF(struct map_reply, "map", map_fields)),
        .run = get_map,
    },
    {
        ON_WORKER,
        .method = "POST",
        .path = "/api/v1/world/lookup",
        .name = "look_up_objects",
        .summary = "Get many objects, by their ids or by a rectangle",
        .example = "{\"ids\": [\"sword-1\", \"zombie-4\"]}",
        .role = ROLE_BUILDER,
        .only_reads = true,
        .decodes_on_worker = true,
        .body_limit = 16 * 1024 * 1024,
        .input = TYPE(OBJECT_OF(struct lookup_query, "query", lookup_query_fields)),
        .output = TYPE(OBJECT_OF(struct lookup_reply, "lookup", lookup_fields)),
        .run = look_up,
    },
    {
        ON_WORKER,
        .method = "GET",
        .path = "/api/v1/world/templates",
        .name = "get_world_templates",
        .summary = "Get all templates at once, with their private properties",
        .role = ROLE_BUILDER,
        .output = TYPE(OBJECT_OF(struct template_page, "templates", templates_fields)),
        .run = get_templates,
    },
    {
        ON_WORKER,
        .method = "GET",
        .path = "/api/v1/world/changes",
        .name = "get_world_changes",
        .summary = "Tell where the map has changed since a revision",
        .example = "/api/v1/world/changes?after=41",
        .role = ROLE_BUILDER,
        .input = TYPE(OBJECT_OF(struct changes_query, "query", changes_query_fields)),
        .output = TYPE(OBJECT_OF(struct map_changes, "changes", changes_fields)),
        .run = get_changes,
    },
    OPERATIONS_END,
};
