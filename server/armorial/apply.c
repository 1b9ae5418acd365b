#include "server/armorial/state.h"

#include <stdlib.h>

enum {
    /* Readers on network threads get a turn after this many. */
    CHANGES_IN_ONE_HOLD = 256,
};

static const char *put_text(char **room, const char *text)
{
    const char *copy = *room;
    *room = stpcpy(*room, text) + 1;
    return copy;
}

static struct span put_packed(char *room, struct span packed)
{
    return (struct span){packed.length ? memcpy(room, packed.data, packed.length) : room,
                         packed.length};
}

static struct record record_of(const struct armorial *armorial, const struct object_row *row)
{
    const size_t size = strlen(row->id) + strlen(row->name.key) + strlen(row->name.shown) + 3 +
                        row->properties.length;
    struct record record = {
        .storage = memory_resize(NULL, size, 1), .kind = row->kind, .hidden = row->hidden};
    char *room = record.storage;
    record.climber.name = put_text(&room, row->name.key);
    record.climber.id = put_text(&room, row->id);
    record.shown = put_text(&room, row->name.shown);
    record.layer =
        (struct layer){put_packed(room, row->properties), state_mould(armorial, row->template)};
    if (record.layer.beneath)
        record.layer.beneath->instances++;
    return record;
}

static void release(struct record *record)
{
    if (record->layer.beneath)
        record->layer.beneath->instances--;
    free(record->storage);
}

struct record *publish_new_record(struct armorial *armorial, const struct object_row *row)
{
    struct record *record = memory_alloc(1, sizeof *record);
    *record = record_of(armorial, row);
    table_set_pointer(&armorial->records, state_hash(armorial, row->id), record);
    return record;
}

static void shelve(struct armorial *armorial, struct arena *arena, struct record *record, bool on)
{
    const struct properties none = {0};
    const struct properties all = layer_resolve(arena, &record->layer);
    rankings_move(armorial, record, on ? &none : &all, on ? &all : &none);
    (on ? ladder_insert : ladder_remove)(&armorial->shelves[record->kind][record->hidden].by_name,
                                         state_name_rung(&record->climber));
}

static void put_object(struct armorial *armorial, struct arena *arena, const struct object_row *row)
{
    struct record *record = state_record(armorial, row->id);
    if (!record) {
        shelve(armorial, arena, publish_new_record(armorial, row), true);
        return;
    }
    const struct record next = record_of(armorial, row);
    const bool stays =
        next.hidden == record->hidden && strcmp(next.climber.name, record->climber.name) == 0;
    if (stays) {
        const struct properties before = layer_resolve(arena, &record->layer);
        const struct properties after = layer_resolve(arena, &next.layer);
        rankings_move(armorial, record, &before, &after);
    } else {
        shelve(armorial, arena, record, false);
    }
    release(record);
    *record = next;
    if (!stays)
        shelve(armorial, arena, record, true);
}

static void remove_object(struct armorial *armorial, struct arena *arena, const char *id)
{
    struct record *record = state_record(armorial, id);
    shelve(armorial, arena, record, false);
    table_set_pointer(&armorial->records, state_hash(armorial, id), NULL);
    release(record);
    free(record);
}

struct mould *publish_new_mould(struct armorial *armorial, const struct template_row *row)
{
    struct mould *mould =
        memory_alloc(1, sizeof *mould + strlen(row->name.key) + strlen(row->name.shown) + 2);
    char *room = mould->names;
    mould->climber = (struct climber){put_text(&room, row->name.key), ""};
    mould->shown = put_text(&room, row->name.shown);
    mould->storage = memory_alloc(row->properties.length + 1, 1);
    mould->layer.packed = put_packed(mould->storage, row->properties);
    ladder_insert(&armorial->moulds, state_name_rung(&mould->climber));
    return mould;
}

static void put_template(struct armorial *armorial, const struct template_row *row)
{
    struct mould *parent = state_mould(armorial, row->parent);
    struct mould *mould = state_mould(armorial, row->name.key);
    if (!mould) {
        publish_new_mould(armorial, row)->layer.beneath = parent;
        return;
    }
    char *storage = memory_alloc(row->properties.length + 1, 1);
    pthread_rwlock_unlock(&armorial->lock);
    rankings_recast(armorial, mould, (struct layer){put_packed(storage, row->properties), parent});
    pthread_rwlock_wrlock(&armorial->lock);
    free(mould->storage);
    mould->storage = storage;
}

static void remove_template(struct armorial *armorial, const char *key)
{
    struct mould *mould = state_mould(armorial, key);
    ladder_remove(&armorial->moulds, state_name_rung(&mould->climber));
    free(mould->storage);
    free(mould);
}

static void publish(struct armorial *armorial, const struct change *change)
{
    struct arena arena = {0};
    const struct object_row *object = &change->object;
    switch (change->kind) {
    case CHANGE_OBJECT:
        put_object(armorial, &arena, object);
        break;
    case CHANGE_OBJECT_GONE:
        remove_object(armorial, &arena, object->id);
        break;
    case CHANGE_TEMPLATE:
        put_template(armorial, &change->template);
        break;
    case CHANGE_TEMPLATE_GONE:
        remove_template(armorial, change->template.name.key);
        break;
    case CHANGE_FORMER_NAME:
        table_set_number(&armorial->former_names, state_hash(armorial, object->name.key),
                         object->id ? state_hash(armorial, object->id) : 0);
    }
    arena_free(&arena);
}

void publish_changes(struct armorial *armorial, const struct change *changes, size_t count)
{
    for (size_t start = 0; start < count; start += CHANGES_IN_ONE_HOLD) {
        pthread_rwlock_wrlock(&armorial->lock);
        for (size_t i = start; i < MIN(count, start + CHANGES_IN_ONE_HOLD); i++)
            publish(armorial, &changes[i]);
        pthread_rwlock_unlock(&armorial->lock);
    }
}
