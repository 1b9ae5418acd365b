/* Packed, a property is its name, its kind of value, and then a text or a number. An integer has
 * its sign in the lowest bit, and any other number is the eight bytes of its double. */
#include "formats/properties/properties.h"

#include "base/text/utf8.h"
#include "formats/pack/value.h"

#include <utf8proc.h>

enum {
    MAX_UTF8_BYTES = 4,
};

const char *property_name_parse(struct arena *arena, struct span text, const char **name)
{
    struct name parsed;
    const char *error = name_parse(arena, text, &parsed);
    if (error)
        return error;
    struct span rest = span_of(parsed.shown);
    char *lower = arena_alloc(arena, rest.length + 1, MAX_UTF8_BYTES);
    *name = lower;
    while (rest.length) {
        uint32_t character;
        const size_t step = utf8_next(rest, &character);
        lower += utf8proc_encode_char(utf8proc_tolower((utf8proc_int32_t)character),
                                      (utf8proc_uint8_t *)lower);
        rest = (struct span){rest.data + step, rest.length - step};
    }
    return NULL;
}

bool property_to_name(struct arena *arena, struct value value, struct name *name)
{
    char digits[VALUE_NUMBER_SIZE];
    return !name_parse(arena, span_of(value_format(value, digits)), name);
}

/* Returns whether the list has the property. Sets `place` to where it is, or would be inserted. */
static bool find(const struct properties *properties, const char *name, size_t *place)
{
    *place = 0;
    for (size_t end = properties->count; *place < end;) {
        const size_t middle = (*place + end) / 2;
        const int order = strcmp(properties->items[middle].name, name);
        if (order == 0) {
            *place = middle;
            return true;
        }
        if (order < 0)
            *place = middle + 1;
        else
            end = middle;
    }
    return false;
}

struct value properties_get(const struct properties *properties, const char *name)
{
    size_t place;
    return find(properties, name, &place) ? properties->items[place].value
                                          : (struct value){VALUE_NONE};
}

bool properties_cell(const struct properties *properties, struct cell *cell)
{
    for (size_t axis = 0; axis < COUNT_OF(cell_axis_names); axis++) {
        const struct value value = properties_get(properties, cell_axis_names[axis]);
        if (value.kind != VALUE_INTEGER || !cell_is_coordinate(value.integer))
            return false;
        *cell_axis(cell, axis) = (int32_t)value.integer;
    }
    return true;
}

const char *property_to_id(struct arena *arena, struct value value)
{
    char digits[VALUE_NUMBER_SIZE];
    if (value.kind == VALUE_INTEGER)
        return arena_text(arena, value_format(value, digits));
    return value.kind == VALUE_TEXT && value.text[0] ? value.text : NULL;
}

static void insert(struct arena *arena, struct properties *properties, size_t place,
                   struct property property)
{
    ARENA_PUSH(arena, *properties)->name = NULL;
    struct property *at = &properties->items[place];
    memmove(at + 1, at, (properties->count - 1 - place) * sizeof *at);
    *at = property;
}

void properties_set(struct arena *arena, struct properties *properties, struct property property)
{
    size_t place;
    if (!find(properties, property.name, &place)) {
        if (property.value.kind)
            insert(arena, properties, place, property);
    } else if (property.value.kind) {
        properties->items[place] = property;
    } else {
        struct property *at = &properties->items[place];
        memmove(at, at + 1, (--properties->count - place) * sizeof *at);
    }
}

struct span properties_pack(struct arena *arena, const struct properties *properties)
{
    struct buffer out = {0};
    for (size_t i = 0; i < properties->count; i++) {
        pack_text(&out, properties->items[i].name);
        pack_value(&out, properties->items[i].value);
    }
    const struct span packed = {arena_copy(arena, out.data, out.length), out.length};
    buffer_free(&out);
    return packed;
}

static struct unpacker unpacker_of(struct span packed)
{
    return (struct unpacker){(const uint8_t *)packed.data, packed.length, false};
}

static bool unpack_property(struct unpacker *from, struct property *property)
{
    if (!from->left)
        return false;
    property->name = unpack_text(from);
    property->value = unpack_value(from);
    return !from->damaged;
}

void properties_inherit(struct arena *arena, struct properties *properties, struct span packed)
{
    struct unpacker from = unpacker_of(packed);
    for (struct property property; unpack_property(&from, &property);) {
        size_t place;
        if (!find(properties, property.name, &place))
            insert(arena, properties, place, property);
    }
}

bool properties_are_intact(struct span packed)
{
    struct unpacker from = unpacker_of(packed);
    for (struct property property; unpack_property(&from, &property);)
        continue;
    return !from.damaged;
}

struct value properties_get_packed(struct span packed, const char *name)
{
    struct unpacker from = unpacker_of(packed);
    for (struct property property; unpack_property(&from, &property);)
        if (strcmp(property.name, name) == 0)
            return property.value;
    return (struct value){VALUE_NONE};
}
