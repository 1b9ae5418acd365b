#include "server/armorial/edit.h"

#include "server/armorial/bounds.h"
#include "server/armorial/row_change.h"
#include "server/armorial/state.h"

#include <inttypes.h>

/* An object with the edits so far. Many edits to one object become one row change. */
struct pending_object {
    struct object_row row; /* its packed properties are out of date while it is unsaved */
    struct properties properties;
    bool exists;
    bool unsaved;
    unsigned given_axes;
};

struct edit_batch {
    struct armorial *armorial;
    struct arena *arena;
    struct edits *edits;
    struct db *db;
    struct table pending_objects; /* by the hash of the id */
    struct buffer change;         /* the data of its CHANGE_ARMORIAL */
    const char *known_template;   /* the key of one that an earlier edit has found */
};

static bool gives(const struct edit *edit, unsigned part)
{
    return edit->verb == EDIT_PUT || edit->gives & part;
}

static void record_change(struct edit_batch *batch, struct row_change change)
{
    change.object.revision = change.template.revision = batch->edits->revision;
    row_change_pack(&batch->change, &change);
}

static struct problem change_properties(struct arena *arena, const struct edit *edit,
                                        struct properties *properties)
{
    if (gives(edit, GIVES_ALL_PROPERTIES))
        *properties = (struct properties){0};
    for (size_t i = 0; i < edit->changes.count; i++)
        properties_set(arena, properties, edit->changes.items[i]);
    if (properties->count > MAX_PROPERTIES)
        return problem_in("properties", PROBLEM_INVALID_FIELD,
                          "that makes %zu properties, and the most is %d", properties->count,
                          MAX_PROPERTIES);
    return NO_PROBLEM;
}

static struct problem test_template(struct edit_batch *batch, const struct edit *edit)
{
    const char *field = edit->id ? "template" : "parent";
    if (edit->id && edit->template.key && batch->known_template &&
        strcmp(edit->template.key, batch->known_template) == 0)
        return NO_PROBLEM;
    struct template_row row;
    for (const char *key = edit->template.key; key; key = edit->id ? NULL : row.parent) {
        if (!edit->id && strcmp(key, edit->name.key) == 0)
            return problem_in(field, PROBLEM_INVALID_FIELD,
                              "the template \"%s\" would be its own ancestor, by way of \"%s\"",
                              edit->name.shown, edit->template.shown);
        if (!db_templates_find(batch->db, batch->arena, key, &row))
            return problem_in(field, PROBLEM_INVALID_FIELD, "there is no template \"%s\"",
                              edit->template.shown);
    }
    batch->known_template = edit->template.key;
    return NO_PROBLEM;
}

static struct problem delete_template(struct edit_batch *batch, const struct template_row *row)
{
    const char *child = db_templates_child(batch->db, batch->arena, row->name.key);
    const char *user =
        child ? child : db_templates_instance(batch->db, batch->arena, row->name.key);
    if (user)
        return problem_of(PROBLEM_RULE_FAILED, "the template \"%s\" is in use, by the %s \"%s\"",
                          row->name.shown, child ? "template" : "object with the id", user);
    db_templates_delete(batch->db, row->name.key);
    batch->known_template = NULL;
    record_change(batch, (struct row_change){ROW_DELETE_TEMPLATE, .template = *row});
    return NO_PROBLEM;
}

static struct problem edit_template(struct edit_batch *batch, const struct edit *edit)
{
    struct template_row row = {.name = edit->name};
    const bool found = db_templates_find(batch->db, batch->arena, edit->name.key, &row);
    if (!found && (edit->verb == EDIT_PATCH || edit->verb == EDIT_DELETE))
        return armorial_not_found(edit->kind, NULL, &edit->name);
    if (!found && name_is_blank(&edit->name))
        return problem_in("name", PROBLEM_INVALID_FIELD, "name is empty");
    if (edit->verb == EDIT_DELETE)
        return delete_template(batch, &row);

    TRY(test_template(batch, edit));
    if (gives(edit, GIVES_TEMPLATE))
        row.parent = edit->template.key;
    struct properties properties = {0};
    properties_inherit(batch->arena, &properties, row.properties);
    TRY(change_properties(batch->arena, edit, &properties));
    row.properties = properties_pack(batch->arena, &properties);
    row.revision = batch->edits->revision;
    db_templates_put(batch->db, &row);
    record_change(batch, (struct row_change){ROW_PUT_TEMPLATE, .template = row});
    return NO_PROBLEM;
}

static struct pending_object *pending_object_of(struct edit_batch *batch, const struct edit *edit)
{
    const uint64_t hash = state_hash(batch->armorial, edit->id);
    struct pending_object *pending = table_pointer(&batch->pending_objects, hash);
    if (pending)
        return pending;
    pending = arena_alloc(batch->arena, 1, sizeof *pending);
    pending->exists = db_objects_find(batch->db, batch->arena, edit->id, &pending->row);
    properties_inherit(batch->arena, &pending->properties, pending->row.properties);
    table_set_pointer(&batch->pending_objects, hash, pending);
    return pending;
}

static void save(struct edit_batch *batch, struct pending_object *pending)
{
    pending->row.properties = properties_pack(batch->arena, &pending->properties);
    pending->row.revision = batch->edits->revision;
    db_objects_put(batch->db, &pending->row);
    struct row_change change = {ROW_PUT_OBJECT, pending->row};
    if (properties_cell(&pending->properties, &change.cell))
        change.given_axes = pending->given_axes;
    record_change(batch, change);
    pending->unsaved = false;
}

static void set_former_name(struct edit_batch *batch, const char *key, const char *id)
{
    if (db_former_names_set(batch->db, key, id))
        record_change(batch, (struct row_change){ROW_SET_FORMER_NAME, {.id = id, .name.key = key}});
}

static void set_former_household(struct edit_batch *batch, const char *key, const char *id)
{
    db_former_households_set(batch->db, key, id);
    record_change(batch,
                  (struct row_change){ROW_SET_FORMER_HOUSEHOLD, {.id = id, .name.key = key}});
}

/* Its members may go on naming a deleted household, by its id or by any name that it has had. */
static void mark_household_deleted(struct edit_batch *batch, const struct object_row *row)
{
    for (const char *key; (key = db_former_households_any(batch->db, batch->arena, row->id));)
        set_former_household(batch, key, NULL);
    set_former_household(batch, row->name.key, NULL);
    struct name id;
    if (!name_parse(batch->arena, span_of(row->id), &id))
        set_former_household(batch, id.key, NULL);
}

static void delete_object(struct edit_batch *batch, struct pending_object *pending)
{
    for (const char *key; (key = db_former_names_any(batch->db, batch->arena, pending->row.id));)
        set_former_name(batch, key, NULL);
    if (pending->row.kind == KIND_HOUSEHOLD)
        mark_household_deleted(batch, &pending->row);
    db_objects_delete(batch->db, &pending->row);
    record_change(batch, (struct row_change){ROW_DELETE_OBJECT, pending->row});
    *pending = (struct pending_object){0};
}

/* Saves the object at once, because later edits of the batch ask the database which names are
 * taken. */
static struct problem claim_name(struct edit_batch *batch, struct pending_object *pending,
                                 const char *former)
{
    const struct object_row *row = &pending->row;
    if (batch->edits->caller)
        TRY(rules_allow_name(batch->armorial->rules, batch->edits->caller, "name", &row->name));
    if (db_objects_name_taken(batch->db, row))
        return problem_in("name", PROBLEM_NAME_TAKEN, "another %s has the name \"%s\"",
                          armorial_words(row->kind)->singular, row->name.shown);
    save(batch, pending);
    if (row->kind == KIND_CHARACTER) {
        set_former_name(batch, row->name.key, NULL);
        if (former)
            set_former_name(batch, former, row->id);
    }
    if (row->kind == KIND_HOUSEHOLD && former)
        set_former_household(batch, former, row->id);
    return NO_PROBLEM;
}

static unsigned axes_of(const struct edit *edit)
{
    unsigned axes = gives(edit, GIVES_ALL_PROPERTIES) ? ALL_AXES : 0;
    for (size_t i = 0; i < edit->changes.count; i++)
        axes |= cell_axis_bit(edit->changes.items[i].name);
    return axes;
}

static struct problem edit_object(struct edit_batch *batch, const struct edit *edit)
{
    struct pending_object *pending = pending_object_of(batch, edit);
    struct object_row *row = &pending->row;
    const bool found = pending->exists && (edit->kind == OBJECT_KINDS || edit->kind == row->kind);
    if (!found && (edit->verb == EDIT_PATCH || edit->verb == EDIT_DELETE))
        return armorial_not_found(edit->kind, edit->id, NULL);
    if (!found && pending->exists)
        return problem_in("id", PROBLEM_ALREADY_EXISTS, "one of the %s already has the id \"%s\"",
                          armorial_words(row->kind)->plural, edit->id);
    if (edit->verb == EDIT_DELETE) {
        delete_object(batch, pending);
        return NO_PROBLEM;
    }

    TRY(test_template(batch, edit));
    const struct value online = properties_get(&pending->properties, ONLINE_PROPERTY);
    TRY(change_properties(batch->arena, edit, &pending->properties));
    /* In a live world the server keeps that property, so a game's put need not know it. */
    if (found && edit->verb == EDIT_PUT && row->kind == KIND_CHARACTER && online.kind &&
        services_settings(batch->armorial->services)->world.live &&
        !properties_get(&pending->properties, ONLINE_PROPERTY).kind &&
        pending->properties.count < MAX_PROPERTIES)
        properties_set(batch->arena, &pending->properties,
                       (struct property){ONLINE_PROPERTY, online});
    const char *former = row->name.key;
    if (!found)
        *row = (struct object_row){edit->kind, edit->id};
    if (edit->name.key)
        row->name = edit->name;
    if (gives(edit, GIVES_HIDDEN))
        row->hidden = edit->hidden;
    if (gives(edit, GIVES_TEMPLATE))
        row->template = edit->template.key;
    pending->exists = pending->unsaved = true;
    pending->given_axes |= batch->edits->is_written_behind ? 0 : axes_of(edit);
    if (edit->name.key && (!former || strcmp(former, edit->name.key) != 0))
        return claim_name(batch, pending, former);
    /* Later edits of the batch ask the database which templates are in use. */
    if (gives(edit, GIVES_TEMPLATE))
        save(batch, pending);
    return NO_PROBLEM;
}

/* Call it before the batch has changed that object or template. */
static struct problem test_revision(struct edit_batch *batch, const struct edit *edit)
{
    if (!edit->revision)
        return NO_PROBLEM;
    struct template_row template = {0};
    if (!edit->id)
        db_templates_find(batch->db, batch->arena, edit->name.key, &template);
    const int64_t stored =
        edit->id ? pending_object_of(batch, edit)->row.revision : template.revision;
    if (stored == *edit->revision)
        return NO_PROBLEM;
    const char *what = armorial_describe_edit(batch->arena, edit);
    if (!stored || !*edit->revision)
        return problem_in("revision", PROBLEM_STALE_REVISION, "%s %s", what,
                          stored ? "exists already" : "has been deleted");
    return problem_in("revision", PROBLEM_STALE_REVISION,
                      "%s has been changed: its revision is %" PRId64 ", not %" PRId64, what,
                      stored, *edit->revision);
}

static struct problem make_edits(struct edit_batch *batch)
{
    struct edits *edits = batch->edits;
    for (size_t i = 0; i < edits->count && !edits->is_written_behind; i++) {
        edits->refused = i;
        TRY(test_revision(batch, &edits->items[i]));
    }
    edits->revision = db_armorial_next_revision(batch->db);
    for (size_t i = 0; i < edits->count; i++) {
        const struct edit *edit = &edits->items[i];
        edits->refused = i;
        if (edits->is_written_behind && test_revision(batch, edit).code)
            edits->left_out++;
        else if (edit->verb != EDIT_CHECK)
            TRY(edit->id ? edit_object(batch, edit) : edit_template(batch, edit));
    }
    TABLE_EACH (slot, &batch->pending_objects)
        if (((struct pending_object *)slot->pointer)->unsaved)
            save(batch, slot->pointer);
    return NO_PROBLEM;
}

static struct problem make_edits_in_bounds(struct edit_batch *batch)
{
    if (!batch->edits->bounds)
        return make_edits(batch);
    struct bounds_check check = {batch->armorial, batch->db, batch->arena, batch->edits};
    TRY(bounds_test_before(&check));
    TRY(make_edits(batch));
    return bounds_test_after(&check);
}

struct problem armorial_write(struct armorial *armorial, struct arena *arena, struct edits *edits,
                              struct transaction *transaction)
{
    struct edit_batch batch = {armorial, arena, edits, transaction->db};
    db_armorial_begin(batch.db);
    const struct problem problem = make_edits_in_bounds(&batch);
    const bool is_kept = !problem.code && !edits->is_preview && batch.change.length;
    db_armorial_end(batch.db, is_kept);
    if (is_kept)
        buffer_add(transaction_add_change(transaction, CHANGE_ARMORIAL), batch.change.data,
                   batch.change.length);
    else
        edits->revision = 0;
    table_free(&batch.pending_objects);
    buffer_free(&batch.change);
    return problem;
}

struct edit_job {
    struct job job;
    struct armorial *armorial;
    struct arena *arena;
    struct edits *edits;
};

static struct problem write_edits(void *context, struct transaction *transaction)
{
    const struct edit_job *job = context;
    return armorial_write(job->armorial, job->arena, job->edits, transaction);
}

void armorial_edit(struct armorial *armorial, struct arena *arena, struct edits *edits,
                   struct completion *completion)
{
    struct edit_job *job = arena_alloc(arena, 1, sizeof *job);
    *job = (struct edit_job){{write_edits, job, completion}, armorial, arena, edits};
    store_submit(armorial->services->store, &job->job);
}

struct problem armorial_edit_now(struct armorial *armorial, struct arena *arena,
                                 struct edits *edits)
{
    struct edit_job job = {.armorial = armorial, .arena = arena, .edits = edits};
    return store_run(armorial->services->store, write_edits, &job);
}
