/* The public map, and the page on which the live world is played. Their scripts are in
 * static/world/. */
#include "handlers/live/hub.h"
#include "handlers/portal/armorial/common.h"
#include "handlers/portal/operations.h"
#include "handlers/site.h"
#include "handlers/wire/rectangle.h"
#include "handlers/wire/summary.h"
#include "server/armorial/map.h"

#include <inttypes.h>

enum {
    LISTED_RADIUS = 12, /* of what the page lists for a reader without scripts */
    MAX_LISTED = 100,
    MAX_READ = 4096,
};

struct world_query {
    const int64_t *x;
    const int64_t *y;
    const int64_t *z;
};

static const struct field query_fields[] = {
    FIELD(struct world_query, x, &type_coordinate, BY_POINTER),
    FIELD(struct world_query, y, &type_coordinate, BY_POINTER),
    FIELD(struct world_query, z, &type_coordinate, BY_POINTER),
    FIELDS_END,
};

/* Without a query, that is the middle of the level nearest to world.start. */
static struct cell middle_of(const struct call *call, const struct world_query *query,
                             const struct level_summaries *levels)
{
    const int64_t wanted = query->z ? *query->z : app_settings(call->app)->world.start.z;
    struct level_summary best = {wanted};
    for (size_t i = 0; i < levels->count; i++) {
        const struct level_summary *level = &levels->items[i];
        if (query->z ? level->z == wanted
                     : !i || imaxabs(level->z - wanted) < imaxabs(best.z - wanted))
            best = *level;
    }
    return (struct cell){(int32_t)(query->x ? *query->x : best.x),
                         (int32_t)(query->y ? *query->y : best.y), (int32_t)best.z};
}

static void add_cell(struct view view, struct cell cell)
{
    for (size_t axis = 0; axis < COUNT_OF(cell_axis_names); axis++)
        view_integer(view, cell_axis_names[axis], *cell_axis(&cell, axis));
}

static void add_listed(struct view list, const struct object *object)
{
    if (list.node->count == MAX_LISTED)
        return;
    const struct view row = view_item(list);
    view_text(row, "name", object->name.shown);
    view_text(row, "link", armorial_link(list.arena, object));
    view_text(row, "kind", summary_label(list.arena, armorial_words(object->kind)->singular));
    add_cell(row, *object->cell);
}

/* A place that only has its terrain's name is left out. */
static void add_nearby(struct call *call, struct view view, struct cell middle)
{
    const struct map_query query = {
        {AUDIENCE_PUBLIC}, rectangle_around(middle, LISTED_RADIUS), .limit = MAX_READ};
    struct map_part part;
    map_read(call->app->armorial, call->arena, &query, &part);
    const struct view list = view_list(view, "nearby");
    for (size_t i = 0; i < part.objects.count; i++)
        add_listed(list, &part.objects.items[i]);
    for (size_t i = 0; i < part.places.count; i++) {
        const struct object *place = &part.places.items[i];
        if (!place->template || strcmp(place->template, place->name.shown) != 0)
            add_listed(list, place);
    }
    view_flag(view, "has_nearby", list.node->count);
}

static struct problem show_map(struct call *call, const void *input, void *output UNUSED)
{
    const struct view view = page_start(call, "world", "World");
    const struct level_summaries levels =
        map_levels(call->app->armorial, call->arena, AUDIENCE_PUBLIC);
    const struct cell middle = middle_of(call, input, &levels);
    view_flag(view, "is_private", map_is_private(call->app->armorial));
    view_flag(view, "is_live", call->site->hub);
    view_flag(view, "has_map", levels.count);
    view_flag(view, "has_cell", ((const struct world_query *)input)->x);
    add_cell(view_object(view, "middle"), middle);
    const struct view list = view_list(view, "levels");
    for (size_t i = levels.count; i--;) {
        const struct view item = view_item(list);
        view_integer(item, "z", levels.items[i].z);
        view_flag(item, "is_current", levels.items[i].z == middle.z);
    }
    add_nearby(call, view, middle);
    return page_render(call, "world/map", view);
}

static struct problem show_play(struct call *call, const void *input UNUSED, void *output UNUSED)
{
    TRY(hub_require(call->site->hub));
    const struct view view = page_start(call, "world", "Play");
    view_flag(view, "takes_guests", app_settings(call->app)->world.guests);
    view_integer(view, "sight", app_settings(call->app)->world.sight);
    return page_render(call, "world/play", view);
}

const struct operation world_page_operations[] = {
    {PAGE("/world", "world_page"),
     .input = TYPE(OBJECT_OF(struct world_query, "query", query_fields)), .run = show_map},
    {PAGE("/play", "play_page"), .run = show_play},
    OPERATIONS_END,
};
