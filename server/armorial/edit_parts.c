/* Building, checking and describing single edits, before they are stored. */
#include "server/armorial/edit.h"

const char *armorial_parse_id(struct arena *arena, struct span text, const char **id)
{
    struct name name = {0};
    const char *error = name_parse(arena, text, &name);
    *id = name.shown;
    return error;
}

struct problem armorial_not_found(enum object_kind kind, const char *id, const struct name *name)
{
    if (!id)
        return problem_of(PROBLEM_NOT_FOUND, "there is no template \"%s\"", name->shown);
    return problem_of(PROBLEM_NOT_FOUND, "there is no %s with the id \"%s\"",
                      kind < OBJECT_KINDS ? armorial_words(kind)->singular : "object", id);
}

struct problem armorial_check_property(struct arena *arena, struct property *property)
{
    const char *sent = property->name;
    const char *error = property_name_parse(arena, span_of(sent), &property->name);
    /* A blank name that is already stored can still be removed. */
    if (!error && property->value.kind)
        error = name_parse_new(arena, span_of(sent), &(struct name){0});
    if (error)
        return problem_in("properties", PROBLEM_INVALID_FIELD, "the property name \"%.60s\" %s",
                          sent, error);
    if (property->value.kind == VALUE_TEXT && strlen(property->value.text) > MAX_PROPERTY_BYTES)
        return problem_in(arena_format(arena, "properties.%s", sent), PROBLEM_INVALID_FIELD,
                          "the property \"%s\" is longer than %d bytes", sent, MAX_PROPERTY_BYTES);
    return NO_PROBLEM;
}

const char *armorial_describe_edit(struct arena *arena, const struct edit *edit)
{
    if (!edit->id)
        return arena_format(arena, "the template \"%s\"", edit->name.shown);
    return arena_format(arena, "the %s \"%s\"",
                        edit->kind < OBJECT_KINDS ? armorial_words(edit->kind)->singular : "object",
                        edit->id);
}

struct edit *edits_add_patch(struct arena *arena, struct edits *edits, const char *id)
{
    struct edit *edit = ARENA_PUSH(arena, *edits);
    *edit = (struct edit){EDIT_PATCH, .id = id, .kind = OBJECT_KINDS};
    return edit;
}

void edit_set(struct arena *arena, struct edit *edit, const char *property, struct value value)
{
    *ARENA_PUSH(arena, edit->changes) = (struct property){property, value};
}

void edit_set_cell(struct arena *arena, struct edit *edit, struct cell cell)
{
    for (size_t axis = 0; axis < COUNT_OF(cell_axis_names); axis++)
        edit_set(arena, edit, cell_axis_names[axis],
                 (struct value){VALUE_INTEGER, .integer = *cell_axis(&cell, axis)});
}
