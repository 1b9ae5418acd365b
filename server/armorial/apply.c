#include "server/armorial/row_change.h"
#include "server/armorial/state.h"

#include <stdlib.h>

enum {
    /* The write lock is released after this many, so that readers on network threads do not wait
     * long. */
    MAX_CHANGES_PER_LOCK = 32,
};

static const char *put_text(char **next, const char *text)
{
    const char *copy = *next;
    *next = stpcpy(*next, text) + 1;
    return copy;
}

static struct span put_packed(char *next, struct span packed)
{
    return (struct span){packed.length ? memcpy(next, packed.data, packed.length) : next,
                         packed.length};
}

/* The builder and the import give a place an id such as place_4_-2_0. */
static bool id_holds_position(const struct object_row *row)
{
    struct span rest = span_of(row->id);
    bool holds = row->kind == KIND_PLACE && span_skip(&rest, "place");
    for (size_t axis = 0; holds && axis < COUNT_OF(cell_axis_names); axis++)
        holds = (span_skip(&rest, "_-") || span_skip(&rest, "_")) &&
                span_take_digits(&rest, &(int64_t){0});
    return holds;
}

static struct cached_object object_of(const struct armorial *armorial, const struct object_row *row)
{
    struct arena arena = {0};
    const char *searchable = match_fold(&arena, row->name.shown);
    const bool is_like_key = strcmp(searchable, row->name.key) == 0;
    const size_t size = strlen(row->id) + strlen(row->name.key) + strlen(row->name.shown) + 3 +
                        (is_like_key ? 0 : strlen(searchable) + 1) + row->properties.length;
    struct cached_object object = {
        .storage = memory_resize(NULL, size, 1),
        .revision = row->revision,
        .kind = row->kind,
        .hidden = row->hidden || (armorial->has_private_positions && id_holds_position(row)),
        .is_kept_hidden = row->hidden};
    char *next = object.storage;
    object.item.name = put_text(&next, row->name.key);
    object.item.id = put_text(&next, row->id);
    object.shown = put_text(&next, row->name.shown);
    object.searchable = is_like_key ? object.item.name : put_text(&next, searchable);
    arena_free(&arena);
    object.layer = (struct layer){put_packed(next, row->properties),
                                  state_find_template(armorial, row->template)};
    if (object.layer.parent)
        object.layer.parent->instances++;
    return object;
}

static void release(struct cached_object *object)
{
    if (object->layer.parent)
        object->layer.parent->instances--;
    free(object->storage);
}

struct cached_object *state_add_object(struct armorial *armorial, const struct object_row *row)
{
    struct cached_object *object = memory_alloc(1, sizeof *object);
    *object = object_of(armorial, row);
    table_set_pointer(&armorial->objects, state_hash(armorial, row->id), object);
    placement_add(armorial, object);
    return object;
}

static void add_to_indexes(struct armorial *armorial, struct arena *arena,
                           struct cached_object *object)
{
    struct kind_index *index = &armorial->kind_indexes[object->kind][object->hidden];
    const struct properties all = layer_resolve(arena, &object->layer);
    rankings_move(armorial, object, &(struct properties){0}, &all);
    rank_index_insert(&index->by_name, state_name_entry(&object->item));
    name_index_insert(&index->by_gram, &object->item, object->searchable);
}

static void remove_from_indexes(struct armorial *armorial, struct arena *arena,
                                struct cached_object *object)
{
    struct kind_index *index = &armorial->kind_indexes[object->kind][object->hidden];
    const struct properties all = layer_resolve(arena, &object->layer);
    rankings_move(armorial, object, &all, &(struct properties){0});
    rank_index_remove(&index->by_name, state_name_entry(&object->item));
    name_index_remove(&index->by_gram, &object->item, object->searchable);
}

static void put_object(struct armorial *armorial, struct arena *arena, const struct object_row *row)
{
    struct cached_object *object = state_find_object(armorial, row->id);
    if (!object) {
        object = state_add_object(armorial, row);
        add_to_indexes(armorial, arena, object);
        placement_note_change(armorial, object, row->revision);
        return;
    }
    const struct cached_object next = object_of(armorial, row);
    const bool keeps_place =
        next.hidden == object->hidden && strcmp(next.shown, object->shown) == 0;
    if (keeps_place) {
        const struct properties before = layer_resolve(arena, &object->layer);
        const struct properties after = layer_resolve(arena, &next.layer);
        rankings_move(armorial, object, &before, &after);
    } else {
        remove_from_indexes(armorial, arena, object);
    }
    placement_note_change(armorial, object, row->revision);
    placement_remove(armorial, object);
    release(object);
    *object = next;
    placement_add(armorial, object);
    placement_note_change(armorial, object, row->revision);
    if (!keeps_place)
        add_to_indexes(armorial, arena, object);
}

static void remove_object(struct armorial *armorial, struct arena *arena,
                          const struct object_row *row)
{
    struct cached_object *object = state_find_object(armorial, row->id);
    remove_from_indexes(armorial, arena, object);
    placement_note_change(armorial, object, row->revision);
    placement_remove(armorial, object);
    table_set_pointer(&armorial->objects, state_hash(armorial, row->id), NULL);
    release(object);
    free(object);
}

struct cached_template *state_add_template(struct armorial *armorial,
                                           const struct template_row *row)
{
    struct cached_template *template =
        memory_alloc(1, sizeof *template + strlen(row->name.key) + strlen(row->name.shown) + 2);
    char *next = template->names;
    template->item = (struct rank_item){put_text(&next, row->name.key), ""};
    template->shown = put_text(&next, row->name.shown);
    template->revision = row->revision;
    template->storage = memory_alloc(row->properties.length + 1, 1);
    template->layer.packed = put_packed(template->storage, row->properties);
    rank_index_insert(&armorial->templates, state_name_entry(&template->item));
    return template;
}

static bool gives_same_place(const struct layer *a, const struct layer *b)
{
    bool is_same = value_equal(layer_get(a, OWNER_PROPERTY), layer_get(b, OWNER_PROPERTY));
    for (size_t i = 0; i < COUNT_OF(cell_axis_names); i++)
        is_same &= value_equal(layer_get(a, cell_axis_names[i]), layer_get(b, cell_axis_names[i]));
    return is_same;
}

static void place_instances_again(struct armorial *armorial, const struct cached_template *template)
{
    TABLE_EACH (slot, &armorial->objects) {
        struct cached_object *object = slot->pointer;
        if (!template_descends(object->layer.parent, template))
            continue;
        placement_remove(armorial, object);
        placement_add(armorial, object);
    }
    armorial->changed.forgotten = template->revision;
}

static void put_template(struct armorial *armorial, const struct template_row *row)
{
    struct cached_template *parent = state_find_template(armorial, row->parent);
    struct cached_template *template = state_find_template(armorial, row->name.key);
    if (!template) {
        state_add_template(armorial, row)->layer.parent = parent;
        return;
    }
    char *storage = memory_alloc(row->properties.length + 1, 1);
    const struct layer layer = {put_packed(storage, row->properties), parent};
    const bool moves_instances = !gives_same_place(&template->layer, &layer);
    pthread_rwlock_unlock(&armorial->lock);
    rankings_update_template(armorial, template, layer);
    pthread_rwlock_wrlock(&armorial->lock);
    template->revision = row->revision;
    if (moves_instances)
        place_instances_again(armorial, template);
    free(template->storage);
    template->storage = storage;
}

static void remove_template(struct armorial *armorial, const char *key)
{
    struct cached_template *template = state_find_template(armorial, key);
    rank_index_remove(&armorial->templates, state_name_entry(&template->item));
    free(template->storage);
    free(template);
}

void state_set_former_household(struct armorial *armorial, const char *key, const char *id)
{
    table_set_number(&armorial->former_households, state_hash(armorial, key),
                     id ? state_hash(armorial, id) : DELETED_HOUSEHOLD);
}

static void apply_row_change(struct armorial *armorial, const struct row_change *change)
{
    struct arena arena = {0};
    const struct object_row *object = &change->object;
    switch (change->kind) {
    case ROW_PUT_OBJECT:
        put_object(armorial, &arena, object);
        break;
    case ROW_DELETE_OBJECT:
        remove_object(armorial, &arena, object);
        break;
    case ROW_PUT_TEMPLATE:
        put_template(armorial, &change->template);
        armorial->template_revision = change->template.revision;
        break;
    case ROW_DELETE_TEMPLATE:
        remove_template(armorial, change->template.name.key);
        armorial->template_revision = change->template.revision;
        break;
    case ROW_SET_FORMER_HOUSEHOLD:
        state_set_former_household(armorial, object->name.key, object->id);
        break;
    case ROW_SET_FORMER_NAME:
        table_set_number(&armorial->former_names, state_hash(armorial, object->name.key),
                         object->id ? state_hash(armorial, object->id) : 0);
    }
    arena_free(&arena);
}

void armorial_apply(void *context, const struct change *change)
{
    struct armorial *armorial = context;
    for (struct unpacker from = change_unpacker(change); from.left;) {
        pthread_rwlock_wrlock(&armorial->lock);
        for (size_t i = 0; i < MAX_CHANGES_PER_LOCK && from.left; i++) {
            const struct row_change row_change = row_change_unpack(&from);
            apply_row_change(armorial, &row_change);
            if (!from.left)
                armorial->revision = MAX(row_change.object.revision, row_change.template.revision);
        }
        pthread_rwlock_unlock(&armorial->lock);
    }
}
