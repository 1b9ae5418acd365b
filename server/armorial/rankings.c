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

static struct property_ranking *hold(const struct armorial *armorial, struct kind_index *index,
                                     const char *property)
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

/* Whether the property has a place that it does not have among `others`. */
static bool differs(const struct armorial *armorial, struct property property,
                    const struct properties *others, uint64_t *key)
{
    return !value_equal(property.value, properties_get(others, property.name)) &&
           rankings_key(armorial, property, key);
}

void rankings_move(struct armorial *armorial, struct cached_object *object,
                   const struct properties *before, const struct properties *after)
{
    struct kind_index *index = &armorial->kind_indexes[object->kind][object->hidden];
    struct rank_entry entry = {0, &object->sort_key};
    for (size_t i = 0; i < before->count; i++)
        if (differs(armorial, before->items[i], after, &entry.key)) {
            struct property_ranking *ranking =
                rankings_find(armorial, index, before->items[i].name);
            rank_index_remove(&ranking->rank_index, entry);
            drop_if_empty(armorial, index, ranking);
        }
    for (size_t i = 0; i < after->count; i++)
        if (differs(armorial, after->items[i], before, &entry.key))
            rank_index_insert(&hold(armorial, index, after->items[i].name)->rank_index, entry);
}

/* A ranking in the making. */
struct draft {
    struct kind_index *index;
    const char *property;
    struct buffer entries;
    struct rank_index rank_index;
};

static void finish_draft(struct draft *draft)
{
    rank_index_fill(&draft->rank_index, (struct rank_entry *)(void *)draft->entries.data,
                    draft->entries.length / sizeof(struct rank_entry));
    buffer_free(&draft->entries);
}

/* Leaves the draft with the ladder that it replaces. */
static void install_draft(struct armorial *armorial, struct draft *draft)
{
    struct property_ranking *ranking = hold(armorial, draft->index, draft->property);
    const struct rank_index earlier = ranking->rank_index;
    ranking->rank_index = draft->rank_index;
    draft->rank_index = earlier;
    drop_if_empty(armorial, draft->index, ranking);
}

static struct rank_entry *all_by_name(struct arena *arena, const struct kind_index *index)
{
    struct rank_entry *entries = arena_alloc(arena, index->by_name.count, sizeof *entries);
    rank_index_read(&index->by_name, 0, index->by_name.count, entries);
    return entries;
}

static void draft_object(const struct armorial *armorial, struct kind_index *index,
                         struct arena *arena, struct table *drafts, struct rank_entry entry)
{
    struct arena scratch = {0};
    const struct properties all = layer_resolve(&scratch, &object_at(entry)->layer);
    for (size_t i = 0; i < all.count; i++) {
        if (!rankings_key(armorial, all.items[i], &entry.key))
            continue;
        const uint64_t hash = state_hash(armorial, all.items[i].name);
        struct draft *draft = table_pointer(drafts, hash);
        if (!draft) {
            draft = arena_alloc(arena, 1, sizeof *draft);
            *draft = (struct draft){index, all.items[i].name};
            table_set_pointer(drafts, hash, draft);
        }
        buffer_add(&draft->entries, &entry, sizeof entry);
    }
    arena_free(&scratch);
}

void rankings_build(struct armorial *armorial, struct kind_index *index)
{
    struct arena arena = {0};
    struct table drafts = {0};
    const struct rank_entry *entries = all_by_name(&arena, index);
    for (size_t i = 0; i < index->by_name.count; i++)
        draft_object(armorial, index, &arena, &drafts, entries[i]);
    TABLE_EACH (slot, &drafts) {
        finish_draft(slot->pointer);
        install_draft(armorial, slot->pointer);
    }
    table_free(&drafts);
    arena_free(&arena);
}

/* A change to a mould, before it is made. */
struct recast {
    struct armorial *armorial;
    const struct cached_template *template;
    struct arena arena;
    struct properties changes; /* to ranked values, with VALUE_NONE for one that goes */
    ARRAY_OF(struct draft) drafts;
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

static void note_changes(struct recast *recast, const struct properties *some,
                         const struct properties *others, const struct properties *after)
{
    uint64_t key;
    for (size_t i = 0; i < some->count; i++) {
        const struct property property = some->items[i];
        const struct property other = {property.name, properties_get(others, property.name)};
        const bool noted_as_other = some == after && rankings_key(recast->armorial, other, &key);
        if (!noted_as_other && differs(recast->armorial, property, others, &key))
            *ARENA_PUSH(&recast->arena, recast->changes) =
                (struct property){property.name, properties_get(after, property.name)};
    }
}

/* What the record will have once the mould gives `change`. */
static struct property foresee(const struct recast *recast, const struct cached_object *object,
                               struct property change)
{
    const struct layer *layer = &object->layer;
    while (layer != &recast->template->layer) {
        const struct value own = properties_get_packed(layer->packed, change.name);
        if (own.kind || !layer->parent)
            return (struct property){change.name, own};
        layer = &layer->parent->layer;
    }
    return change;
}

static void draft_index(struct recast *recast, struct kind_index *index)
{
    const struct rank_entry *entries = all_by_name(&recast->arena, index);
    bool affected = false;
    for (size_t i = 0; i < index->by_name.count && !affected; i++)
        affected = descends(object_at(entries[i])->layer.parent, recast->template);
    for (size_t change = 0; affected && change < recast->changes.count; change++) {
        struct draft *draft = ARENA_PUSH(&recast->arena, recast->drafts);
        *draft = (struct draft){index, recast->changes.items[change].name};
        for (size_t i = 0; i < index->by_name.count; i++) {
            struct rank_entry entry = entries[i];
            if (rankings_key(recast->armorial,
                             foresee(recast, object_at(entry), recast->changes.items[change]),
                             &entry.key))
                buffer_add(&draft->entries, &entry, sizeof entry);
        }
        finish_draft(draft);
    }
}

void rankings_update_template(struct armorial *armorial, struct cached_template *template,
                              struct layer layer)
{
    struct recast recast = {armorial, template};
    const struct properties before = layer_resolve(&recast.arena, &template->layer);
    const struct properties after = layer_resolve(&recast.arena, &layer);
    note_changes(&recast, &before, &after, &after);
    note_changes(&recast, &after, &before, &after);
    if (recast.changes.count && has_instances(armorial, template))
        for (size_t kind = 0; kind < OBJECT_KINDS; kind++) {
            draft_index(&recast, &armorial->kind_indexes[kind][false]);
            draft_index(&recast, &armorial->kind_indexes[kind][true]);
        }

    pthread_rwlock_wrlock(&armorial->lock);
    template->layer = layer;
    for (size_t i = 0; i < recast.drafts.count; i++)
        install_draft(armorial, &recast.drafts.items[i]);
    pthread_rwlock_unlock(&armorial->lock);

    for (size_t i = 0; i < recast.drafts.count; i++)
        rank_index_free(&recast.drafts.items[i].rank_index);
    arena_free(&recast.arena);
}

void rankings_free(struct kind_index *index)
{
    TABLE_EACH (slot, &index->rankings)
        rank_index_free(&((struct property_ranking *)slot->pointer)->rank_index);
    table_free_with_values(&index->rankings);
}
