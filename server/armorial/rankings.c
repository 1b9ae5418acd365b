#include "server/armorial/state.h"

#include <stdlib.h>

#define SIGN_BIT (UINT64_C(1) << 63)

struct property_ranking *rankings_find(const struct armorial *armorial,
                                       const struct kind_index *index, const char *property)
{
    return table_pointer(&index->rankings, state_hash(armorial, property));
}

static bool household_key(const struct armorial *armorial, struct value value, uint64_t *key)
{
    struct arena arena = {0};
    struct name name;
    const bool is_name = property_to_name(&arena, value, &name);
    /* The top bit stays clear, so there is a key after it to end the range of its members. */
    if (is_name)
        *key = (state_hash(armorial, name.key) >> 1 & ~SPELLING_BITS) |
               (state_hash(armorial, name.shown) & SPELLING_BITS);
    arena_free(&arena);
    return is_name;
}

bool rankings_key(const struct armorial *armorial, struct property property, uint64_t *key)
{
    if (strcmp(property.name, HOUSEHOLD_PROPERTY) == 0)
        return household_key(armorial, property.value, key);
    double number;
    if (!value_to_number(property.value, &number))
        return false;
    /* Doubles order like their bits once the positive ones are turned round. */
    memcpy(key, &number, sizeof *key);
    *key = *key & SIGN_BIT ? *key : ~*key & ~SIGN_BIT;
    return true;
}

static struct property_ranking *find_or_add(const struct armorial *armorial,
                                            struct kind_index *index, const char *property)
{
    struct property_ranking *ranking = rankings_find(armorial, index, property);
    if (!ranking) {
        const size_t size = strlen(property) + 1;
        ranking = memory_alloc(1, sizeof *ranking + size);
        memcpy(ranking->property, property, size);
        table_set_pointer(&index->rankings, state_hash(armorial, property), ranking);
    }
    return ranking;
}

static void drop_if_empty(const struct armorial *armorial, struct kind_index *index,
                          struct property_ranking *ranking)
{
    if (ranking->rank_index.count)
        return;
    table_set_pointer(&index->rankings, state_hash(armorial, ranking->property), NULL);
    free(ranking);
}

/* Returns whether the property can be ranked and has another value in `others`. If so, it sets
 * `key`. */
static bool has_new_key(const struct armorial *armorial, struct property property,
                        const struct properties *others, uint64_t *key)
{
    return !value_equal(property.value, properties_get(others, property.name)) &&
           rankings_key(armorial, property, key);
}

void rankings_move(struct armorial *armorial, struct cached_object *object,
                   const struct properties *before, const struct properties *after)
{
    struct kind_index *index = &armorial->kind_indexes[object->kind][object->hidden];
    struct rank_entry entry = {0, &object->item};
    for (size_t i = 0; i < before->count; i++)
        if (has_new_key(armorial, before->items[i], after, &entry.key)) {
            struct property_ranking *ranking =
                rankings_find(armorial, index, before->items[i].name);
            rank_index_remove(&ranking->rank_index, entry);
            drop_if_empty(armorial, index, ranking);
        }
    for (size_t i = 0; i < after->count; i++)
        if (has_new_key(armorial, after->items[i], before, &entry.key))
            rank_index_insert(&find_or_add(armorial, index, after->items[i].name)->rank_index,
                              entry);
}

/* A ranking that is built without the lock, and then swapped in. */
struct staged_ranking {
    struct kind_index *index;
    const char *property;
    struct buffer entries;
    struct rank_index rank_index;
};

static void finish_staged(struct staged_ranking *staged)
{
    rank_index_fill(&staged->rank_index, (struct rank_entry *)(void *)staged->entries.data,
                    staged->entries.length / sizeof(struct rank_entry));
    buffer_free(&staged->entries);
}

/* Swaps the staged index with the live one, so that the caller can free the old one without the
 * lock. */
static void install_staged(struct armorial *armorial, struct staged_ranking *staged)
{
    struct property_ranking *ranking = find_or_add(armorial, staged->index, staged->property);
    const struct rank_index earlier = ranking->rank_index;
    ranking->rank_index = staged->rank_index;
    staged->rank_index = earlier;
    drop_if_empty(armorial, staged->index, ranking);
}

static struct rank_entry *all_by_name(struct arena *arena, const struct kind_index *index)
{
    struct rank_entry *entries = arena_alloc(arena, index->by_name.count, sizeof *entries);
    rank_index_read(&index->by_name, 0, index->by_name.count, entries);
    return entries;
}

static void stage_object(const struct armorial *armorial, struct kind_index *index,
                         struct arena *arena, struct table *staged_rankings,
                         struct rank_entry entry)
{
    struct arena scratch = {0};
    const struct properties all = layer_resolve(&scratch, &object_at(entry)->layer);
    for (size_t i = 0; i < all.count; i++) {
        if (!rankings_key(armorial, all.items[i], &entry.key))
            continue;
        const uint64_t hash = state_hash(armorial, all.items[i].name);
        struct staged_ranking *staged = table_pointer(staged_rankings, hash);
        if (!staged) {
            staged = arena_alloc(arena, 1, sizeof *staged);
            *staged = (struct staged_ranking){index, all.items[i].name};
            table_set_pointer(staged_rankings, hash, staged);
        }
        buffer_add(&staged->entries, &entry, sizeof entry);
    }
    arena_free(&scratch);
}

void rankings_build(struct armorial *armorial, struct kind_index *index)
{
    struct arena arena = {0};
    struct table staged_rankings = {0};
    const struct rank_entry *entries = all_by_name(&arena, index);
    for (size_t i = 0; i < index->by_name.count; i++)
        stage_object(armorial, index, &arena, &staged_rankings, entries[i]);
    TABLE_EACH (slot, &staged_rankings) {
        finish_staged(slot->pointer);
        install_staged(armorial, slot->pointer);
    }
    table_free(&staged_rankings);
    arena_free(&arena);
}

/* A change to a template, while its new rankings are built. */
struct template_update {
    struct armorial *armorial;
    const struct cached_template *template;
    struct arena arena;
    struct properties changes; /* to ranked values, with VALUE_NONE for one that goes */
    ARRAY_OF(struct staged_ranking) staged_rankings;
};

static bool descends(const struct cached_template *template, const struct cached_template *ancestor)
{
    while (template && template != ancestor)
        template = template->layer.parent;
    return template != NULL;
}

static bool has_instances(const struct armorial *armorial, const struct cached_template *ancestor)
{
    struct rank_entry entry;
    for (size_t i = 0; rank_index_read(&armorial->templates, i, 1, &entry); i++)
        if (template_at(entry)->instances && descends(template_at(entry), ancestor))
            return true;
    return false;
}

static void collect_changes(struct template_update *update, const struct properties *some,
                            const struct properties *others, const struct properties *after)
{
    uint64_t key;
    for (size_t i = 0; i < some->count; i++) {
        const struct property property = some->items[i];
        const struct property other = {property.name, properties_get(others, property.name)};
        const bool noted_as_other = some == after && rankings_key(update->armorial, other, &key);
        if (!noted_as_other && has_new_key(update->armorial, property, others, &key))
            *ARENA_PUSH(&update->arena, update->changes) =
                (struct property){property.name, properties_get(after, property.name)};
    }
}

/* Returns the property as the object will have it once the template has `change`. */
static struct property value_after_change(const struct template_update *update,
                                          const struct cached_object *object,
                                          struct property change)
{
    const struct layer *layer = &object->layer;
    while (layer != &update->template->layer) {
        const struct value own = properties_get_packed(layer->packed, change.name);
        if (own.kind || !layer->parent)
            return (struct property){change.name, own};
        layer = &layer->parent->layer;
    }
    return change;
}

static void stage_index(struct template_update *update, struct kind_index *index)
{
    const struct rank_entry *entries = all_by_name(&update->arena, index);
    bool affected = false;
    for (size_t i = 0; i < index->by_name.count && !affected; i++)
        affected = descends(object_at(entries[i])->layer.parent, update->template);
    for (size_t change = 0; affected && change < update->changes.count; change++) {
        struct staged_ranking *staged = ARENA_PUSH(&update->arena, update->staged_rankings);
        *staged = (struct staged_ranking){index, update->changes.items[change].name};
        for (size_t i = 0; i < index->by_name.count; i++) {
            struct rank_entry entry = entries[i];
            if (rankings_key(
                    update->armorial,
                    value_after_change(update, object_at(entry), update->changes.items[change]),
                    &entry.key))
                buffer_add(&staged->entries, &entry, sizeof entry);
        }
        finish_staged(staged);
    }
}

void rankings_update_template(struct armorial *armorial, struct cached_template *template,
                              struct layer layer)
{
    struct template_update update = {armorial, template};
    const struct properties before = layer_resolve(&update.arena, &template->layer);
    const struct properties after = layer_resolve(&update.arena, &layer);
    collect_changes(&update, &before, &after, &after);
    collect_changes(&update, &after, &before, &after);
    if (update.changes.count && has_instances(armorial, template))
        for (size_t kind = 0; kind < OBJECT_KINDS; kind++) {
            stage_index(&update, &armorial->kind_indexes[kind][false]);
            stage_index(&update, &armorial->kind_indexes[kind][true]);
        }

    pthread_rwlock_wrlock(&armorial->lock);
    template->layer = layer;
    for (size_t i = 0; i < update.staged_rankings.count; i++)
        install_staged(armorial, &update.staged_rankings.items[i]);
    pthread_rwlock_unlock(&armorial->lock);

    for (size_t i = 0; i < update.staged_rankings.count; i++)
        rank_index_free(&update.staged_rankings.items[i].rank_index);
    arena_free(&update.arena);
}

void rankings_free(struct kind_index *index)
{
    TABLE_EACH (slot, &index->rankings)
        rank_index_free(&((struct property_ranking *)slot->pointer)->rank_index);
    table_free_with_values(&index->rankings);
}
