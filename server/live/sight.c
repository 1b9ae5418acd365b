/* A player knows exactly the visible entities on the cells of its `sight`, and those that it
 * carries. So nothing is kept for each pair: when an entity or a player moves, comparing the cells
 * before and after tells who gets its whole tags, who only the changes, and who that it is gone. */
#include "server/live/state.h"
#include "server/world/players.h"

#include <stdlib.h>

enum {
    MAX_OBJECTS_IN_BLOCK = 16384,
    MAX_INVENTORY = 1024,
};

struct entity *sight_find(const struct live *live, const char *id)
{
    return table_pointer(&live->entities, live_hash(live, id));
}

static uint64_t block_key(const struct live *live, struct cell cell)
{
    const struct cell corner = map_block_corner(cell);
    return secret_hash(&live->services->secret, &corner, sizeof corner);
}

struct block *sight_block(const struct live *live, struct cell cell)
{
    return table_pointer(&live->blocks, block_key(live, cell));
}

static struct entity *add_entity(struct live *live, const struct object *object)
{
    struct buffer *tag_id = &live->text;
    tag_id->length = 0;
    tag_text_id(tag_id, object->id);
    struct entity *entity =
        memory_alloc(1, sizeof *entity + strlen(object->id) + tag_id->length + 2);
    entity->tag_id = memcpy(stpcpy(entity->id, object->id) + 1, tag_id->data, tag_id->length);
    entity->kind = object->kind;
    table_set_pointer(&live->entities, live_hash(live, object->id), entity);
    return entity;
}

static void put_on_block(struct entity *entity, struct block *block, struct cell cell)
{
    if (entity->block) {
        struct buffer *entries = &entity->block->entries;
        entries->length -= sizeof(struct block_entry);
        const struct block_entry last =
            ITEMS_OF(struct block_entry, *entries)[COUNT_IN(struct block_entry, *entries)];
        last.entity->slot = entity->slot;
        ITEMS_OF(struct block_entry, *entries)[last.entity->slot] = last;
    }
    entity->block = block;
    entity->cell = cell;
    if (!block)
        return;
    entity->slot = COUNT_IN(struct block_entry, block->entries);
    buffer_add(&block->entries, &(struct block_entry){cell, entity}, sizeof(struct block_entry));
}

static void free_entity(struct live *live, struct entity *entity)
{
    put_on_block(entity, NULL, entity->cell);
    if (entity->carrier)
        list_remove(&entity->carrier->inventory, &entity->in_inventory);
    table_set_pointer(&live->entities, live_hash(live, entity->id), NULL);
    appearance_free(&entity->appearance);
    free(entity);
}

/* Where an entity could be seen before a change. */
struct former_place {
    struct block *block; /* NULL if nowhere */
    struct cell cell;
};

static struct former_place place_of(const struct entity *entity)
{
    return (struct former_place){entity->is_visible ? entity->block : NULL, entity->cell};
}

/* Tells all but the entity's own player. `live->text` holds the tags of its changed properties. */
static void announce(struct live *live, const struct entity *entity, struct former_place before)
{
    const struct block *block = entity->is_visible ? entity->block : NULL;
    struct buffer other = {0};
    if (before.block)
        tag_text_position(&live->text, entity, &before.cell);
    for (size_t i = 0; before.block && i < COUNT_IN(struct player *, before.block->watchers); i++) {
        struct player *viewer = ITEMS_OF(struct player *, before.block->watchers)[i];
        if (viewer == entity->player || !rectangle_holds(&viewer->sight, before.cell))
            continue;
        const bool sees = block && rectangle_holds(&viewer->sight, entity->cell);
        if (!sees && !other.length)
            tag_text_gone(&other, entity);
        player_send(viewer, sees ? &live->text : &other);
    }
    other.length = 0;
    for (size_t i = 0; block && i < COUNT_IN(struct player *, block->watchers); i++) {
        struct player *viewer = ITEMS_OF(struct player *, block->watchers)[i];
        if (viewer == entity->player || !rectangle_holds(&viewer->sight, entity->cell) ||
            (before.block && rectangle_holds(&viewer->sight, before.cell)))
            continue;
        if (!other.length)
            tag_text_whole(&other, entity, &entity->appearance);
        player_send(viewer, &other);
    }
    buffer_free(&other);
}

static void remove_entity(struct live *live, struct entity *entity)
{
    const struct former_place before = place_of(entity);
    entity->is_visible = false;
    live->text.length = 0;
    announce(live, entity, before);
    if (entity->carrier) {
        tag_text_gone(&live->text, entity);
        player_send(entity->carrier, &live->text);
    }
    free_entity(live, entity);
}

/* Leaves the tags of the changes in `live->text`. */
static void update_appearance(struct live *live, struct entity *entity, const struct object *object)
{
    struct properties shown = map_public_properties(live->armorial, &live->scratch, object);
    /* Its carrier must know that it is carried, even if `owner` is private. */
    if (entity->carrier && !properties_get(&shown, OWNER_PROPERTY).kind) {
        const struct span packed = properties_pack(&live->scratch, &shown);
        shown = (struct properties){0};
        properties_inherit(&live->scratch, &shown, packed);
        properties_set(&live->scratch, &shown,
                       (struct property){OWNER_PROPERTY, {VALUE_TEXT, .text = object->owner}});
    }
    live->text.length = 0;
    tag_text_update(&live->text, &live->scratch, entity, &entity->appearance, object->name.shown,
                    &shown);
}

static void update_character(struct player *player, const struct object *object)
{
    struct live *live = player->live;
    struct entity *entity = player->entity;
    const struct former_place before = place_of(entity);
    player->stored_cell = object->cell ? *object->cell : (struct cell){INT32_MAX};
    player->stored_revision = *object->revision;
    entity->is_visible = !object->hidden;
    update_appearance(live, entity, object);
    announce(live, entity, before);
    live->text.length = 0;
    tag_text_update(&live->text, &live->scratch, entity, &player->own, object->name.shown,
                    &object->properties);
    player_send(player, &live->text);
}

static bool is_present(const struct object *object)
{
    const struct value offline = {VALUE_BOOLEAN, .truth = false};
    return !object->hidden &&
           !(object->kind == KIND_CHARACTER &&
             value_equal(properties_get(&object->properties, ONLINE_PROPERTY), offline));
}

/* Makes the entity agree with the object, as the game sees that. Either may be NULL. */
static void update_entity(struct live *live, struct entity *entity, const struct object *object)
{
    if (entity && entity->player) {
        if (object && object->kind == KIND_CHARACTER)
            update_character(entity->player, object);
        return;
    }
    const bool is_shown = object && is_present(object);
    const struct entity *owner = is_shown && object->owner ? sight_find(live, object->owner) : NULL;
    struct player *carrier = owner ? owner->player : NULL;
    struct block *block = is_shown && object->cell ? sight_block(live, *object->cell) : NULL;
    if (entity &&
        ((!carrier && !block) || carrier != entity->carrier || object->kind != entity->kind)) {
        remove_entity(live, entity);
        entity = NULL;
    }
    if (!carrier && !block)
        return;
    const bool is_new = !entity;
    entity = is_new ? add_entity(live, object) : entity;
    const struct former_place before = place_of(entity);
    entity->carrier = carrier;
    update_appearance(live, entity, object);
    if (carrier && is_new) {
        list_append(&carrier->inventory, &entity->in_inventory);
        tag_text_whole(&live->text, entity, &entity->appearance);
    }
    if (carrier) {
        player_send(carrier, &live->text);
        return;
    }
    entity->is_visible = true;
    put_on_block(entity, block, *object->cell);
    announce(live, entity, before);
}

static void update_entities(struct live *live, const struct objects *objects)
{
    for (size_t i = 0; i < objects->count; i++)
        update_entity(live, sight_find(live, objects->items[i].id), &objects->items[i]);
}

static void load_block(struct live *live, const struct block *block)
{
    const struct map_query query = {
        {AUDIENCE_GAME},
        {block->corner.x, block->corner.y, MAP_BLOCK, MAP_BLOCK, block->corner.z},
        .limit = MAX_OBJECTS_IN_BLOCK};
    struct map_part part;
    map_read(live->armorial, &live->scratch, &query, &part);
    update_entities(live, &part.places);
    update_entities(live, &part.objects);
}

static void load_inventory(struct player *player)
{
    struct live *live = player->live;
    const struct objects items = map_carried(live->armorial, &live->scratch, AUDIENCE_GAME,
                                             player->entity->id, MAX_INVENTORY);
    update_entities(live, &items);
}

static bool touches(const struct rectangle *sight, const struct block *block)
{
    return sight->width &&
           rectangle_overlaps(sight, &(struct rectangle){block->corner.x, block->corner.y,
                                                         MAP_BLOCK, MAP_BLOCK, block->corner.z});
}

/* Watches the blocks of a new sight that the present one does not touch. */
static void watch(struct player *player, const struct rectangle *sight)
{
    struct live *live = player->live;
    for (int64_t y = sight->y & -MAP_BLOCK; y < sight->y + sight->height; y += MAP_BLOCK)
        for (int64_t x = sight->x & -MAP_BLOCK; x < sight->x + sight->width; x += MAP_BLOCK) {
            const struct cell corner = {(int32_t)x, (int32_t)y, (int32_t)sight->z};
            if (touches(&player->sight, &(struct block){corner}))
                continue;
            struct block *block = sight_block(live, corner);
            if (!block) {
                block = memory_alloc(1, sizeof *block);
                block->corner = corner;
                table_set_pointer(&live->blocks, block_key(live, corner), block);
                load_block(live, block);
            }
            buffer_add(&block->watchers, &player, sizeof(struct player *));
            buffer_add(&player->watched, &block, sizeof(struct block *));
        }
}

static void remove_watcher(struct live *live, struct block *block, const struct player *player)
{
    struct player **watchers = ITEMS_OF(struct player *, block->watchers);
    block->watchers.length -= sizeof(struct player *);
    while (*watchers != player)
        watchers++;
    *watchers =
        ITEMS_OF(struct player *, block->watchers)[COUNT_IN(struct player *, block->watchers)];
    if (block->watchers.length)
        return;
    for (size_t left = COUNT_IN(struct block_entry, block->entries); left; left--)
        free_entity(live, ITEMS_OF(struct block_entry, block->entries)[left - 1].entity);
    table_set_pointer(&live->blocks, block_key(live, block->corner), NULL);
    buffer_free(&block->entries);
    buffer_free(&block->watchers);
    free(block);
}

static void unwatch_others(struct player *player)
{
    struct block **watched = ITEMS_OF(struct block *, player->watched);
    size_t kept = 0;
    for (size_t i = 0; i < COUNT_IN(struct block *, player->watched); i++)
        if (touches(&player->sight, watched[i]))
            watched[kept++] = watched[i];
        else
            remove_watcher(player->live, watched[i], player);
    player->watched.length = kept * sizeof(struct block *);
}

/* Sends what has left the sight, then the places that have come into it, and then the rest. */
static void change_sight(struct player *player, const struct rectangle *sight)
{
    struct buffer *out = &player->live->text;
    ARRAY_OF(const struct entity *) entering = {0};
    out->length = 0;
    for (size_t i = 0; i < COUNT_IN(struct block *, player->watched); i++) {
        const struct buffer *entries = &ITEMS_OF(struct block *, player->watched)[i]->entries;
        for (size_t slot = 0; slot < COUNT_IN(struct block_entry, *entries); slot++) {
            const struct block_entry *entry = &ITEMS_OF(struct block_entry, *entries)[slot];
            const bool sees = rectangle_holds(sight, entry->cell);
            if (sees == rectangle_holds(&player->sight, entry->cell) ||
                entry->entity == player->entity || !entry->entity->is_visible)
                continue;
            if (sees)
                *ARENA_PUSH(&player->live->scratch, entering) = entry->entity;
            else
                tag_text_gone(out, entry->entity);
        }
    }
    for (int wants_places = 1; wants_places >= 0; wants_places--)
        for (size_t i = 0; i < entering.count; i++)
            if ((entering.items[i]->kind == KIND_PLACE) == wants_places)
                tag_text_whole(out, entering.items[i], &entering.items[i]->appearance);
    player_send(player, out);
    player->sight = *sight;
    unwatch_others(player);
}

static struct rectangle sight_from(const struct player *player, struct cell cell)
{
    return rectangle_around(cell, services_settings(player->live->services)->world.sight);
}

void sight_move(struct player *player, struct cell cell)
{
    struct live *live = player->live;
    struct entity *entity = player->entity;
    const struct rectangle sight = sight_from(player, cell);
    watch(player, &sight);
    const struct former_place before = place_of(entity);
    put_on_block(entity, sight_block(live, cell), cell);
    live->text.length = 0;
    tag_text_position(&live->text, entity, &before.cell);
    player_send(player, &live->text);
    live->text.length = 0;
    announce(live, entity, before);
    change_sight(player, &sight);
}

void sight_enter(struct player *player, const struct object *object, struct cell cell)
{
    struct live *live = player->live;
    const struct rectangle sight = sight_from(player, cell);
    watch(player, &sight);
    struct entity *entity = sight_find(live, object->id);
    if (entity && entity->kind != KIND_CHARACTER)
        remove_entity(live, entity);
    entity = sight_find(live, object->id);
    player->entity = entity = entity ? entity : add_entity(live, object);
    entity->player = player;
    const struct former_place before = place_of(entity);
    put_on_block(entity, sight_block(live, cell), cell);
    live->text.length = 0;
    announce(live, entity, before);
    update_character(player, object);
    live->text.length = 0;
    tag_text_whole(&live->text, entity, &player->own);
    player_send(player, &live->text);
    change_sight(player, &sight);
    load_inventory(player);
    live->player_count++;
}

void sight_leave(struct player *player)
{
    struct live *live = player->live;
    const char *id = arena_text(&live->scratch, player->entity->id);
    for (struct link *link = player->inventory.first, *next; link; link = next) {
        next = link->next;
        free_entity(live, CONTAINER_OF(link, struct entity, in_inventory));
    }
    player->entity->player = NULL;
    player->entity = NULL;
    player->sight = (struct rectangle){0};
    unwatch_others(player);
    sight_refresh(live, id);
    live->player_count--;
}

void sight_refresh(struct live *live, const char *id)
{
    struct entity *entity = sight_find(live, id);
    if (!entity) {
        const struct map_position position = map_position_of(live->armorial, id);
        if (position.is_on_cell ? !sight_block(live, position.cell)
                                : !table_pointer(&live->entities, position.owner))
            return;
    }
    const struct object *object = armorial_get(live->armorial, &live->scratch, AUDIENCE_GAME, id);
    if (entity && entity->player && !(object && object->kind == KIND_CHARACTER))
        player_evict(entity->player, "Your character has been deleted.");
    else
        update_entity(live, entity, object);
}

void sight_refresh_all(struct live *live)
{
    struct arena arena = {0};
    ARRAY_OF(const char *) ids = {0};
    TABLE_EACH (slot, &live->entities)
        *ARENA_PUSH(&arena, ids) = arena_text(&arena, ((const struct entity *)slot->pointer)->id);
    for (size_t i = 0; i < ids.count; i++, live_reset_scratch(live))
        sight_refresh(live, ids.items[i]);
    arena_free(&arena);
    /* A template can also bring objects into sight. */
    TABLE_EACH (slot, &live->blocks) {
        load_block(live, slot->pointer);
        live_reset_scratch(live);
    }
    LIST_EACH (link, &live->players) {
        struct player *player = CONTAINER_OF(link, struct player, in_all);
        if (player->entity)
            load_inventory(player);
    }
}
