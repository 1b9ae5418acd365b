#include "area/worker/carrying.h"

static const char *give(struct scene *scene, struct thing *item, struct value owner)
{
    const char *id = property_to_id(scene->arena, owner);
    struct thing *carrier = id ? scene_find(scene, id) : NULL;
    if (!carrier)
        return "an owner must be an object that this command reaches";
    for (size_t left = scene->things.count; carrier && left; left--) {
        if (carrier == item)
            return "an item cannot carry itself";
        id = thing_owner(scene, carrier);
        carrier = id ? scene_find(scene, id) : NULL;
    }
    thing_give(scene, item, owner);
    return NULL;
}

const char *carrying_set(struct scene *scene, struct thing *thing, const char *property,
                         struct value value)
{
    const bool is_owner = thing_is(thing, "item") && strcmp(property, OWNER_PROPERTY) == 0;
    const bool is_axis = cell_axis_bit(property) && value.kind;
    if (is_owner && value.kind)
        return give(scene, thing, value);
    if (is_axis && (value.kind != VALUE_INTEGER || !cell_is_coordinate(value.integer)))
        return "x, y and z must be whole numbers on the map";
    if ((is_owner || is_axis) && thing_owner(scene, thing))
        thing_put_down(scene, thing);
    thing_set(scene, thing, property, value);
    return NULL;
}

void carrying_delete(struct scene *scene, struct thing *thing, struct code_place place)
{
    thing->is_read = thing->is_changed = thing->is_deleted = true;
    thing->changed_at = place;
    const struct things items = scene_carried_by(scene, thing);
    for (size_t i = 0; i < items.count; i++)
        carrying_delete(scene, items.items[i], place);
}
