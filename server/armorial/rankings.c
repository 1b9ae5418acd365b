#include "server/armorial/state.h"

#include <stdlib.h>

#define SIGN_BIT (UINT64_C(1) << 63)

struct ranking *rankings_find(const struct armorial *armorial, const struct shelf *shelf,
                              const char *property)
{
    return table_pointer(&shelf->rankings, state_hash(armorial, property));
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

static struct ranking *hold(const struct armorial *armorial, struct shelf *shelf,
                            const char *property)
{
    struct ranking *ranking = rankings_find(armorial, shelf, property);
    if (!ranking) {
        const size_t size = strlen(property) + 1;
        ranking = memory_alloc(1, sizeof *ranking + size);
        memcpy(ranking->property, property, size);
        table_set_pointer(&shelf->rankings, state_hash(armorial, property), ranking);
    }
    return ranking;
}

static void drop_if_empty(const struct armorial *armorial, struct shelf *shelf,
                          struct ranking *ranking)
{
    if (ranking->ladder.count)
        return;
    table_set_pointer(&shelf->rankings, state_hash(armorial, ranking->property), NULL);
    free(ranking);
}

/* Whether the property has a place that it does not have among `others`. */
static bool differs(const struct armorial *armorial, struct property property,
                    const struct properties *others, uint64_t *key)
{
    return !value_equal(property.value, properties_get(others, property.name)) &&
           rankings_key(armorial, property, key);
}

void rankings_move(struct armorial *armorial, struct record *record,
                   const struct properties *before, const struct properties *after)
{
    struct shelf *shelf = &armorial->shelves[record->kind][record->hidden];
    struct rung rung = {0, &record->climber};
    for (size_t i = 0; i < before->count; i++)
        if (differs(armorial, before->items[i], after, &rung.key)) {
            struct ranking *ranking = rankings_find(armorial, shelf, before->items[i].name);
            ladder_remove(&ranking->ladder, rung);
            drop_if_empty(armorial, shelf, ranking);
        }
    for (size_t i = 0; i < after->count; i++)
        if (differs(armorial, after->items[i], before, &rung.key))
            ladder_insert(&hold(armorial, shelf, after->items[i].name)->ladder, rung);
}

/* A ranking in the making. */
struct draft {
    struct shelf *shelf;
    const char *property;
    struct buffer rungs;
    struct ladder ladder;
};

static void finish_draft(struct draft *draft)
{
    ladder_fill(&draft->ladder, (struct rung *)(void *)draft->rungs.data,
                draft->rungs.length / sizeof(struct rung));
    buffer_free(&draft->rungs);
}

/* Leaves the draft with the ladder that it replaces. */
static void install_draft(struct armorial *armorial, struct draft *draft)
{
    struct ranking *ranking = hold(armorial, draft->shelf, draft->property);
    const struct ladder earlier = ranking->ladder;
    ranking->ladder = draft->ladder;
    draft->ladder = earlier;
    drop_if_empty(armorial, draft->shelf, ranking);
}

static struct rung *all_by_name(struct arena *arena, const struct shelf *shelf)
{
    struct rung *rungs = arena_alloc(arena, shelf->by_name.count, sizeof *rungs);
    ladder_read(&shelf->by_name, 0, shelf->by_name.count, rungs);
    return rungs;
}

static void draft_record(const struct armorial *armorial, struct shelf *shelf, struct arena *arena,
                         struct table *drafts, struct rung rung)
{
    struct arena scratch = {0};
    const struct properties all = layer_resolve(&scratch, &record_at(rung)->layer);
    for (size_t i = 0; i < all.count; i++) {
        if (!rankings_key(armorial, all.items[i], &rung.key))
            continue;
        const uint64_t hash = state_hash(armorial, all.items[i].name);
        struct draft *draft = table_pointer(drafts, hash);
        if (!draft) {
            draft = arena_alloc(arena, 1, sizeof *draft);
            *draft = (struct draft){shelf, all.items[i].name};
            table_set_pointer(drafts, hash, draft);
        }
        buffer_add(&draft->rungs, &rung, sizeof rung);
    }
    arena_free(&scratch);
}

void rankings_build(struct armorial *armorial, struct shelf *shelf)
{
    struct arena arena = {0};
    struct table drafts = {0};
    const struct rung *rungs = all_by_name(&arena, shelf);
    for (size_t i = 0; i < shelf->by_name.count; i++)
        draft_record(armorial, shelf, &arena, &drafts, rungs[i]);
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
    const struct mould *mould;
    struct arena arena;
    struct properties changes; /* to ranked values, with VALUE_NONE for one that goes */
    ARRAY_OF(struct draft) drafts;
};

static bool descends(const struct mould *mould, const struct mould *ancestor)
{
    while (mould && mould != ancestor)
        mould = mould->layer.beneath;
    return mould != NULL;
}

static bool has_instances(const struct armorial *armorial, const struct mould *ancestor)
{
    struct rung rung;
    for (size_t i = 0; ladder_read(&armorial->moulds, i, 1, &rung); i++)
        if (mould_at(rung)->instances && descends(mould_at(rung), ancestor))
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
static struct property foresee(const struct recast *recast, const struct record *record,
                               struct property change)
{
    const struct layer *layer = &record->layer;
    while (layer != &recast->mould->layer) {
        const struct value own = properties_get_packed(layer->packed, change.name);
        if (own.kind || !layer->beneath)
            return (struct property){change.name, own};
        layer = &layer->beneath->layer;
    }
    return change;
}

static void draft_shelf(struct recast *recast, struct shelf *shelf)
{
    const struct rung *rungs = all_by_name(&recast->arena, shelf);
    bool affected = false;
    for (size_t i = 0; i < shelf->by_name.count && !affected; i++)
        affected = descends(record_at(rungs[i])->layer.beneath, recast->mould);
    for (size_t change = 0; affected && change < recast->changes.count; change++) {
        struct draft *draft = ARENA_PUSH(&recast->arena, recast->drafts);
        *draft = (struct draft){shelf, recast->changes.items[change].name};
        for (size_t i = 0; i < shelf->by_name.count; i++) {
            struct rung rung = rungs[i];
            if (rankings_key(recast->armorial,
                             foresee(recast, record_at(rung), recast->changes.items[change]),
                             &rung.key))
                buffer_add(&draft->rungs, &rung, sizeof rung);
        }
        finish_draft(draft);
    }
}

void rankings_recast(struct armorial *armorial, struct mould *mould, struct layer layer)
{
    struct recast recast = {armorial, mould};
    const struct properties before = layer_resolve(&recast.arena, &mould->layer);
    const struct properties after = layer_resolve(&recast.arena, &layer);
    note_changes(&recast, &before, &after, &after);
    note_changes(&recast, &after, &before, &after);
    if (recast.changes.count && has_instances(armorial, mould))
        for (size_t kind = 0; kind < OBJECT_KINDS; kind++) {
            draft_shelf(&recast, &armorial->shelves[kind][false]);
            draft_shelf(&recast, &armorial->shelves[kind][true]);
        }

    pthread_rwlock_wrlock(&armorial->lock);
    mould->layer = layer;
    for (size_t i = 0; i < recast.drafts.count; i++)
        install_draft(armorial, &recast.drafts.items[i]);
    pthread_rwlock_unlock(&armorial->lock);

    for (size_t i = 0; i < recast.drafts.count; i++)
        ladder_free(&recast.drafts.items[i].ladder);
    arena_free(&recast.arena);
}

void rankings_free(struct shelf *shelf)
{
    TABLE_EACH (slot, &shelf->rankings)
        ladder_free(&((struct ranking *)slot->pointer)->ladder);
    table_free_with_values(&shelf->rankings);
}
