/* Keeps the spatial index: a bucket for each block of the map, and one for each owner of items.
 * An object knows its slot, so it is added and removed in constant time. */
#include "server/armorial/state.h"

#include <stdlib.h>

uint64_t placement_block_key(const struct armorial *armorial, struct cell cell)
{
    const struct cell corner = map_block_corner(cell);
    return secret_hash(&armorial->services->secret, &corner, sizeof corner);
}

static struct map_level *level_at(struct armorial *armorial, int32_t z)
{
    struct map_level *level = table_pointer(&armorial->levels, (uint64_t)z);
    if (!level) {
        level = memory_alloc(1, sizeof *level);
        level->z = z;
        table_set_pointer(&armorial->levels, (uint64_t)z, level);
    }
    return level;
}

static struct bucket *add_to_bucket(struct table *buckets, uint64_t key,
                                    struct cached_object *object)
{
    struct bucket *bucket = table_pointer(buckets, key);
    if (!bucket) {
        bucket = memory_alloc(1, sizeof *bucket);
        bucket->key = key;
        table_set_pointer(buckets, key, bucket);
    }
    if (bucket->count == bucket->capacity) {
        bucket->capacity = MAX(2 * bucket->capacity, 4);
        bucket->objects =
            memory_resize(bucket->objects, bucket->capacity, sizeof(struct cached_object *));
    }
    object->placement.bucket = bucket;
    object->placement.slot = bucket->count;
    bucket->objects[bucket->count++] = object;
    return bucket;
}

/* Returns false unless the object is a carried item. */
static bool owner_key(const struct armorial *armorial, const struct cached_object *object,
                      uint64_t *key)
{
    if (object->kind != KIND_ITEM)
        return false;
    struct arena arena = {0};
    const char *owner = property_to_id(&arena, layer_get(&object->layer, OWNER_PROPERTY));
    *key = owner ? state_hash(armorial, owner) : 0;
    arena_free(&arena);
    return owner != NULL;
}

static bool read_cell(const struct layer *layer, struct cell *cell)
{
    struct property axes[COUNT_OF(cell_axis_names)];
    for (size_t i = 0; i < COUNT_OF(axes); i++) {
        axes[i] = (struct property){cell_axis_names[i], layer_get(layer, cell_axis_names[i])};
        if (!axes[i].value.kind)
            return false;
    }
    return properties_cell(&(struct properties){axes, COUNT_OF(axes)}, cell);
}

void placement_add(struct armorial *armorial, struct cached_object *object)
{
    struct cell *cell = &object->placement.cell;
    uint64_t key;
    if (owner_key(armorial, object, &key)) {
        add_to_bucket(&armorial->inventories, key, object);
    } else if (read_cell(&object->layer, cell)) {
        struct bucket *bucket =
            add_to_bucket(&armorial->blocks, placement_block_key(armorial, *cell), object);
        if (!bucket->level) {
            bucket->level = level_at(armorial, cell->z);
            list_append(&bucket->level->buckets, &bucket->in_level);
        }
        bucket->level->objects[object->hidden]++;
    }
}

static void drop_bucket(struct armorial *armorial, struct bucket *bucket)
{
    struct map_level *level = bucket->level;
    table_set_pointer(level ? &armorial->blocks : &armorial->inventories, bucket->key, NULL);
    if (level)
        list_remove(&level->buckets, &bucket->in_level);
    if (level && !level->buckets.first) {
        table_set_pointer(&armorial->levels, (uint64_t)level->z, NULL);
        free(level);
    }
    free(bucket->objects);
    free(bucket);
}

void placement_remove(struct armorial *armorial, struct cached_object *object)
{
    struct bucket *bucket = object->placement.bucket;
    if (!bucket)
        return;
    struct cached_object *last = bucket->objects[--bucket->count];
    last->placement.slot = object->placement.slot;
    bucket->objects[last->placement.slot] = last;
    object->placement.bucket = NULL;
    if (bucket->level)
        bucket->level->objects[object->hidden]--;
    if (!bucket->count)
        drop_bucket(armorial, bucket);
}

const struct cell *placement_locate(const struct armorial *armorial,
                                    const struct cached_object *object)
{
    for (size_t depth = 0; object && object->placement.bucket && depth <= MAX_CARRYING_DEPTH;
         depth++) {
        if (object->placement.bucket->level)
            return &object->placement.cell;
        object = table_pointer(&armorial->objects, object->placement.bucket->key);
    }
    return NULL;
}

void placement_note_change(struct armorial *armorial, const struct cached_object *object,
                           int64_t revision)
{
    const struct cell *cell = placement_locate(armorial, object);
    if (!cell)
        return;
    if (!armorial->changed.ring)
        armorial->changed.ring = memory_alloc(MAX_CHANGED_BLOCKS, sizeof *armorial->changed.ring);
    struct changed_block *ring = armorial->changed.ring;
    const struct changed_block block = {revision, map_block_corner(*cell)};
    const struct changed_block *last = &ring[(armorial->changed.count - 1) % MAX_CHANGED_BLOCKS];
    if (last->revision == revision && cell_equal(last->corner, block.corner))
        return;
    struct changed_block *next = &ring[armorial->changed.count++ % MAX_CHANGED_BLOCKS];
    armorial->changed.forgotten = MAX(armorial->changed.forgotten, next->revision);
    *next = block;
}

static void free_buckets(struct table *buckets)
{
    TABLE_EACH (slot, buckets)
        free(((struct bucket *)slot->pointer)->objects);
    table_free_with_values(buckets);
}

void placement_free(struct armorial *armorial)
{
    free_buckets(&armorial->blocks);
    free_buckets(&armorial->inventories);
    table_free_with_values(&armorial->levels);
    free(armorial->changed.ring);
}
