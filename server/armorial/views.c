/* Single objects and templates, as an audience may see them. */
#include "server/armorial/state.h"

static void inherit_copy(struct arena *arena, struct properties *properties, struct span packed)
{
    packed.data = arena_copy(arena, packed.data, packed.length);
    properties_inherit(arena, properties, packed);
}

/* The household that has the id, else the one that has the name, hidden or not. */
static const struct record *household_of(const struct armorial *armorial, const struct name *given)
{
    const struct record *household = state_record(armorial, given->shown);
    if (household && household->kind == KIND_HOUSEHOLD)
        return household;
    const struct shelf *shelves = armorial->shelves[KIND_HOUSEHOLD];
    household = state_named(&shelves[false], given->key);
    return household ? household : state_named(&shelves[true], given->key);
}

static bool names_hidden_household(const struct armorial *armorial, struct arena *arena,
                                   struct property property)
{
    struct name given;
    if (!armorial->shelves[KIND_HOUSEHOLD][true].by_name.count ||
        strcmp(property.name, HOUSEHOLD_PROPERTY) != 0 ||
        !property_to_name(arena, property.value, &given))
        return false;
    const struct record *household = household_of(armorial, &given);
    return household && household->hidden;
}

static struct properties shown_to(const struct armorial *armorial, struct arena *arena,
                                  enum audience audience, const struct properties *all)
{
    struct properties shown = {arena_alloc(arena, all->count, sizeof *shown.items), 0};
    for (size_t i = 0; i < all->count; i++)
        if (state_shows(armorial, audience, all->items[i].name) &&
            (audience == AUDIENCE_GAME || !names_hidden_household(armorial, arena, all->items[i])))
            shown.items[shown.count++] = all->items[i];
    return shown;
}

/* Gives the name of the layer's template. */
static const char *view_layer(const struct armorial *armorial, struct arena *arena,
                              enum audience audience, const struct layer *layer,
                              struct properties *resolved, struct properties *overrides)
{
    struct properties all = {0};
    inherit_copy(arena, &all, layer->packed);
    *overrides = shown_to(armorial, arena, audience, &all);
    for (const struct mould *mould = layer->beneath; mould; mould = mould->layer.beneath)
        inherit_copy(arena, &all, mould->layer.packed);
    *resolved = layer->beneath ? shown_to(armorial, arena, audience, &all) : *overrides;
    return layer->beneath ? arena_text(arena, layer->beneath->shown) : NULL;
}

struct object view_of_record(const struct armorial *armorial, struct arena *arena,
                             enum audience audience, const struct record *record)
{
    struct object object = {
        .kind = record->kind,
        .id = arena_text(arena, record->climber.id),
        .name = {arena_text(arena, record->shown), arena_text(arena, record->climber.name)},
        .hidden = record->hidden};
    object.template = view_layer(armorial, arena, audience, &record->layer, &object.properties,
                                 &object.overrides);
    return object;
}

static const struct object *view_if_shown(const struct armorial *armorial, struct arena *arena,
                                          enum audience audience, const struct record *record)
{
    if (!record || (record->hidden && audience == AUDIENCE_PUBLIC))
        return NULL;
    struct object *object = arena_alloc(arena, 1, sizeof *object);
    *object = view_of_record(armorial, arena, audience, record);
    return object;
}

const struct object *armorial_get(struct armorial *armorial, struct arena *arena,
                                  enum audience audience, const char *id)
{
    pthread_rwlock_rdlock(&armorial->lock);
    const struct object *object =
        view_if_shown(armorial, arena, audience, state_record(armorial, id));
    pthread_rwlock_unlock(&armorial->lock);
    return object;
}

const struct object *armorial_find(struct armorial *armorial, struct arena *arena,
                                   enum object_kind kind, const struct name *name)
{
    pthread_rwlock_rdlock(&armorial->lock);
    const struct record *record = state_named(&armorial->shelves[kind][false], name->key);
    if (!record && kind == KIND_CHARACTER)
        record = table_pointer(&armorial->records, table_number(&armorial->former_names,
                                                                state_hash(armorial, name->key)));
    const struct object *object = view_if_shown(armorial, arena, AUDIENCE_PUBLIC, record);
    pthread_rwlock_unlock(&armorial->lock);
    return object;
}

const char *armorial_household(struct armorial *armorial, struct arena *arena,
                               const struct object *character, const char **id)
{
    struct name name;
    *id = NULL;
    if (!property_to_name(arena, properties_get(&character->properties, HOUSEHOLD_PROPERTY), &name))
        return NULL;

    pthread_rwlock_rdlock(&armorial->lock);
    const struct record *household = household_of(armorial, &name);
    if (household && household->hidden) {
        name.shown = NULL;
    } else if (household) {
        name.shown = arena_text(arena, household->shown);
        *id = arena_text(arena, household->climber.id);
    }
    pthread_rwlock_unlock(&armorial->lock);
    return name.shown;
}

static struct object_template view_of_mould(const struct armorial *armorial, struct arena *arena,
                                            enum audience audience, const struct mould *mould)
{
    struct object_template template = {
        .name = {arena_text(arena, mould->shown), arena_text(arena, mould->climber.name)}};
    template.parent = view_layer(armorial, arena, audience, &mould->layer, &template.properties,
                                 &template.overrides);
    return template;
}

const struct object_template *armorial_get_template(struct armorial *armorial, struct arena *arena,
                                                    enum audience audience, const struct name *name)
{
    pthread_rwlock_rdlock(&armorial->lock);
    const struct mould *mould = state_mould(armorial, name->key);
    struct object_template *template = mould ? arena_alloc(arena, 1, sizeof *template) : NULL;
    if (template)
        *template = view_of_mould(armorial, arena, audience, mould);
    pthread_rwlock_unlock(&armorial->lock);
    return template;
}

struct template_listing armorial_list_templates(struct armorial *armorial, struct arena *arena,
                                                enum audience audience, size_t skip, size_t limit)
{
    struct rung *rungs = arena_alloc(arena, limit, sizeof *rungs);
    pthread_rwlock_rdlock(&armorial->lock);
    struct template_listing listing = {.total = armorial->moulds.count};
    const size_t count = ladder_read(&armorial->moulds, skip, limit, rungs);
    for (size_t i = 0; i < count; i++)
        *ARENA_PUSH(arena, listing.templates) =
            view_of_mould(armorial, arena, audience, mould_at(rungs[i]));
    pthread_rwlock_unlock(&armorial->lock);
    return listing;
}
