/* The rectangles of area servers. */
#include "server/world/areas.h"

#include "handlers/api/protocol.h"
#include "handlers/api/world/common.h"
#include "handlers/live/hub.h"
#include "handlers/site.h"

struct wire_area {
    const char *name;
    struct rectangle rectangle;
    int64_t epoch;
    struct area_status status;
};

#define NAME_FIELD FIELD(struct area, name, &type_world_name, REQUIRED | IN_PATH)

static const struct field name_fields[] = {NAME_FIELD, FIELDS_END};
static const struct field put_fields[] = {NAME_FIELD, RECTANGLE_FIELDS(struct area, 0), FIELDS_END};
static const struct field area_fields[] = {
    FIELD(struct wire_area, name, &type_world_name, REQUIRED),
    RECTANGLE_FIELDS(struct wire_area, 0),
    FIELD(struct wire_area, epoch, &type_count, REQUIRED,
          "Of two areas that overlap, the one with the higher epoch has the cells."),
    FIELD_AS("connected", struct wire_area, status.is_connected, &type_boolean, REQUIRED,
             "Whether its process is connected to this server."),
    FIELD_AS("commands", struct wire_area, status.commands, &type_count, REQUIRED,
             "That it has decided since it connected."),
    FIELDS_END,
};

static const struct type area_type = {OBJECT_OF(struct wire_area, "area", area_fields)};

struct areas_reply {
    ARRAY_OF(struct wire_area) areas;
};

static const struct field list_fields[] = {
    FIELD(struct areas_reply, areas, TYPE(LIST_OF(&area_type)), REQUIRED), FIELDS_END};

static struct wire_area to_wire_area(const struct call *call, const struct area *area)
{
    return (struct wire_area){area->name, area->rectangle, area->epoch,
                              hub_area_status(call->site->hub, area->name)};
}

static struct problem put_area(struct call *call, const void *input, void *output)
{
    struct area area = *(const struct area *)input;
    TRY(areas_put(call->app->world, call->arena, &area));
    *(struct wire_area *)output = to_wire_area(call, &area);
    return NO_PROBLEM;
}

static struct problem list_areas(struct call *call, const void *input UNUSED, void *output)
{
    const struct areas all = areas_list(call->reader, call->arena);
    for (size_t i = 0; i < all.count; i++)
        *ARENA_PUSH(call->arena, ((struct areas_reply *)output)->areas) =
            to_wire_area(call, &all.items[i]);
    return NO_PROBLEM;
}

static struct problem delete_area(struct call *call, const void *input, void *output UNUSED)
{
    return areas_delete(call->app->world, ((const struct area *)input)->name);
}

#define FOR_ADMINS .protocol = &api_protocol, .role = ROLE_ADMIN, .on_worker = true

const struct operation area_operations[] = {
    {
        FOR_ADMINS,
        .method = "PUT",
        .path = "/api/v1/admin/areas/{name}",
        .name = "put_area",
        .summary = "Set or move the rectangle of an area server",
        .example = "/api/v1/admin/areas/dungeon {\"x\": 0, \"y\": 0, \"z\": -1, \"width\": 64, "
                   "\"height\": 64}",
        .input = TYPE(OBJECT_OF(struct area, "area", put_fields)),
        .output = &area_type,
        .run = put_area,
    },
    {
        FOR_ADMINS,
        .method = "GET",
        .path = "/api/v1/admin/areas",
        .name = "list_areas",
        .summary = "List the areas",
        .output = TYPE(OBJECT_OF(struct areas_reply, "areas", list_fields)),
        .run = list_areas,
    },
    {
        FOR_ADMINS,
        .method = "DELETE",
        .path = "/api/v1/admin/areas/{name}",
        .name = "delete_area",
        .summary = "Give an area's cells back to the others",
        .example = "/api/v1/admin/areas/dungeon",
        .status = 204,
        .input = TYPE(OBJECT_OF(struct area, "query", name_fields)),
        .run = delete_area,
    },
    OPERATIONS_END,
};
