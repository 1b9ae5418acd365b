/* Copies of single objects and templates, with only what an audience may see. */
#include "server/armorial/state.h"

static void inherit_copy(struct arena *arena, struct properties *properties, struct span packed)
{
    packed.data = arena_copy(arena, packed.data, packed.length);
    properties_inherit(arena, properties, packed);
}

static struct properties visible_properties(const struct armorial *armorial, struct arena *arena,
                                            enum audience audience, const struct properties *all)
{
    struct properties shown = {arena_alloc(arena, all->count, sizeof *shown.items), 0};
    for (size_t i = 0; i < all->count; i++) {
        const struct property property = all->items[i];
        const bool is_withheld = audience == AUDIENCE_PUBLIC &&
                                 strcmp(property.name, HOUSEHOLD_PROPERTY) == 0 &&
                                 households_is_withheld(armorial, arena, property.value);
        if (state_is_visible(armorial, audience, property.name) && !is_withheld)
            shown.items[shown.count++] = property;
    }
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

static const int64_t *copy_revision(const struct armorial *armorial, struct arena *arena,
                                    enum audience audience, const int64_t *revision)
{
    return audience == AUDIENCE_GAME || !armorial->private.count ? ARENA_CLONE(arena, revision)
                                                                 : NULL;
}

static const char *add_up_behaviours(struct arena *arena, const struct layer *layer)
{
    const char *all = NULL;
    for (; layer; layer = layer->parent ? &layer->parent->layer : NULL) {
        const struct value own = properties_get_packed(layer->packed, BEHAVIOURS_PROPERTY);
        if (own.kind == VALUE_TEXT)
            all = all ? arena_format(arena, "%s,%s", own.text, all) : arena_text(arena, own.text);
    }
    return all;
}

struct object views_copy_object(const struct armorial *armorial, struct arena *arena,
                                enum audience audience, const struct cached_object *cached)
{
    struct object object = {
        .kind = cached->kind,
        .id = arena_text(arena, cached->item.id),
        .name = {arena_text(arena, cached->shown), arena_text(arena, cached->item.name)},
        .hidden = cached->is_kept_hidden};
    object.template = copy_layer(armorial, arena, audience, &cached->layer, &object.properties,
                                 &object.overrides);
    object.revision = copy_revision(armorial, arena, audience, &cached->revision);
    const struct bucket *bucket = cached->placement.bucket;
    if (bucket && !bucket->level)
        object.owner = property_to_id(arena, properties_get(&object.properties, OWNER_PROPERTY));
    else if (bucket && (audience == AUDIENCE_GAME || !armorial->has_private_positions))
        object.cell = ARENA_CLONE(arena, &cached->placement.cell);
    if (audience == AUDIENCE_GAME && properties_get(&object.properties, BEHAVIOURS_PROPERTY).kind)
        object.behaviours = add_up_behaviours(arena, &cached->layer);
    return object;
}

struct properties map_public_properties(struct armorial *armorial, struct arena *arena,
                                        const struct object *object)
{
    pthread_rwlock_rdlock(&armorial->lock);
    const struct properties shown =
        visible_properties(armorial, arena, AUDIENCE_PUBLIC, &object->properties);
    pthread_rwlock_unlock(&armorial->lock);
    return shown;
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

size_t armorial_count(struct armorial *armorial, enum object_kind kind)
{
    pthread_rwlock_rdlock(&armorial->lock);
    const size_t count = armorial->kind_indexes[kind][false].by_name.count;
    pthread_rwlock_unlock(&armorial->lock);
    return count;
}

static struct object_template copy_template(const struct armorial *armorial, struct arena *arena,
                                            enum audience audience,
                                            const struct cached_template *cached)
{
    struct object_template template = {
        .name = {arena_text(arena, cached->shown), arena_text(arena, cached->item.name)}};
    template.parent = copy_layer(armorial, arena, audience, &cached->layer, &template.properties,
                                 &template.overrides);
    template.revision = copy_revision(armorial, arena, audience, &cached->revision);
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
