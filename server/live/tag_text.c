/* The tags that players get. */
#include "base/text/utf8.h"
#include "server/live/state.h"

#define DESCRIPTION "description"

/* Tags have no escapes. A quote that they cannot carry is replaced, and so is a control character,
 * which would act on a player's terminal. */
static void add_string(struct buffer *out, const char *text, bool keeps_lines)
{
    struct arena arena = {0};
    buffer_add_char(out, '"');
    for (struct span rest = span_of(tag_carriable(&arena, text)); rest.length;) {
        uint32_t character = (uint8_t)*rest.data;
        const size_t step = character < 0x80 ? 1 : utf8_next(rest, &character);
        if (!step)
            buffer_add_text(out, UTF8_REPLACEMENT);
        else if (utf8_is_control(character) && !(keeps_lines && character == '\n'))
            buffer_add_char(out, ' ');
        else
            buffer_add(out, rest.data, step);
        rest = (struct span){rest.data + MAX(step, 1), rest.length - MAX(step, 1)};
    }
    buffer_add_char(out, '"');
    arena_free(&arena);
}

static void add_value(struct buffer *out, struct value value)
{
    char digits[VALUE_NUMBER_SIZE];
    if (value.kind == VALUE_TEXT)
        add_string(out, value.text, true);
    else
        buffer_add_text(out, value.kind != VALUE_BOOLEAN ? value_format(value, digits)
                             : value.truth               ? "True"
                                                         : "False");
}

void tag_text_id(struct buffer *out, const char *id)
{
    add_value(out, tag_id_value(id));
}

void tag_text_message(struct buffer *out, const char *from, const char *text)
{
    buffer_add_text(out, from ? "{MSG|CHAT|" : "{MSG|SYSTEM|");
    if (from) {
        add_string(out, from, false);
        buffer_add_char(out, '|');
    }
    add_string(out, text, false);
    buffer_add_text(out, "}\n");
}

static void start_tag(struct buffer *out, const char *type, const struct entity *entity)
{
    buffer_add_text(out, "{OBJ|");
    buffer_add_text(out, type);
    buffer_add_char(out, '|');
    buffer_add_text(out, entity->tag_id);
}

void tag_text_gone(struct buffer *out, const struct entity *entity)
{
    start_tag(out, "GONE", entity);
    buffer_add_text(out, "}\n");
}

void tag_text_position(struct buffer *out, const struct entity *entity, const struct cell *before)
{
    static const char *const names[] = {"|\"X\"|", "|\"Y\"|", "|\"Z\"|"};
    struct cell now = entity->cell;
    struct cell earlier = before ? *before : now;
    for (size_t axis = 0; axis < COUNT_OF(names); axis++) {
        if (before && *cell_axis(&earlier, axis) == *cell_axis(&now, axis))
            continue;
        start_tag(out, "PROP", entity);
        buffer_add_text(out, names[axis]);
        buffer_add_integer(out, *cell_axis(&now, axis));
        buffer_add_text(out, "}\n");
    }
}

void tag_text_whole(struct buffer *out, const struct entity *entity,
                    const struct appearance *appearance)
{
    const struct buffer *tags = &appearance->tags;
    buffer_add(out, tags->data, appearance->head_length);
    if (!entity->carrier)
        tag_text_position(out, entity, NULL);
    buffer_add(out, tags->data + appearance->head_length, tags->length - appearance->head_length);
}

static void add_property(struct buffer *out, const struct entity *entity, struct property property)
{
    start_tag(out, property.value.kind ? "PROP" : "UNSET", entity);
    buffer_add_char(out, '|');
    add_string(out, property.name, false);
    if (property.value.kind) {
        buffer_add_char(out, '|');
        add_value(out, property.value);
    }
    buffer_add_text(out, "}\n");
}

static void write_tags(struct appearance *appearance, const struct entity *entity, const char *name,
                       const struct properties *properties)
{
    struct buffer *tags = &appearance->tags;
    const struct value description = properties_get(properties, DESCRIPTION);
    const bool is_described = description.kind == VALUE_TEXT;
    tags->length = 0;
    start_tag(tags, armorial_words(entity->kind)->tag_type, entity);
    buffer_add_char(tags, '|');
    add_string(tags, name, false);
    buffer_add_char(tags, '|');
    add_string(tags, is_described ? description.text : "", true);
    buffer_add_text(tags, "}\n");
    appearance->head_length = tags->length;
    for (size_t i = 0; i < properties->count; i++)
        if (!is_described || strcmp(properties->items[i].name, DESCRIPTION) != 0)
            add_property(tags, entity, properties->items[i]);
}

static void add_differences(struct buffer *out, const struct entity *entity,
                            const struct properties *before, const struct properties *after)
{
    for (size_t i = 0; i < after->count; i++)
        if (!value_equal(after->items[i].value, properties_get(before, after->items[i].name)))
            add_property(out, entity, after->items[i]);
    for (size_t i = 0; i < before->count; i++)
        if (!properties_get(after, before->items[i].name).kind)
            add_property(out, entity, (struct property){before->items[i].name});
}

void tag_text_update(struct buffer *out, struct arena *arena, const struct entity *entity,
                     struct appearance *appearance, const char *name,
                     const struct properties *properties)
{
    struct properties shown = {arena_alloc(arena, properties->count, sizeof *shown.items), 0};
    for (size_t i = 0; i < properties->count; i++)
        if (!cell_axis_bit(properties->items[i].name))
            shown.items[shown.count++] = properties->items[i];
    const struct span packed = properties_pack(arena, &shown);

    struct buffer *kept = &appearance->packed;
    const size_t name_size = kept->length ? strlen(kept->data) + 1 : 0;
    const bool has_name = name_size && strcmp(kept->data, name) == 0;
    if (has_name && kept->length - name_size == packed.length &&
        memcmp(kept->data + name_size, packed.data, packed.length) == 0)
        return;
    write_tags(appearance, entity, name, &shown);
    if (name_size) {
        struct properties before = {0};
        properties_inherit(arena, &before,
                           (struct span){kept->data + name_size, kept->length - name_size});
        buffer_add(out, appearance->tags.data, has_name ? 0 : appearance->head_length);
        add_differences(out, entity, &before, &shown);
    }
    kept->length = 0;
    pack_text(kept, name);
    buffer_add(kept, packed.data, packed.length);
}

void appearance_free(struct appearance *appearance)
{
    buffer_free(&appearance->packed);
    buffer_free(&appearance->tags);
}
