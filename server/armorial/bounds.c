#include "server/armorial/bounds.h"

#include "server/armorial/state.h"

/* The first two may not change in an object, and none in a template. */
static const char *const guarded[] = {
    BEHAVIOURS_PROPERTY, LINKED_PROPERTY, OWNER_PROPERTY, "x", "y", "z"};

enum {
    GUARDED_IN_OBJECTS = 2,
};

/* An object or a template, as the database has it. */
struct bounded_row {
    bool exists;
    enum object_kind kind;
    struct properties own;
    struct properties all;
    const char *behaviours; /* those of its templates and its own */
};

static void add_layer(struct arena *arena, struct bounded_row *row, struct span packed)
{
    properties_inherit(arena, &row->all, packed);
    const struct value names = properties_get_packed(packed, BEHAVIOURS_PROPERTY);
    if (names.kind == VALUE_TEXT)
        row->behaviours = arena_format(arena, "%s,%s", names.text, row->behaviours);
}

static struct bounded_row resolve(const struct bounds_check *check, struct span packed,
                                  const char *parent)
{
    struct bounded_row row = {.exists = true, .behaviours = ""};
    properties_inherit(check->arena, &row.own, packed);
    add_layer(check->arena, &row, packed);
    struct template_row template;
    for (; parent && db_templates_find(check->db, check->arena, parent, &template);
         parent = template.parent)
        add_layer(check->arena, &row, template.properties);
    return row;
}

static struct bounded_row read_object(const struct bounds_check *check, const char *id)
{
    struct object_row stored;
    if (!db_objects_find(check->db, check->arena, id, &stored))
        return (struct bounded_row){0};
    struct bounded_row row = resolve(check, stored.properties, stored.template);
    row.kind = stored.kind;
    return row;
}

static struct bounded_row read_row(const struct bounds_check *check, const struct edit *edit)
{
    struct template_row stored;
    if (edit->id)
        return read_object(check, edit->id);
    return db_templates_find(check->db, check->arena, edit->name.key, &stored)
               ? resolve(check, stored.properties, stored.parent)
               : (struct bounded_row){0};
}

/* Returns whoever carries it, directly or not, or else the row itself. */
static struct bounded_row outermost(const struct bounds_check *check, struct bounded_row row)
{
    for (size_t depth = 0; depth <= MAX_CARRYING_DEPTH; depth++) {
        const char *owner = property_to_id(check->arena, properties_get(&row.all, OWNER_PROPERTY));
        if (!owner || row.kind != KIND_ITEM)
            return row;
        row = read_object(check, owner);
    }
    return (struct bounded_row){0};
}

/* This and the next take what outermost() returns. */
static bool is_inside(const struct bounds_check *check, struct bounded_row row)
{
    struct cell cell;
    return row.exists && row.kind != KIND_HOUSEHOLD && properties_cell(&row.all, &cell) &&
           rectangle_holds(check->edits->bounds, cell);
}

/* A character is taken for a player's if it has `online`, or something that this token may not see.
 */
static bool belongs_to_player(const struct bounds_check *check, struct bounded_row row)
{
    for (size_t i = 0; row.exists && row.kind == KIND_CHARACTER && i < row.own.count; i++) {
        const char *name = row.own.items[i].name;
        if (strcmp(name, ONLINE_PROPERTY) == 0 ||
            (!cell_axis_bit(name) && !state_is_visible(check->armorial, AUDIENCE_PUBLIC, name)))
            return true;
    }
    return false;
}

static struct problem refuse_outside(const struct bounds_check *check, const struct edit *edit,
                                     const char *verb)
{
    return problem_of(PROBLEM_FORBIDDEN, "%s %s outside this token's rectangle, which is %s",
                      armorial_describe_edit(check->arena, edit), verb,
                      rectangle_describe(check->arena, check->edits->bounds));
}

/* Memory lacks the earlier jobs of this transaction. None of them has been answered yet, so this
 * batch may count as coming before them. */
static bool is_used_outside(const struct bounds_check *check, const struct name *name)
{
    const struct armorial *armorial = check->armorial;
    const struct cached_template *template = state_find_template(armorial, name->key);
    const struct name *guest = &services_settings(armorial->services)->world.guest_template;
    if (guest->key && (strcmp(guest->key, name->key) == 0 ||
                       template_descends(state_find_template(armorial, guest->key), template)))
        return true;
    size_t instances = 0;
    struct rank_entry entry;
    for (size_t i = 0; template && rank_index_read(&armorial->templates, i, 1, &entry); i++)
        instances +=
            template_descends(template_at(entry), template) ? template_at(entry)->instances : 0;
    for (const struct table_slot *slot = NULL;
         instances && (slot = table_next(&armorial->objects, slot));) {
        const struct cached_object *object = slot->pointer;
        if (!template_descends(object->layer.parent, template))
            continue;
        const struct cell *cell = placement_locate(armorial, object);
        if (!cell || object->kind == KIND_HOUSEHOLD ||
            !rectangle_holds(check->edits->bounds, *cell))
            return true;
        instances--;
    }
    return false;
}

struct problem bounds_test_before(struct bounds_check *check)
{
    enum {
        MAX_TEMPLATE_EDITS = 64
    }; /* each may cost a scan of all objects */
    struct edits *edits = check->edits;
    size_t template_edits = 0;
    check->before = arena_alloc(check->arena, edits->count, sizeof *check->before);
    for (size_t i = 0; i < edits->count; i++) {
        const struct edit *edit = &edits->items[i];
        edits->refused = i;
        check->before[i] = read_row(check, edit);
        if (!edit->id && ++template_edits > MAX_TEMPLATE_EDITS)
            return problem_of(PROBLEM_FORBIDDEN, "this token may edit %d templates at once",
                              MAX_TEMPLATE_EDITS);
        const struct bounded_row holder = outermost(check, check->before[i]);
        if (edit->id && (edit->kind == KIND_HOUSEHOLD ||
                         (check->before[i].exists && !is_inside(check, holder))))
            return refuse_outside(check, edit, "is");
        if (edit->id && belongs_to_player(check, holder))
            return problem_of(PROBLEM_FORBIDDEN,
                              "%s is a player's, which a token with a rectangle may not change",
                              armorial_describe_edit(check->arena, edit));
        if (!edit->id && is_used_outside(check, &edit->name))
            return refuse_outside(check, edit, "is used");
    }
    return NO_PROBLEM;
}

static bool differs(const struct properties *a, const struct properties *b, const char *name)
{
    return !value_equal(properties_get(a, name), properties_get(b, name));
}

/* Returns the name of a guarded property that has changed, or NULL. */
static const char *find_guarded_change(const struct bounded_row *before,
                                       const struct bounded_row *after, size_t count)
{
    const bool stays = before->exists && after->exists;
    if (stays && strcmp(before->behaviours, after->behaviours) != 0)
        return BEHAVIOURS_PROPERTY;
    for (size_t i = 0; i < count; i++)
        if (differs(&before->own, &after->own, guarded[i]) ||
            (stays && differs(&before->all, &after->all, guarded[i])))
            return guarded[i];
    return NULL;
}

struct problem bounds_test_after(struct bounds_check *check)
{
    struct edits *edits = check->edits;
    for (size_t i = 0; i < edits->count; i++) {
        const struct edit *edit = &edits->items[i];
        edits->refused = i;
        const struct bounded_row after = read_row(check, edit);
        if (edit->id && after.exists && !is_inside(check, outermost(check, after)))
            return refuse_outside(check, edit, "would be");
        const char *property = find_guarded_change(
            &check->before[i], &after, edit->id ? GUARDED_IN_OBJECTS : COUNT_OF(guarded));
        if (property)
            return problem_of(PROBLEM_FORBIDDEN,
                              "a token with a rectangle may not change the property \"%s\" of %s",
                              property, armorial_describe_edit(check->arena, edit));
    }
    return NO_PROBLEM;
}
