/* Builds the task for a command. Its scene always has the actor, what the command names, and the
 * places around. If any of those has a behaviour, the scene also gets everything else within one
 * cell, what all of those carry, and what they link to. */
#include "server/live/state.h"
#include "server/world/behaviours.h"

#include <stdlib.h>

#define LIST_SEPARATORS ", \t\r\n"

enum {
    MAX_SCENE = 1024,
    MAX_PLACES = 64,
    MAX_ON_CELL = 64,
    MAX_BYSTANDERS = 16,
    MAX_CARRIED = 256,
    MAX_LINKED = 16,
    MAX_MODULES = 32,
};

struct scene_builder {
    struct player *player;
    struct live *live;
    struct arena *arena;
    const struct world_setup *setup;
    struct area_task *task;
    bool lacks_module;
};

static void attach_module(struct scene_builder *builder, struct scene_object *object,
                          const struct behaviour *behaviour)
{
    struct area_task *task = builder->task;
    size_t index = 0;
    while (index < task->modules.count && task->modules.items[index].name != behaviour->name)
        index++;
    for (size_t i = 0; i < object->modules.count; i++)
        if (object->modules.items[i] == index)
            return;
    if (index == MAX_MODULES) {
        builder->lacks_module = true;
        return;
    }
    if (index == task->modules.count) {
        *ARENA_PUSH(builder->arena, task->modules) =
            (struct task_module){behaviour->name, behaviour->source};
        pack_text(&builder->player->attempt.modules, behaviour->name);
        pack_number(&builder->player->attempt.modules, (uint64_t)behaviour->revision);
    }
    *ARENA_PUSH(builder->arena, object->modules) = index;
}

static void attach_modules(struct scene_builder *builder, struct scene_object *object,
                           const char *names)
{
    while (names && *(names += strspn(names, LIST_SEPARATORS))) {
        const struct span word = {names, strcspn(names, LIST_SEPARATORS)};
        const char *name;
        const struct behaviour *behaviour = world_parse_name(builder->arena, word, &name)
                                                ? NULL
                                                : behaviours_find(builder->setup, name);
        if (behaviour)
            attach_module(builder, object, behaviour);
        names += word.length;
    }
}

/* Returns the object's index plus 1, or 0 if it is NULL or the scene is full. */
static size_t add_object(struct scene_builder *builder, const struct object *object,
                         bool takes_part)
{
    struct area_task *task = builder->task;
    struct buffer *hashes = &builder->player->attempt.scene;
    const uint64_t hash = object ? live_hash(builder->live, object->id) : 0;
    for (size_t i = 0; object && i < task->objects.count; i++)
        if (ITEMS_OF(uint64_t, *hashes)[i] == hash)
            return i + 1;
    if (!object || task->objects.count == MAX_SCENE)
        return 0;
    buffer_add(hashes, &hash, sizeof hash);
    struct scene_object *added = ARENA_PUSH(builder->arena, task->objects);
    *added = (struct scene_object){object->id,         armorial_words(object->kind)->singular,
                                   object->name.shown, object->template ? object->template : "",
                                   object->hidden,     *object->revision,
                                   object->properties};
    if (takes_part)
        attach_modules(builder, added, object->behaviours);
    const struct entity *entity =
        object->kind == KIND_CHARACTER ? table_pointer(&builder->live->entities, hash) : NULL;
    if (entity && entity->player) {
        struct cell cell = entity->cell;
        const struct span packed = properties_pack(builder->arena, &object->properties);
        added->properties = (struct properties){0};
        for (size_t axis = 0; axis < COUNT_OF(cell_axis_names); axis++)
            properties_set(builder->arena, &added->properties,
                           (struct property){cell_axis_names[axis],
                                             {VALUE_INTEGER, .integer = *cell_axis(&cell, axis)}});
        properties_inherit(builder->arena, &added->properties, packed);
    }
    return task->objects.count;
}

static const struct object *get_object(const struct scene_builder *builder, const char *id)
{
    return armorial_get(builder->live->armorial, builder->arena, AUDIENCE_GAME, id);
}

static void add_objects(struct scene_builder *builder, const struct objects *objects,
                        bool take_part)
{
    for (size_t i = 0; i < objects->count; i++)
        add_object(builder, &objects->items[i], take_part);
}

static void add_places(struct scene_builder *builder, struct rectangle rectangle)
{
    const struct map_query query = {
        {AUDIENCE_GAME}, rectangle, ~(1U << KIND_PLACE), .limit = MAX_PLACES};
    struct map_part part;
    map_read(builder->live->armorial, builder->arena, &query, &part);
    add_objects(builder, &part.places, true);
}

/* Returns false, and adds nothing, if there are more than MAX_ON_CELL. Characters are added from
 * the players' sight, since their stored positions lag. */
static bool add_figures(struct scene_builder *builder, struct rectangle rectangle)
{
    const struct map_query query = {
        {AUDIENCE_GAME}, rectangle, 1U << KIND_PLACE | 1U << KIND_CHARACTER, .limit = MAX_ON_CELL};
    struct map_part part;
    if (map_read(builder->live->armorial, builder->arena, &query, &part).code)
        return false;
    add_objects(builder, &part.objects, false);
    return true;
}

/* A pile on one cell must not push out what stands on the next. */
static void add_figures_around(struct scene_builder *builder, struct cell middle)
{
    if (add_figures(builder, rectangle_around(middle, 1)))
        return;
    for (int32_t y = middle.y - 1; y <= middle.y + 1; y++)
        for (int32_t x = middle.x - 1; x <= middle.x + 1; x++) {
            const struct cell cell = {x, y, middle.z};
            if (!add_figures(builder, rectangle_around(cell, 0)))
                *ARENA_PUSH(builder->arena, builder->task->crowded) = cell;
        }
}

static int64_t distance_to(const struct player *player, struct cell cell)
{
    return MAX(llabs((int64_t)cell.x - player->entity->cell.x),
               llabs((int64_t)cell.y - player->entity->cell.y));
}

static bool has_name(struct arena *arena, const struct entity *entity, const char *key)
{
    return strcmp(name_fold(arena, entity->appearance.packed.data), key) == 0;
}

/* A place's name is left out: there are many, and each would have to be folded. */
static const struct entity *nearest_named(const struct scene_builder *builder, const char *key)
{
    const struct player *player = builder->player;
    const struct entity *nearest = NULL;
    for (size_t i = 0; i < COUNT_IN(struct block *, player->watched); i++) {
        const struct buffer *entries = &ITEMS_OF(struct block *, player->watched)[i]->entries;
        for (size_t slot = 0; slot < COUNT_IN(struct block_entry, *entries); slot++) {
            const struct entity *each = ITEMS_OF(struct block_entry, *entries)[slot].entity;
            if (each->kind != KIND_PLACE && each->is_visible &&
                rectangle_holds(&player->sight, each->cell) &&
                (!nearest ||
                 distance_to(player, each->cell) < distance_to(player, nearest->cell)) &&
                has_name(builder->arena, each, key))
                nearest = each;
        }
    }
    return nearest;
}

/* Finds what the player knows by that id, or else by that name. TAKE prefers what lies around, and
 * any other command what is carried. */
static const struct entity *resolve(const struct scene_builder *builder, struct value value)
{
    const struct player *player = builder->player;
    const char *id = property_to_id(builder->arena, value);
    const struct entity *entity = id ? sight_find(builder->live, id) : NULL;
    if (entity &&
        (entity->carrier == player || entity == player->entity ||
         (entity->block && entity->is_visible && rectangle_holds(&player->sight, entity->cell))))
        return entity;
    struct name name;
    if (value.kind != VALUE_TEXT || name_parse(builder->arena, span_of(value.text), &name))
        return NULL;
    const struct entity *carried = NULL;
    LIST_EACH (link, &player->inventory) {
        const struct entity *item = CONTAINER_OF(link, struct entity, in_inventory);
        carried = !carried && has_name(builder->arena, item, name.key) ? item : carried;
    }
    if (carried && strcmp(builder->task->verb, "take") != 0)
        return carried;
    entity = nearest_named(builder, name.key);
    return entity ? entity : carried;
}

static void add_arguments(struct scene_builder *builder, const struct player_command *command)
{
    const bool names_objects =
        strcmp(command->verb, "move") != 0 && strcmp(command->verb, "say") != 0;
    for (size_t i = 0; i < command->count; i++) {
        const struct entity *entity = names_objects ? resolve(builder, command->values[i]) : NULL;
        const struct object *object = entity ? get_object(builder, entity->id) : NULL;
        const size_t index = object && (!object->hidden || entity->player == builder->player)
                                 ? add_object(builder, object, true)
                                 : 0;
        *ARENA_PUSH(builder->arena, builder->task->arguments) =
            (struct task_argument){command->values[i], index};
    }
}

static void add_carried(struct scene_builder *builder, const char *owner)
{
    const struct objects items =
        map_carried(builder->live->armorial, builder->arena, AUDIENCE_GAME, owner, MAX_CARRIED);
    add_objects(builder, &items, false);
}

static void add_linked(struct scene_builder *builder, struct value ids)
{
    const char *list = property_to_id(builder->arena, ids);
    struct span rest = span_of(list ? list : "");
    struct span id;
    for (size_t i = 0; i < MAX_LINKED && span_split(&rest, ',', &id); i++) {
        id = span_trim(id);
        add_object(builder, get_object(builder, arena_copy(builder->arena, id.data, id.length)),
                   false);
    }
}

static void add_bystanders(struct scene_builder *builder)
{
    const struct player *player = builder->player;
    const struct rectangle near = rectangle_around(player->entity->cell, 1);
    size_t count = 0;
    for (size_t i = 0; i < COUNT_IN(struct block *, player->watched); i++) {
        const struct buffer *entries = &ITEMS_OF(struct block *, player->watched)[i]->entries;
        for (size_t slot = 0; slot < COUNT_IN(struct block_entry, *entries); slot++) {
            const struct block_entry *entry = &ITEMS_OF(struct block_entry, *entries)[slot];
            if (rectangle_holds(&near, entry->cell) && entry->entity->kind == KIND_CHARACTER &&
                count++ <= MAX_BYSTANDERS)
                add_object(builder, get_object(builder, entry->entity->id), false);
        }
    }
}

static void add_surroundings(struct scene_builder *builder)
{
    const struct area_task *task = builder->task;
    const size_t count = task->objects.count;
    for (size_t i = 0; i < count; i++)
        if (task->objects.items[i].modules.count)
            add_linked(builder,
                       properties_get(&task->objects.items[i].properties, LINKED_PROPERTY));
    add_figures_around(builder, builder->player->entity->cell);
    add_bystanders(builder);
    for (size_t i = 0; i < task->objects.count; i++)
        add_carried(builder, task->objects.items[i].id);
}

bool tasks_build(struct player *player, const struct world_setup *setup,
                 const struct player_command *command, struct area_task *task)
{
    struct live *live = player->live;
    struct scene_builder builder = {player, live, &live->scratch, setup, task};
    const struct cell cell = player->entity->cell;
    *task = (struct area_task){.seed = random_next(&live->random), .verb = command->verb};
    player->attempt.scene.length = player->attempt.modules.length = 0;
    if (!add_object(&builder, get_object(&builder, player->entity->id), true))
        return false;
    add_arguments(&builder, command);
    const bool is_move = strcmp(command->verb, "move") == 0;
    add_places(&builder, rectangle_around(cell, is_move));
    for (int32_t z = cell.z - 1; is_move && z <= cell.z + 1; z += 2)
        add_places(&builder, rectangle_around((struct cell){cell.x, cell.y, z}, 0));
    if (task->modules.count || strcmp(command->verb, "take") == 0)
        add_carried(&builder, player->entity->id);
    if (!task->modules.count)
        return true;
    /* The places around take part only in a move. */
    const bool is_whole = !builder.lacks_module;
    if (!is_move)
        add_places(&builder, rectangle_around(cell, 1));
    add_surroundings(&builder);
    return is_whole;
}
