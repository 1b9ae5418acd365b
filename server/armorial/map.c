/* Queries of the spatial index. */
#include "server/armorial/state.h"

#include <stdlib.h>

enum {
    OBJECTS_PER_LOCK = 1024,
    OBJECTS_PER_REQUEST = 8192, /* what a caller may read for each request that it may make */
    SAMPLED_BLOCKS = 256,       /* to find the middle of a level */
};

static void withhold_private(const struct armorial *armorial, struct properties *properties)
{
    size_t kept = 0;
    for (size_t i = 0; i < properties->count; i++) {
        const char *name = properties->items[i].name;
        if (state_is_visible(armorial, AUDIENCE_PUBLIC, name) || cell_axis_bit(name))
            properties->items[kept++] = properties->items[i];
    }
    properties->count = kept;
}

/* `cell` is where the object or its owner stands, or NULL. Returns false if it is not shown. */
static bool copy_for(const struct armorial *armorial, struct arena *arena, struct viewer viewer,
                     const struct cached_object *cached, const struct cell *cell,
                     struct object *object)
{
    const bool is_inside = !viewer.rectangle || (cell && rectangle_holds(viewer.rectangle, *cell));
    const enum audience audience = is_inside ? viewer.audience : AUDIENCE_PUBLIC;
    if (audience == AUDIENCE_PUBLIC && cached->hidden)
        return false;
    *object = views_copy_object(armorial, arena, audience, cached);
    if (viewer.rectangle && cached->kind == KIND_CHARACTER) {
        object->overrides.items =
            memcpy(arena_alloc(arena, object->overrides.count, sizeof(struct property)),
                   object->overrides.items, object->overrides.count * sizeof(struct property));
        withhold_private(armorial, &object->overrides);
        withhold_private(armorial, &object->properties);
    }
    return true;
}

struct map_reader {
    struct armorial *armorial;
    struct arena *arena;
    const struct map_query *query;
    struct map_part *part;
    size_t count;
    size_t unlocked_at; /* the count when the lock was last released */
    size_t charged_at;
    int64_t wait;
};

static void read_carried(struct map_reader *reader, const struct cached_object *owner,
                         const struct cell *cell, size_t depth)
{
    const struct armorial *armorial = reader->armorial;
    const struct bucket *bucket =
        table_pointer(&armorial->inventories, state_hash(armorial, owner->item.id));
    for (size_t i = 0; bucket && i < bucket->count && reader->count <= reader->query->limit; i++) {
        struct object item;
        if (!copy_for(armorial, reader->arena, reader->query->viewer, bucket->objects[i], cell,
                      &item) ||
            !item.owner)
            continue;
        *ARENA_PUSH(reader->arena, reader->part->carried) = item;
        reader->count++;
        if (depth < MAX_CARRYING_DEPTH)
            read_carried(reader, bucket->objects[i], cell, depth + 1);
    }
}

static void read_bucket(struct map_reader *reader, const struct bucket *bucket)
{
    const struct map_query *query = reader->query;
    for (size_t i = 0; i < bucket->count; i++)
        memory_prefetch_all(bucket->objects[i], sizeof(struct cached_object));
    for (size_t i = 0; i < bucket->count; i++)
        if (rectangle_holds(&query->rectangle, bucket->objects[i]->placement.cell))
            memory_prefetch_all(bucket->objects[i]->storage, CACHE_LINE);
    for (size_t i = 0; i < bucket->count && reader->count <= query->limit; i++) {
        const struct cached_object *cached = bucket->objects[i];
        const struct cell *cell = &cached->placement.cell;
        struct object object;
        if (!rectangle_holds(&query->rectangle, *cell) || query->left_out >> cached->kind & 1 ||
            !copy_for(reader->armorial, reader->arena, query->viewer, cached, cell, &object) ||
            !object.cell)
            continue;
        struct map_part *part = reader->part;
        struct objects *list = cached->kind == KIND_PLACE ? &part->places : &part->objects;
        *ARENA_PUSH(reader->arena, *list) = object;
        reader->count++;
        if (query->with_carried)
            read_carried(reader, cached, cell, 1);
    }
}

/* Lets a waiting writer pass, and charges the caller for a large query. */
static void pause_reading(struct map_reader *reader)
{
    pthread_rwlock_unlock(&reader->armorial->lock);
    reader->unlocked_at = reader->count;
    if (reader->query->caller && reader->count - reader->charged_at >= OBJECTS_PER_REQUEST) {
        reader->charged_at = reader->count;
        reader->wait = search_charge(reader->armorial, reader->query->caller);
    }
    pthread_rwlock_rdlock(&reader->armorial->lock);
}

struct block_keys {
    uint64_t *items;
    size_t count;
};

static struct rectangle block_rectangle(struct cell cell)
{
    const struct cell corner = map_block_corner(cell);
    return (struct rectangle){corner.x, corner.y, MAP_BLOCK, MAP_BLOCK, corner.z};
}

/* Lists the blocks of the rectangle, or if those are more than exist, filters the existing ones. */
static struct block_keys keys_in(const struct armorial *armorial, struct arena *arena,
                                 const struct rectangle *area)
{
    struct block_keys keys = {0};
    const int64_t blocks = (area->width / MAP_BLOCK + 1) * (area->height / MAP_BLOCK + 1);
    if (area->z == EVERY_LEVEL || (size_t)blocks > armorial->blocks.count) {
        TABLE_EACH (slot, &armorial->blocks) {
            const struct bucket *bucket = slot->pointer;
            const struct rectangle block = block_rectangle(bucket->objects[0]->placement.cell);
            if (rectangle_overlaps(area, &block))
                *ARENA_PUSH(arena, keys) = slot->key;
        }
        return keys;
    }
    const int64_t end_x = MIN(area->x + area->width, MAX_COORDINATE + 1);
    const int64_t end_y = MIN(area->y + area->height, MAX_COORDINATE + 1);
    for (int64_t y = area->y & -MAP_BLOCK; y < end_y; y += MAP_BLOCK)
        for (int64_t x = area->x & -MAP_BLOCK; x < end_x; x += MAP_BLOCK)
            *ARENA_PUSH(arena, keys) = placement_block_key(
                armorial, (struct cell){(int32_t)x, (int32_t)y, (int32_t)area->z});
    return keys;
}

static int order_by_cell(const void *first, const void *second)
{
    const struct object *a = first;
    const struct object *b = second;
    return a->cell->z != b->cell->z   ? ORDER(a->cell->z, b->cell->z)
           : a->cell->y != b->cell->y ? ORDER(a->cell->y, b->cell->y)
           : a->cell->x != b->cell->x ? ORDER(a->cell->x, b->cell->x)
                                      : strcmp(a->id, b->id);
}

struct problem map_read(struct armorial *armorial, struct arena *arena,
                        const struct map_query *query, struct map_part *part)
{
    struct map_reader reader = {armorial, arena, query, part};
    pthread_rwlock_rdlock(&armorial->lock);
    *part = (struct map_part){.revision = armorial->revision};
    const bool sees_nothing =
        armorial->has_private_positions && query->viewer.audience == AUDIENCE_PUBLIC;
    const struct block_keys keys =
        sees_nothing ? (struct block_keys){0} : keys_in(armorial, arena, &query->rectangle);
    for (size_t i = 0; i < keys.count && reader.count <= query->limit && !reader.wait; i++) {
        const struct bucket *bucket = table_pointer(&armorial->blocks, keys.items[i]);
        if (bucket)
            read_bucket(&reader, bucket);
        if (reader.count - reader.unlocked_at >= OBJECTS_PER_LOCK)
            pause_reading(&reader);
    }
    pthread_rwlock_unlock(&armorial->lock);
    if (reader.wait)
        return problem_at_limit("limits.requests_per_minute",
                                problem_for(reader.wait, PROBLEM_RATE_LIMITED,
                                            "this address has read too much of the map in a minute "
                                            "(limits.requests_per_minute)"));
    if (reader.count > query->limit)
        return problem_of(PROBLEM_RULE_FAILED,
                          "the rectangle holds more than %zu objects: ask for a smaller one",
                          query->limit);
    memory_sort(part->places.items, part->places.count, sizeof(struct object), order_by_cell);
    memory_sort(part->objects.items, part->objects.count, sizeof(struct object), order_by_cell);
    return NO_PROBLEM;
}

const struct object *map_get(struct armorial *armorial, struct arena *arena, struct viewer viewer,
                             const char *id)
{
    struct object *object = arena_alloc(arena, 1, sizeof *object);
    pthread_rwlock_rdlock(&armorial->lock);
    const struct cached_object *cached = state_find_object(armorial, id);
    const bool is_shown = cached && copy_for(armorial, arena, viewer, cached,
                                             placement_locate(armorial, cached), object);
    pthread_rwlock_unlock(&armorial->lock);
    return is_shown ? object : NULL;
}

struct objects map_carried(struct armorial *armorial, struct arena *arena, enum audience audience,
                           const char *owner, size_t limit)
{
    struct objects items = {0};
    pthread_rwlock_rdlock(&armorial->lock);
    const struct bucket *bucket =
        table_pointer(&armorial->inventories, state_hash(armorial, owner));
    for (size_t i = 0; bucket && i < bucket->count && items.count < limit; i++)
        if (audience == AUDIENCE_GAME || !bucket->objects[i]->hidden)
            *ARENA_PUSH(arena, items) =
                views_copy_object(armorial, arena, audience, bucket->objects[i]);
    pthread_rwlock_unlock(&armorial->lock);
    return items;
}

struct map_position map_position_of(struct armorial *armorial, const char *id)
{
    struct map_position position = {0};
    pthread_rwlock_rdlock(&armorial->lock);
    const struct cached_object *cached = state_find_object(armorial, id);
    if (cached) {
        const struct bucket *bucket = cached->placement.bucket;
        position =
            (struct map_position){cached->revision, bucket && bucket->level, cached->placement.cell,
                                  bucket && !bucket->level ? bucket->key : 0};
    }
    pthread_rwlock_unlock(&armorial->lock);
    return position;
}

/* Takes one object from each of the level's first blocks, and picks that nearest to their median.
 */
static void find_middle(const struct map_level *level, enum audience audience,
                        struct level_summary *summary)
{
    struct cell cells[SAMPLED_BLOCKS];
    size_t count = 0;
    int64_t columns[SAMPLED_BLOCKS];
    int64_t rows[SAMPLED_BLOCKS];
    for (struct link *link = level->buckets.first; link && count < SAMPLED_BLOCKS;
         link = link->next) {
        const struct bucket *bucket = CONTAINER_OF(link, struct bucket, in_level);
        for (size_t i = 0; i < bucket->count; i++) {
            const struct cached_object *each =
                bucket->objects[(i + bucket->count / 2) % bucket->count];
            if (each->hidden && audience == AUDIENCE_PUBLIC)
                continue;
            columns[count] = each->placement.cell.x;
            rows[count] = each->placement.cell.y;
            cells[count++] = each->placement.cell;
            break;
        }
    }
    memory_sort(columns, count, sizeof *columns, memory_compare_integers);
    memory_sort(rows, count, sizeof *rows, memory_compare_integers);
    int64_t nearest = INT64_MAX;
    for (size_t i = 0; i < count; i++) {
        const int64_t distance =
            llabs(cells[i].x - columns[count / 2]) + llabs(cells[i].y - rows[count / 2]);
        if (distance < nearest) {
            nearest = distance;
            summary->x = cells[i].x;
            summary->y = cells[i].y;
        }
    }
}

static int order_by_distance(const void *a, const void *b)
{
    return ORDER(llabs(((const struct level_summary *)a)->z),
                 llabs(((const struct level_summary *)b)->z));
}

static int order_by_level(const void *a, const void *b)
{
    return ORDER(((const struct level_summary *)a)->z, ((const struct level_summary *)b)->z);
}

struct level_summaries map_levels(struct armorial *armorial, struct arena *arena,
                                  enum audience audience)
{
    struct level_summaries levels = {0};
    if (audience == AUDIENCE_PUBLIC && armorial->has_private_positions)
        return levels;
    pthread_rwlock_rdlock(&armorial->lock);
    TABLE_EACH (slot, &armorial->levels) {
        const struct map_level *level = slot->pointer;
        const size_t count =
            level->objects[false] + (audience == AUDIENCE_GAME ? level->objects[true] : 0);
        if (count)
            *ARENA_PUSH(arena, levels) = (struct level_summary){level->z, (int64_t)count};
    }
    memory_sort(levels.items, levels.count, sizeof *levels.items, order_by_distance);
    levels.count = MIN(levels.count, MAX_LISTED_LEVELS);
    for (size_t i = 0; i < levels.count; i++)
        find_middle(table_pointer(&armorial->levels, (uint64_t)levels.items[i].z), audience,
                    &levels.items[i]);
    pthread_rwlock_unlock(&armorial->lock);
    memory_sort(levels.items, levels.count, sizeof *levels.items, order_by_level);
    return levels;
}

bool map_is_private(const struct armorial *armorial)
{
    return armorial->has_private_positions;
}

struct map_changes map_changes_after(struct armorial *armorial, struct arena *arena,
                                     const struct rectangle *rectangle, int64_t after)
{
    struct table seen = {0};
    pthread_rwlock_rdlock(&armorial->lock);
    struct map_changes changes = {armorial->revision, after < armorial->changed.forgotten ||
                                                          after > armorial->revision};
    changes.templates = changes.everything || armorial->template_revision > after;
    const size_t count = armorial->changed.count;
    for (size_t back = 1; !changes.everything && back <= MIN(count, MAX_CHANGED_BLOCKS); back++) {
        const struct changed_block *each =
            &armorial->changed.ring[(count - back) % MAX_CHANGED_BLOCKS];
        if (each->revision <= after)
            break;
        const struct rectangle block = block_rectangle(each->corner);
        const uint64_t key = placement_block_key(armorial, each->corner);
        if (!table_number(&seen, key) && (!rectangle || rectangle_overlaps(rectangle, &block)))
            *ARENA_PUSH(arena, changes.blocks) = block;
        table_set_number(&seen, key, 1);
    }
    pthread_rwlock_unlock(&armorial->lock);
    table_free(&seen);
    return changes;
}

int64_t map_template_revision(struct armorial *armorial)
{
    pthread_rwlock_rdlock(&armorial->lock);
    const int64_t revision = armorial->template_revision;
    pthread_rwlock_unlock(&armorial->lock);
    return revision;
}
