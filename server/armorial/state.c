#include "server/armorial/state.h"

#include <endian.h>

/* The key is the name's first eight bytes, so that most comparisons end without the name. */
struct rank_entry state_name_entry(struct rank_item *item)
{
    uint64_t start = 0;
    memcpy(&start, item->name, strnlen(item->name, sizeof start));
    return (struct rank_entry){be64toh(start), item};
}

static struct rank_entry find_named(const struct rank_index *rank_index, const char *key)
{
    struct rank_entry found;
    const size_t place =
        rank_index_place(rank_index, state_name_entry(&(struct rank_item){key, ""}));
    return rank_index_read(rank_index, place, 1, &found) && strcmp(found.item->name, key) == 0
               ? found
               : (struct rank_entry){0};
}

struct cached_template *state_find_template(const struct armorial *armorial, const char *key)
{
    const struct rank_entry found =
        key ? find_named(&armorial->templates, key) : (struct rank_entry){0};
    return found.item ? template_at(found) : NULL;
}

struct cached_object *state_find_object(const struct armorial *armorial, const char *id)
{
    return table_pointer(&armorial->objects, state_hash(armorial, id));
}

struct cached_object *state_find_name(const struct kind_index *index, const char *key)
{
    const struct rank_entry found = find_named(&index->by_name, key);
    return found.item ? object_at(found) : NULL;
}

static const struct layer *next_layer(const struct layer *layer)
{
    return layer->parent ? &layer->parent->layer : NULL;
}

struct value layer_get(const struct layer *layer, const char *name)
{
    struct value value = {VALUE_NONE};
    for (; layer && !value.kind; layer = next_layer(layer))
        value = properties_get_packed(layer->packed, name);
    return value;
}

bool template_descends(const struct cached_template *template,
                       const struct cached_template *ancestor)
{
    while (template && template != ancestor)
        template = template->layer.parent;
    return template != NULL;
}

struct properties layer_resolve(struct arena *arena, const struct layer *layer)
{
    struct properties all = {0};
    for (; layer; layer = next_layer(layer))
        properties_inherit(arena, &all, layer->packed);
    return all;
}

bool state_is_visible(const struct armorial *armorial, enum audience audience, const char *property)
{
    return audience == AUDIENCE_GAME || !properties_get(&armorial->private, property).kind;
}
