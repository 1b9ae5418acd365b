#include "area/scene.h"

#include "base/random.h"

#include <inttypes.h>

static struct thing *add_thing(struct scene *scene, const struct scene_object *object)
{
    struct thing *thing = arena_alloc(scene->arena, 1, sizeof *thing);
    thing->object = *object;
    return *ARENA_PUSH(scene->arena, scene->things) = thing;
}

void scene_open(struct scene *scene, struct arena *arena, const struct area_task *task)
{
    *scene = (struct scene){arena, task, .verdict = {task->command, task->epoch, ""}};
    for (size_t i = 0; i < task->objects.count; i++)
        add_thing(scene, &task->objects.items[i]);
    scene->actor = scene->things.count ? scene->things.items[0] : NULL;
}

static struct property *find_change(const struct thing *thing, const char *property)
{
    for (size_t i = 0; i < thing->changes.count; i++)
        if (strcmp(thing->changes.items[i].name, property) == 0)
            return &thing->changes.items[i];
    return NULL;
}

static struct value peek(const struct thing *thing, const char *property)
{
    const struct property *change = find_change(thing, property);
    return change ? change->value : properties_get(&thing->object.properties, property);
}

static const char *peek_owner(const struct scene *scene, const struct thing *thing)
{
    return thing_is(thing, "item") ? property_to_id(scene->arena, peek(thing, OWNER_PROPERTY))
                                   : NULL;
}

static bool peek_cell(const struct scene *scene, const struct thing *thing, struct cell *cell)
{
    struct property axes[COUNT_OF(cell_axis_names)];
    for (size_t i = 0; i < COUNT_OF(axes); i++)
        axes[i] = (struct property){cell_axis_names[i], peek(thing, cell_axis_names[i])};
    return !peek_owner(scene, thing) &&
           properties_cell(&(struct properties){axes, COUNT_OF(axes)}, cell);
}

struct value thing_get(struct thing *thing, const char *property)
{
    thing->is_read = true;
    return peek(thing, property);
}

const char *thing_owner(const struct scene *scene, struct thing *thing)
{
    thing->is_read = true;
    return peek_owner(scene, thing);
}

bool thing_cell(const struct scene *scene, struct thing *thing, struct cell *cell)
{
    thing->is_read = true;
    return peek_cell(scene, thing, cell);
}

bool thing_is(const struct thing *thing, const char *kind)
{
    return strcmp(thing->object.kind, kind) == 0;
}

const char *thing_name(const struct thing *thing)
{
    return thing->new_name ? thing->new_name : thing->object.name;
}

void thing_set(const struct scene *scene, struct thing *thing, const char *property,
               struct value value)
{
    struct property *change = find_change(thing, property);
    *(change ? change : ARENA_PUSH(scene->arena, thing->changes)) =
        (struct property){property, value};
    thing->is_changed = true;
}

void thing_set_cell(const struct scene *scene, struct thing *thing, struct cell cell)
{
    for (size_t axis = 0; axis < COUNT_OF(cell_axis_names); axis++)
        thing_set(scene, thing, cell_axis_names[axis],
                  (struct value){VALUE_INTEGER, .integer = *cell_axis(&cell, axis)});
}

void thing_give(const struct scene *scene, struct thing *item, struct value owner)
{
    thing_set(scene, item, OWNER_PROPERTY, owner);
    for (size_t axis = 0; axis < COUNT_OF(cell_axis_names); axis++)
        thing_set(scene, item, cell_axis_names[axis], (struct value){VALUE_NONE});
}

void thing_put_down(const struct scene *scene, struct thing *thing)
{
    struct cell cell;
    if (thing_owner(scene, thing))
        thing_set(scene, thing, OWNER_PROPERTY, (struct value){VALUE_NONE});
    if (thing_cell(scene, scene->actor, &cell))
        thing_set_cell(scene, thing, cell);
}

struct thing *scene_find(const struct scene *scene, const char *id)
{
    for (size_t i = 0; i < scene->things.count; i++) {
        struct thing *thing = scene->things.items[i];
        if (!thing->is_deleted && strcmp(thing->object.id, id) == 0) {
            thing->is_read = true;
            return thing;
        }
    }
    return NULL;
}

struct things scene_at(const struct scene *scene, struct cell cell)
{
    struct things found = {0};
    for (size_t i = 0; i < scene->things.count; i++) {
        struct thing *thing = scene->things.items[i];
        struct cell its;
        if (!thing->is_deleted && peek_cell(scene, thing, &its) && cell_equal(its, cell))
            *ARENA_PUSH(scene->arena, found) = thing;
    }
    return found;
}

struct things scene_carried_by(const struct scene *scene, const struct thing *owner)
{
    struct things found = {0};
    for (size_t i = 0; i < scene->things.count; i++) {
        struct thing *thing = scene->things.items[i];
        const char *its = thing->is_deleted ? NULL : peek_owner(scene, thing);
        if (its && strcmp(its, owner->object.id) == 0)
            *ARENA_PUSH(scene->arena, found) = thing;
    }
    return found;
}

struct thing *scene_create(struct scene *scene, const char *kind, const char *template,
                           const char *name)
{
    const char *id = arena_format(scene->arena, "%s-%016" PRIx64, kind,
                                  random_mix(random_mix(scene->task->seed) + scene->things.count));
    struct thing *thing = add_thing(scene, &(struct scene_object){id, kind, name, template});
    thing->new_name = name;
    thing->is_new = thing->is_changed = true;
    return thing;
}

void scene_add_message(struct scene *scene, enum message_kind kind, const struct thing *to,
                       const char *text)
{
    *ARENA_PUSH(scene->arena, scene->verdict.messages) =
        (struct verdict_message){kind, to ? to->object.id : "", text};
}

void scene_conclude(struct scene *scene)
{
    for (size_t i = 0; i < scene->things.count; i++) {
        const struct thing *thing = scene->things.items[i];
        const struct scene_object *object = &thing->object;
        if (!thing->is_new && (thing->is_read || thing->is_changed))
            *ARENA_PUSH(scene->arena, scene->verdict.reads) =
                (struct verdict_read){object->id, object->revision};
        if (!thing->is_changed || (thing->is_new && thing->is_deleted))
            continue;
        *ARENA_PUSH(scene->arena, scene->verdict.writes) =
            (struct verdict_write){thing->is_deleted ? WRITE_DELETE
                                   : thing->is_new   ? WRITE_CREATE
                                                     : WRITE_PATCH,
                                   object->id,
                                   object->kind,
                                   thing->new_name ? thing->new_name : "",
                                   thing->is_new ? object->template : "",
                                   object->hidden,
                                   thing->changes,
                                   thing->changed_at};
    }
}
