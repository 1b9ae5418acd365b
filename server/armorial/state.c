#include "server/armorial/state.h"

#include <endian.h>

/* The key is the name's first eight bytes, so that most comparisons end without the name. */
struct rung state_name_rung(struct climber *climber)
{
    uint64_t start = 0;
    memcpy(&start, climber->name, strnlen(climber->name, sizeof start));
    return (struct rung){be64toh(start), climber};
}

static struct rung find_named(const struct ladder *ladder, const char *key)
{
    struct rung found;
    const size_t place = ladder_place(ladder, state_name_rung(&(struct climber){key, ""}));
    return ladder_read(ladder, place, 1, &found) && strcmp(found.climber->name, key) == 0
               ? found
               : (struct rung){0};
}

struct mould *state_mould(const struct armorial *armorial, const char *key)
{
    const struct rung found = key ? find_named(&armorial->moulds, key) : (struct rung){0};
    return found.climber ? mould_at(found) : NULL;
}

struct record *state_record(const struct armorial *armorial, const char *id)
{
    return table_pointer(&armorial->records, state_hash(armorial, id));
}

struct record *state_named(const struct shelf *shelf, const char *key)
{
    const struct rung found = find_named(&shelf->by_name, key);
    return found.climber ? record_at(found) : NULL;
}

static const struct layer *next_layer(const struct layer *layer)
{
    return layer->beneath ? &layer->beneath->layer : NULL;
}

struct value layer_get(const struct layer *layer, const char *name)
{
    struct value value = {VALUE_NONE};
    for (; layer && !value.kind; layer = next_layer(layer))
        value = properties_get_packed(layer->packed, name);
    return value;
}

struct properties layer_resolve(struct arena *arena, const struct layer *layer)
{
    struct properties all = {0};
    for (; layer; layer = next_layer(layer))
        properties_inherit(arena, &all, layer->packed);
    return all;
}

bool state_shows(const struct armorial *armorial, enum audience audience, const char *property)
{
    return audience == AUDIENCE_GAME || !properties_get(&armorial->private, property).kind;
}
