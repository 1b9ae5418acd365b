#include "area/decide.h"

#include "area/built_in.h"

struct attached_module {
    struct thing *self;
    size_t module;
};

struct attached_modules {
    struct attached_module *items;
    size_t count;
};

static void add_modules(struct scene *scene, struct attached_modules *all, struct thing *thing)
{
    if (!thing)
        return;
    thing->is_read = true;
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i].self == thing)
            return;
    for (size_t i = 0; i < thing->object.modules.count; i++)
        *ARENA_PUSH(scene->arena, *all) =
            (struct attached_module){thing, thing->object.modules.items[i]};
}

static struct attached_modules modules_of(struct scene *scene)
{
    struct attached_modules all = {0};
    add_modules(scene, &all, scene->actor);
    for (size_t i = 0; i < scene->named.count; i++)
        add_modules(scene, &all, scene->named.items[i]);
    add_modules(scene, &all, scene->place);
    add_modules(scene, &all, scene->destination);
    return all;
}

static void find_participants(struct scene *scene)
{
    for (size_t i = 0; i < scene->task->arguments.count; i++) {
        const size_t named = scene->task->arguments.items[i].object;
        if (named)
            *ARENA_PUSH(scene->arena, scene->named) = scene->things.items[named - 1];
    }
    struct cell cell;
    if (thing_cell(scene, scene->actor, &cell))
        scene->place = built_in_place_at(scene, cell);
}

bool decide(struct scene *scene, const struct behaviour_runner *runner)
{
    if (!scene->task->verb[0])
        return runner != NULL;
    find_participants(scene);
    const struct built_in *built_in = built_in_find(scene->task->verb);
    const char *refusal = built_in->test(scene);
    const struct attached_modules all = modules_of(scene);
    if (!refusal && all.count && !runner)
        return false;
    for (size_t i = 0; i < all.count && !refusal; i++)
        refusal = runner->test(scene, all.items[i].self, all.items[i].module);

    bool has_effect = built_in->effect != NULL;
    if (!refusal && has_effect)
        built_in->effect(scene);
    for (size_t i = 0; i < all.count && !refusal; i++)
        if (!all.items[i].self->is_deleted)
            has_effect |= runner->effect(scene, all.items[i].self, all.items[i].module);
    if (!refusal && !has_effect)
        refusal = built_in->verb
                      ? "Nothing happens."
                      : arena_format(scene->arena,
                                     "Unknown command \"%.40s\": nothing here answers to it.",
                                     scene->task->verb);
    if (refusal)
        scene_add_message(scene, TELL_PLAYER, scene->actor, refusal);
    scene_conclude(scene);
    return true;
}
