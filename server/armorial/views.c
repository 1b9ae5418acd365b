/* Copies of single objects and templates, with only what an audience may see. */
#include "server/armorial/state.h"

static void inherit_copy(struct arena *arena, struct properties *properties, struct span packed)
{
    packed.data = arena_copy(arena, packed.data, packed.length);
    properties_inherit(arena, properties, packed);
}

/* The household that has the id, else the one that has the name, hidden or not. */
static const struct cached_object *household_of(const struct armorial *armorial,
                                                const struct name *given)
{
    const struct cached_object *household = state_find_object(armorial, given->shown);
    if (household && household->kind == KIND_HOUSEHOLD)
        return household;
    const struct kind_index *kind_indexes = armorial->kind_indexes[KIND_HOUSEHOLD];
    household = state_find_name(&kind_indexes[false], given->key);
    return household ? household : state_find_name(&kind_indexes[true], given->key);
}

static bool names_hidden_household(const struct armorial *armorial, struct arena *arena,
                                   struct property property)
{
    struct name given;
    if (!armorial->kind_indexes[KIND_HOUSEHOLD][true].by_name.count ||
        strcmp(property.name, HOUSEHOLD_PROPERTY) != 0 ||
        !property_to_name(arena, property.value, &given))
        return false;
    const struct cached_object *household = household_of(armorial, &given);
    return household && household->hidden;
}

static struct properties visible_properties(const struct armorial *armorial, struct arena *arena,
                                            enum audience audience, const struct properties *all)
{
    struct properties shown = {arena_alloc(arena, all->count, sizeof *shown.items), 0};
    for (size_t i = 0; i < all->count; i++)
        if (state_is_visible(armorial, audience, all->items[i].name) &&
            (audience == AUDIENCE_GAME || !names_hidden_household(armorial, arena, all->items[i])))
            shown.items[shown.count++] = all->items[i];
    return shown;
}

/* Copies a layer's properties, with and without those that it inherits. Returns its template's
 * name. */
static const char *copy_layer(const struct armorial *armorial, struct arena *arena,
                              enum audience audience, const struct layer *layer,
                              struct properties *resolved, struct properties *overrides)
{
    struct properties all = {0};
    inherit_copy(arena, &all, layer->packed);
    *overrides = visible_properties(armorial, arena, audience, &all);
    for (const struct cached_template *template = layer->parent; template;
         template = template->layer.parent)
        inherit_copy(arena, &all, template->layer.packed);
    *resolved = layer->parent ? visible_properties(armorial, arena, audience, &all) : *overrides;
    return layer->parent ? arena_text(arena, layer->parent->shown) : NULL;
}

struct object views_copy_object(const struct armorial *armorial, struct arena *arena,
                                enum audience audience, const struct cached_object *cached)
{
    struct object object = {
        .kind = cached->kind,
        .id = arena_text(arena, cached->item.id),
        .name = {arena_text(arena, cached->shown), arena_text(arena, cached->item.name)},
        .hidden = cached->hidden};
    object.template = copy_layer(armorial, arena, audience, &cached->layer, &object.properties,
                                 &object.overrides);
    return object;
}

static const struct object *copy_if_visible(const struct armorial *armorial, struct arena *arena,
                                            enum audience audience,
                                            const struct cached_object *cached)
{
    if (!cached || (cached->hidden && audience == AUDIENCE_PUBLIC))
        return NULL;
    struct object *object = arena_alloc(arena, 1, sizeof *object);
    *object = views_copy_object(armorial, arena, audience, cached);
    return object;
}

const struct object *armorial_get(struct armorial *armorial, struct arena *arena,
                                  enum audience audience, const char *id)
{
    pthread_rwlock_rdlock(&armorial->lock);
    const struct object *object =
        copy_if_visible(armorial, arena, audience, state_find_object(armorial, id));
    pthread_rwlock_unlock(&armorial->lock);
    return object;
}

const struct object *armorial_find(struct armorial *armorial, struct arena *arena,
                                   enum object_kind kind, const struct name *name)
{
    pthread_rwlock_rdlock(&armorial->lock);
    const struct cached_object *cached =
        state_find_name(&armorial->kind_indexes[kind][false], name->key);
    if (!cached && kind == KIND_CHARACTER)
        cached = table_pointer(&armorial->objects, table_number(&armorial->former_names,
                                                                state_hash(armorial, name->key)));
    const struct object *object = copy_if_visible(armorial, arena, AUDIENCE_PUBLIC, cached);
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
    const struct cached_object *household = household_of(armorial, &name);
    if (household && household->hidden) {
        name.shown = NULL;
    } else if (household) {
        name.shown = arena_text(arena, household->shown);
        *id = arena_text(arena, household->item.id);
    }
    pthread_rwlock_unlock(&armorial->lock);
    return name.shown;
}

static struct object_template copy_template(const struct armorial *armorial, struct arena *arena,
                                            enum audience audience,
                                            const struct cached_template *cached)
{
    struct object_template template = {
        .name = {arena_text(arena, cached->shown), arena_text(arena, cached->item.name)}};
    template.parent = copy_layer(armorial, arena, audience, &cached->layer, &template.properties,
                                 &template.overrides);
    return template;
}

const struct object_template *armorial_get_template(struct armorial *armorial, struct arena *arena,
                                                    enum audience audience, const struct name *name)
{
    pthread_rwlock_rdlock(&armorial->lock);
    const struct cached_template *cached = state_find_template(armorial, name->key);
    struct object_template *template = cached ? arena_alloc(arena, 1, sizeof *template) : NULL;
    if (template)
        *template = copy_template(armorial, arena, audience, cached);
    pthread_rwlock_unlock(&armorial->lock);
    return template;
}

struct template_page armorial_list_templates(struct armorial *armorial, struct arena *arena,
                                             enum audience audience, size_t skip, size_t limit)
{
    struct rank_entry *entries = arena_alloc(arena, limit, sizeof *entries);
    pthread_rwlock_rdlock(&armorial->lock);
    struct template_page listing = {.total = armorial->templates.count};
    const size_t count = rank_index_read(&armorial->templates, skip, limit, entries);
    for (size_t i = 0; i < count; i++)
        *ARENA_PUSH(arena, listing.templates) =
            copy_template(armorial, arena, audience, template_at(entries[i]));
    pthread_rwlock_unlock(&armorial->lock);
    return listing;
}
