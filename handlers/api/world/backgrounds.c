/* The pictures under the map. */
#include "server/world/backgrounds.h"

#include "formats/picture/picture.h"
#include "handlers/api/world/common.h"

#define NAME_FIELD FIELD(struct background, name, &type_world_name, REQUIRED | IN_PATH)

static const struct field name_fields[] = {NAME_FIELD, FIELDS_END};
static const struct field put_fields[] = {NAME_FIELD, RECTANGLE_FIELDS(struct background, IN_QUERY),
                                          FIELDS_END};
static const struct field patch_fields[] = {NAME_FIELD, RECTANGLE_FIELDS(struct background, 0),
                                            FIELDS_END};
static const struct field background_fields[] = {
    FIELD(struct background, name, &type_world_name, REQUIRED),
    RECTANGLE_FIELDS(struct background, 0),
    FIELD_AS("sha256", struct background, digest, &type_text, REQUIRED, "Of the picture."),
    FIELDS_END,
};

static const struct type name_type = {OBJECT_OF(struct background, "query", name_fields)};
static const struct type background_type = {
    OBJECT_OF(struct background, "background", background_fields)};
const struct type type_backgrounds = {LIST_OF(&background_type)};

bool world_shows_background(const struct call *call, const struct background *background)
{
    const struct viewer viewer = world_viewer(call);
    return !map_is_private(call->app->armorial) ||
           (viewer.audience == AUDIENCE_GAME &&
            (!viewer.rectangle || rectangle_overlaps(viewer.rectangle, &background->rectangle)));
}

static struct problem get_picture(struct call *call, const void *input, void *output UNUSED)
{
    const char *name = ((const struct background *)input)->name;
    struct buffer *body = &call->request->reply.body;
    const struct backgrounds all = backgrounds_list(call->reader, call->arena);
    for (const struct background *each = all.items; each && each < all.items + all.count; each++) {
        if (strcmp(each->name, name) != 0 || !world_shows_background(call, each) ||
            !backgrounds_read(call->reader, name, body))
            continue;
        const char *type = picture_identify((struct span){body->data, body->length}).media_type;
        request_reply_header(call->request, "Content-Type",
                             type ? type : "application/octet-stream");
        request_reply_header(call->request, "ETag",
                             arena_format(call->arena, "\"%s\"", each->digest));
        return NO_PROBLEM;
    }
    return problem_of(PROBLEM_NOT_FOUND, "there is no background \"%s\"", name);
}

static struct problem edit_background(struct call *call, const void *input, void *output)
{
    const struct buffer *body = &call->request->body;
    struct background_edit edit = {armorial_verb(call),
                                   *(const struct background *)input,
                                   {body->data, body->length},
                                   world_bounds(call)};
    TRY(backgrounds_edit(call->app->world, call->arena, &edit));
    if (output)
        *(struct background *)output = edit.background;
    return NO_PROBLEM;
}

#define PATH \
    .path = "/api/v1/world/backgrounds/{name}", .protocol = &world_protocol, .on_worker = true

const struct operation background_operations[] = {
    {
        PATH,
        .method = "PUT",
        .name = "put_background",
        .summary = "Stretch a PNG, a JPEG or a WebP under a rectangle of the map",
        .example = "/api/v1/world/backgrounds/village?x=0&y=0&z=0&width=40&height=30",
        .role = ROLE_BUILDER,
        .body_limit = MAX_BACKGROUND_BYTES,
        .body_type = "application/octet-stream",
        .input = TYPE(OBJECT_OF(struct background, "query", put_fields)),
        .output = &background_type,
        .run = edit_background,
    },
    {
        PATH,
        .method = "PATCH",
        .name = "move_background",
        .summary = "Move a background",
        .example = "/api/v1/world/backgrounds/village {\"x\": 2, \"y\": 0, \"z\": 0, \"width\": "
                   "40, \"height\": 30}",
        .role = ROLE_BUILDER,
        .input = TYPE(OBJECT_OF(struct background, "background", patch_fields)),
        .output = &background_type,
        .run = edit_background,
    },
    {
        PATH,
        .method = "GET",
        .name = "get_background",
        .summary = "Get a background's picture",
        .example = "/api/v1/world/backgrounds/village",
        .input = &name_type,
        .media_type = "image/*",
        .run = get_picture,
    },
    {
        PATH,
        .method = "DELETE",
        .name = "delete_background",
        .summary = "Delete a background",
        .example = "/api/v1/world/backgrounds/village",
        .role = ROLE_BUILDER,
        .status = 204,
        .input = &name_type,
        .run = edit_background,
    },
    OPERATIONS_END,
};
