/* Keeps an ordered index for each property that holds numbers. */
#include "server/armorial/state.h"

#include <stdlib.h>

#define SIGN_BIT (UINT64_C(1) << 63)

struct property_ranking *rankings_find(const struct armorial *armorial,
                                       const struct kind_index *index, const char *property)
{
    return table_pointer(&index->rankings, state_hash(armorial, property));
}

const struct rank_index *rankings_list(const struct armorial *armorial,
                                       const struct kind_index *index, const char *property)
{
    static const struct rank_index empty;
    const struct property_ranking *ranking = rankings_find(armorial, index, property);
    return ranking ? &ranking->rank_index : &empty;
}

bool rankings_is_sortable(const struct armorial *armorial, enum audience audience,
                          const char *property)
{
    return state_is_visible(armorial, audience, property) &&
           strcmp(property, HOUSEHOLD_PROPERTY) != 0;
}

static bool household_key(const struct armorial *armorial, struct value value,
                          struct rank_entry *entry)
{
    struct arena arena = {0};
    struct name name;
    const bool is_name = property_to_name(&arena, value, &name);
    /* The top bits stay clear, so that a larger key and subkey exist to end a range. */
    if (is_name) {
        entry->key = state_hash(armorial, name.key) >> 1;
        entry->subkey = (uint16_t)state_hash(armorial, name.shown) >> 1;
    }
    arena_free(&arena);
    return is_name;
}

/* Returns how far an integer lies above the double that is nearest to it. This is 0 up to 2^53, and
 * at most 512 either way. */
static int64_t rounding_error(int64_t integer)
{
    const double nearest = (double)integer;
    return nearest >= 0x1p63 ? integer - INT64_MAX - 1 : integer - (int64_t)nearest;
}

bool rankings_key(const struct armorial *armorial, struct property property,
                  struct rank_entry *entry)
{
    if (strcmp(property.name, HOUSEHOLD_PROPERTY) == 0)
        return household_key(armorial, property.value, entry);
    const struct value value = property.value.kind == VALUE_TEXT
                                   ? value_of_word(span_of(property.value.text))
                                   : property.value;
    double number;
    if (!value_to_number(value, &number))
        return false;
    /* A negative double's bits grow as it falls. Inverting a positive one's makes them do the same.
     */
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    entry->key = bits & SIGN_BIT ? bits : ~bits & ~SIGN_BIT;
    entry->subkey =
        (uint16_t)(INT16_MAX - (value.kind == VALUE_INTEGER ? rounding_error(value.integer) : 0));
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

/* Returns whether the property can be ranked and has another value in `others`. If so, it sets the
 * entry's keys. */
static bool has_new_key(const struct armorial *armorial, struct property property,
                        const struct properties *others, struct rank_entry *entry)
{
    return !value_equal(property.value, properties_get(others, property.name)) &&
           rankings_key(armorial, property, entry);
}

void rankings_move(struct armorial *armorial, struct cached_object *object,
                   const struct properties *before, const struct properties *after)
{
    struct kind_index *index = &armorial->kind_indexes[object->kind][object->hidden];
    struct rank_entry entry = {0, &object->item};
    for (size_t i = 0; i < before->count; i++)
        if (has_new_key(armorial, before->items[i], after, &entry)) {
            struct property_ranking *ranking =
                rankings_find(armorial, index, before->items[i].name);
            rank_index_remove(&ranking->rank_index, entry);
            drop_if_empty(armorial, index, ranking);
        }
    for (size_t i = 0; i < after->count; i++)
        if (has_new_key(armorial, after->items[i], before, &entry))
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
        if (!rankings_key(armorial, all.items[i], &entry))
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

static bool has_instances(const struct armorial *armorial, const struct cached_template *ancestor)
{
    struct rank_entry entry;
    for (size_t i = 0; rank_index_read(&armorial->templates, i, 1, &entry); i++)
        if (template_at(entry)->instances && template_descends(template_at(entry), ancestor))
            return true;
    return false;
}

static void collect_changes(struct template_update *update, const struct properties *some,
                            const struct properties *others, const struct properties *after)
{
    struct rank_entry unused;
    for (size_t i = 0; i < some->count; i++) {
        const struct property property = some->items[i];
        const struct property other = {property.name, properties_get(others, property.name)};
        const bool noted_as_other = some == after && rankings_key(update->armorial, other, &unused);
        if (!noted_as_other && has_new_key(update->armorial, property, others, &unused))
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
        affected = template_descends(object_at(entries[i])->layer.parent, update->template);
    for (size_t change = 0; affected && change < update->changes.count; change++) {
        struct staged_ranking *staged = ARENA_PUSH(&update->arena, update->staged_rankings);
        *staged = (struct staged_ranking){index, update->changes.items[change].name};
        for (size_t i = 0; i < index->by_name.count; i++) {
            struct rank_entry entry = entries[i];
            if (rankings_key(
                    update->armorial,
                    value_after_change(update, object_at(entry), update->changes.items[change]),
                    &entry))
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
