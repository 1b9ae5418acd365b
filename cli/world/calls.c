/* Calls to the server, and reading the objects that it gives. */
#include "base/types/name.h"
#include "cli/shared/remote.h"
#include "cli/world/world.h"
#include "server/armorial/map.h"

#include <inttypes.h>

#define MAX_REPLY_BYTES (INT64_C(1024) * 1024 * 1024)

json_t *world_keep(struct world_job *job, json_t *tree)
{
    json_array_append_new(job->kept, tree);
    return tree;
}

struct problem world_call(struct world_job *job, const char *path, json_t *body, json_t **reply)
{
    struct arena arena = {0};
    struct span bytes = {0};
    const struct transfer transfer = {body ? "POST" : NULL, path,
                                      .body = body ? document_write(&arena, body) : bytes,
                                      .max_reply = MAX_REPLY_BYTES};
    const struct problem problem = http_client_call(job->client, transfer, &arena, &bytes);
    *reply = problem.code ? NULL : world_keep(job, json_loadb(bytes.data, bytes.length, 0, NULL));
    arena_free(&arena);
    TRY(remote_explain(problem, "a builder's or an admin's token"));
    return *reply ? NO_PROBLEM
                  : problem_of(PROBLEM_UNAVAILABLE, "%s does not answer as Muster does",
                               http_client_server(job->client));
}

struct problem world_get_templates(struct world_job *job, json_t **templates)
{
    json_t *reply;
    TRY(world_call(job, "/api/v1/world/templates", NULL, &reply));
    *templates = world_keep(job, json_object());
    size_t index;
    json_t *template;
    json_array_foreach (json_object_get(reply, "templates"), index, template)
        json_object_set(*templates, name_fold(&job->arena, document_text(template, "name").data),
                        template);
    return NO_PROBLEM;
}

static struct problem look_up(struct world_job *job, json_t *query, json_t *objects)
{
    json_t *reply;
    TRY(world_call(job, "/api/v1/world/lookup", query, &reply));
    size_t index;
    json_t *object;
    json_array_foreach (json_object_get(reply, "objects"), index, object)
        json_object_set(objects, document_text(object, "id").data, object);
    return NO_PROBLEM;
}

struct problem world_get_rectangle(struct world_job *job, const struct rectangle *rectangle,
                                   json_t *objects)
{
    return look_up(job, json_pack("{ss}", "rectangle", rectangle_format(&job->arena, rectangle)),
                   objects);
}

struct problem world_get_ids(struct world_job *job, json_t *ids, json_t *objects)
{
    return json_array_size(world_keep(job, ids))
               ? look_up(job, json_pack("{sO}", "ids", ids), objects)
               : NO_PROBLEM;
}

bool object_is(const json_t *object, const char *kind)
{
    return span_is(document_text(object, "kind"), kind);
}

const char *object_owner(struct world_job *job, const json_t *object)
{
    const json_t *owner =
        object_is(object, "item")
            ? json_object_get(json_object_get(object, "properties"), OWNER_PROPERTY)
            : NULL;
    if (json_is_integer(owner))
        return arena_format(&job->arena, "%" JSON_INTEGER_FORMAT, json_integer_value(owner));
    return json_string_length(owner) ? json_string_value(owner) : NULL;
}

bool object_cell(struct world_job *job, const json_t *object, struct cell *cell)
{
    for (size_t axis = 0; axis < COUNT_OF(cell_axis_names); axis++) {
        const json_t *number =
            json_object_get(json_object_get(object, "properties"), cell_axis_names[axis]);
        if (!json_is_integer(number) || !cell_is_coordinate(json_integer_value(number)))
            return false;
        *cell_axis(cell, axis) = (int32_t)json_integer_value(number);
    }
    return !object_owner(job, object);
}

const json_t *object_outermost(struct world_job *job, const json_t *objects, const json_t *object)
{
    const char *owner;
    for (size_t depth = 0; depth <= MAX_CARRYING_DEPTH && (owner = object_owner(job, object)) &&
                           json_object_get(objects, owner);
         depth++)
        object = json_object_get(objects, owner);
    return object;
}

struct problem extents_add(struct world_job *job, struct extents *extents, struct cell cell)
{
    size_t level = 0;
    while (level < extents->count && extents->items[level].z != cell.z)
        level++;
    if (level == MAX_LISTED_LEVELS)
        return problem_of(PROBLEM_TOO_LARGE, "one file holds %d levels", MAX_LISTED_LEVELS);
    if (level == extents->count)
        *ARENA_PUSH(&job->arena, *extents) = rectangle_around(cell, 0);
    struct rectangle *extent = &extents->items[level];
    const int64_t right = MAX(extent->x + extent->width, cell.x + 1);
    const int64_t bottom = MAX(extent->y + extent->height, cell.y + 1);
    extent->x = MIN(extent->x, cell.x);
    extent->y = MIN(extent->y, cell.y);
    extent->width = right - extent->x;
    extent->height = bottom - extent->y;
    return NO_PROBLEM;
}

const char *plain_place_id(struct world_job *job, struct cell cell)
{
    return arena_format(&job->arena, "place_%" PRId32 "_%" PRId32 "_%" PRId32, cell.x, cell.y,
                        cell.z);
}

const char *world_path_beside(struct world_job *job, const char *path)
{
    const char *slash = path[0] == '/' ? NULL : strrchr(job->file, '/');
    return arena_format(&job->arena, "%.*s%s", slash ? (int)(slash + 1 - job->file) : 0, job->file,
                        path);
}

const char *world_file_stem(struct world_job *job)
{
    const char *name = strrchr(job->file, '/') ? strrchr(job->file, '/') + 1 : job->file;
    const char *dot = strrchr(name, '.');
    return arena_copy(&job->arena, name, dot && dot > name ? (size_t)(dot - name) : strlen(name));
}
