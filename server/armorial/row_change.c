/* Packed, a row change is its kind and then the members of its row. No id, name or key is empty, so
 * an empty text stands for NULL. */
#include "server/armorial/row_change.h"

#include <assert.h>

static bool is_for_template(enum row_change_kind kind)
{
    return kind == ROW_PUT_TEMPLATE || kind == ROW_DELETE_TEMPLATE;
}

static void pack_optional(struct buffer *out, const char *text)
{
    pack_text(out, text ? text : "");
}

static const char *unpack_optional(struct unpacker *from)
{
    const char *text = unpack_text(from);
    return text[0] ? text : NULL;
}

static void pack_common(struct buffer *out, const struct name *name, const char *parent,
                        struct span properties)
{
    pack_optional(out, name->shown);
    pack_optional(out, name->key);
    pack_optional(out, parent);
    pack_number(out, properties.length);
    buffer_add(out, properties.data, properties.length);
}

static void unpack_common(struct unpacker *from, struct name *name, const char **parent,
                          struct span *properties)
{
    name->shown = unpack_optional(from);
    name->key = unpack_optional(from);
    *parent = unpack_optional(from);
    properties->length = unpack_number(from);
    properties->data = unpack_in_place(from, properties->length);
    assert(!from->damaged);
}

void row_change_pack(struct buffer *out, const struct row_change *change)
{
    pack_number(out, change->kind);
    if (is_for_template(change->kind)) {
        const struct template_row *row = &change->template;
        pack_common(out, &row->name, row->parent, row->properties);
        pack_number(out, (uint64_t)row->revision);
        return;
    }
    const struct object_row *row = &change->object;
    pack_number(out, row->kind);
    pack_optional(out, row->id);
    pack_number(out, row->hidden);
    pack_common(out, &row->name, row->template, row->properties);
    pack_number(out, (uint64_t)row->revision);
    pack_number(out, change->given_axes);
    struct cell cell = change->cell;
    for (size_t axis = 0; axis < COUNT_OF(cell_axis_names); axis++)
        if (change->given_axes >> axis & 1)
            pack_number(out, (uint32_t)*cell_axis(&cell, axis));
}

struct row_change row_change_unpack(struct unpacker *from)
{
    struct row_change change = {.kind = (enum row_change_kind)unpack_number(from)};
    if (is_for_template(change.kind)) {
        struct template_row *row = &change.template;
        unpack_common(from, &row->name, &row->parent, &row->properties);
        row->revision = (int64_t)unpack_number(from);
        return change;
    }
    struct object_row *row = &change.object;
    row->kind = (enum object_kind)unpack_number(from);
    row->id = unpack_optional(from);
    row->hidden = unpack_number(from);
    unpack_common(from, &row->name, &row->template, &row->properties);
    row->revision = (int64_t)unpack_number(from);
    change.given_axes = (unsigned)unpack_number(from);
    for (size_t axis = 0; axis < COUNT_OF(cell_axis_names); axis++)
        if (change.given_axes >> axis & 1)
            *cell_axis(&change.cell, axis) = (int32_t)unpack_number(from);
    return change;
}
