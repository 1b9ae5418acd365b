/* Compares a map with the server's world, and sends the differences as one batch of edits. Each
 * edit names the revision that was compared, so a designer's edit in between refuses the whole
 * import. */
#include "base/os/file.h"
#include "base/types/name.h"
#include "cli/world/world.h"
#include "server/armorial/edit.h"
#include "server/armorial/map.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_NAMED = 20,
};

struct importer {
    struct world_job *job;
    struct map_entries entries;
    json_t *templates; /* the server's, by the folded names */
    json_t *stored;    /* the server's objects that matter, by id */
    json_t *covered;   /* those of them within the map's extent */
    json_t *edits;
    json_t *places;                     /* in the file, one for each edit */
    ARRAY_OF(const char *) overwritten; /* a line for each of the first changes and deletions */
    size_t added;
    size_t changed;
    size_t unchanged;
    size_t carried;
    size_t others;
};

static struct problem read_beside(void *job, struct arena *arena, const char *path,
                                  struct span *content)
{
    return file_read(arena, world_path_beside(job, path), TILED_MAX_FILE_BYTES, content);
}

static void add_missing_owners(struct importer *importer, json_t *objects, json_t *ids)
{
    const char *id;
    json_t *object;
    json_object_foreach (objects, id, object) {
        const char *owner = object_owner(importer->job, object);
        const char *parsed;
        if (owner && !json_object_get(importer->stored, owner) &&
            !armorial_parse_id(&importer->job->arena, span_of(owner), &parsed))
            json_array_append_new(ids, json_string(owner));
    }
}

static struct problem get_stored(struct importer *importer)
{
    struct world_job *job = importer->job;
    TRY(world_get_templates(job, &importer->templates));
    for (size_t i = 0; i < importer->entries.extents.count; i++)
        TRY(world_get_rectangle(job, &importer->entries.extents.items[i], importer->covered));
    json_object_update(importer->stored, importer->covered);
    json_t *ids = world_keep(job, json_array());
    const char *id;
    json_t *entry;
    json_object_foreach (importer->entries.objects, id, entry) {
        const char *parsed;
        const char *error = armorial_parse_id(&job->arena, span_of(id), &parsed);
        if (error)
            return problem_of(PROBLEM_MALFORMED, "%.300s: its id %s",
                              document_text(entry, "where").data, error);
        if (!json_object_get(importer->stored, id))
            json_array_append_new(ids, json_string(id));
    }
    TRY(world_get_ids(job, json_incref(ids), importer->stored));
    for (size_t depth = 0; depth < MAX_CARRYING_DEPTH; depth++) {
        ids = json_array();
        add_missing_owners(importer, importer->stored, ids);
        add_missing_owners(importer, depth ? NULL : importer->entries.objects, ids);
        TRY(world_get_ids(job, ids, importer->stored));
    }
    return NO_PROBLEM;
}

static bool has_same(const json_t *entry, const json_t *stored, const char *member)
{
    return !json_object_get(entry, member) ||
           json_equal(json_object_get(entry, member), json_object_get(stored, member));
}

static void note_overwritten(struct importer *importer, const char *verb, const json_t *stored)
{
    struct arena *arena = &importer->job->arena;
    const struct span id = document_text(stored, "id");
    if (importer->overwritten.count < MAX_NAMED)
        *ARENA_PUSH(arena, importer->overwritten) =
            arena_format(arena, "%s %s \"%s\"", verb,
                         id.length ? document_text(stored, "kind").data : "template",
                         id.length ? id.data : document_text(stored, "name").data);
}

/* `stored` may be NULL. */
static void add_put(struct importer *importer, json_t *entry, const json_t *stored)
{
    const bool is_template = object_is(entry, "template");
    if (stored &&
        json_equal(json_object_get(entry, "properties"), json_object_get(stored, "overrides")) &&
        (is_template
             ? has_same(entry, stored, "parent")
             : has_same(entry, stored, "kind") && has_same(entry, stored, "name") &&
                   has_same(entry, stored, "template") && has_same(entry, stored, "hidden"))) {
        importer->unchanged++;
        return;
    }
    *(stored ? &importer->changed : &importer->added) += 1;
    if (stored)
        note_overwritten(importer, "changed", stored);
    json_array_append(importer->places, json_object_get(entry, "where"));
    json_t *edit = json_copy(entry);
    for (const char *const *key = (const char *const[]){"where", "is_guess", "is_tile", NULL}; *key;
         key++)
        json_object_del(edit, *key);
    json_object_update_new(edit,
                           json_pack("{sssI}", "op", "put", "revision",
                                     json_integer_value(json_object_get(stored, "revision"))));
    json_array_append_new(importer->edits, edit);
}

/* A parent must come before its children. */
static void add_template(struct importer *importer, const char *key)
{
    json_t *entry = json_object_get(importer->entries.templates, key);
    if (!entry || json_object_get(entry, "is_done"))
        return;
    json_t *put = world_keep(importer->job, json_copy(entry));
    json_object_set_new(entry, "is_done", json_true());
    add_template(importer, name_fold(&importer->job->arena, document_text(entry, "parent").data));
    const json_t *stored = json_object_get(importer->templates, key);
    if (!stored || !json_is_true(json_object_get(entry, "is_guess")))
        add_put(importer, put, stored);
}

/* Returns the places within the extent that the file does not name, by the plain ids of their
 * cells. */
static json_t *unnamed_places(const struct importer *importer)
{
    json_t *places = world_keep(importer->job, json_object());
    const char *id;
    json_t *object;
    json_object_foreach (importer->covered, id, object) {
        struct cell cell;
        if (object_is(object, "place") && !json_object_get(importer->entries.objects, id) &&
            object_cell(importer->job, object, &cell))
            json_object_set(places, plain_place_id(importer->job, cell), object);
    }
    return places;
}

/* A tile says only what terrain a cell has. So a place that stands there keeps all else, and one
 * that has moved away is left alone. */
static const json_t *fit_tile(struct importer *importer, json_t *entry, const json_t *stored,
                              const json_t *unnamed)
{
    struct world_job *job = importer->job;
    struct cell cell = {0};
    struct cell stored_cell;
    object_cell(job, entry, &cell);
    const bool is_here = stored && object_is(stored, "place") &&
                         object_cell(job, stored, &stored_cell) && cell_equal(cell, stored_cell);
    const json_t *there = is_here ? stored : json_object_get(unnamed, plain_place_id(job, cell));
    if (!there && stored)
        json_object_set_new(entry, "id",
                            json_sprintf("%s_%" JSON_INTEGER_FORMAT,
                                         document_text(entry, "id").data,
                                         json_integer_value(json_object_get(stored, "revision"))));
    if (!there || (is_here && job->replaces))
        return there;
    json_object_update_new(entry, json_pack("{sOsOsO}", "id", json_object_get(there, "id"),
                                            "hidden", json_object_get(there, "hidden"),
                                            "properties", json_object_get(there, "overrides")));
    if (!json_equal(json_object_get(there, "name"), json_object_get(there, "template")))
        json_object_set(entry, "name", json_object_get(there, "name"));
    return there;
}

static bool belongs_to_character(const struct importer *importer, const json_t *object)
{
    return object &&
           object_is(object_outermost(importer->job, importer->stored, object), "character");
}

static struct problem add_objects(struct importer *importer)
{
    const json_t *unnamed = unnamed_places(importer);
    const char *id;
    json_t *entry;
    json_object_foreach (importer->entries.objects, id, entry) {
        const json_t *stored = json_object_get(importer->stored, id);
        if (json_object_get(entry, "is_tile"))
            stored = fit_tile(importer, entry, stored, unnamed);
        if (object_is(stored, "character"))
            return problem_of(
                PROBLEM_ALREADY_EXISTS,
                "%.300s: a character has its id, \"%.100s\", and an import never touches one",
                document_text(entry, "where").data, id);
        if (belongs_to_character(importer, stored) || belongs_to_character(importer, entry))
            importer->carried++;
        else
            add_put(importer, entry, stored);
        json_object_del(importer->covered, document_text(stored, "id").data);
    }
    json_t *other;
    json_object_foreach (importer->covered, id, other) {
        if (belongs_to_character(importer, other))
            continue;
        importer->others++;
        if (!importer->job->replaces)
            continue;
        note_overwritten(importer, "deleted", other);
        json_array_append_new(importer->places, json_string("--replace"));
        json_array_append_new(importer->edits,
                              json_pack("{sssOsssO}", "op", "delete", "kind",
                                        json_object_get(other, "kind"), "id", id, "revision",
                                        json_object_get(other, "revision")));
    }
    return NO_PROBLEM;
}

/* An item whose owner is gone would be on no map, and in no export. */
static struct problem test_owners(const struct importer *importer)
{
    const char *id;
    json_t *entry;
    json_object_foreach (importer->entries.objects, id, entry) {
        const char *owner = object_owner(importer->job, entry);
        const json_t *stored = owner ? json_object_get(importer->stored, owner) : NULL;
        const bool stays =
            stored && !(importer->job->replaces && json_object_get(importer->covered, owner) &&
                        !belongs_to_character(importer, stored));
        if (owner && !stays && !json_object_get(importer->entries.objects, owner))
            return problem_of(PROBLEM_RULE_FAILED,
                              "%.300s: its owner, \"%.100s\", would not exist: delete it too, or "
                              "take its \"owner\" away",
                              document_text(entry, "where").data, owner);
    }
    return NO_PROBLEM;
}

static struct problem send_edits(const struct importer *importer)
{
    if (json_array_size(importer->edits) > MAX_MAP_OBJECTS)
        return problem_of(PROBLEM_TOO_LARGE, "it needs more than %d edits: import it in parts",
                          MAX_MAP_OBJECTS);
    json_t *reply;
    const struct problem problem = world_call(
        importer->job, "/api/v1/world/edits",
        json_pack("{sOsb}", "edits", importer->edits, "preview", importer->job->is_preview),
        &reply);
    struct span rest = span_of(problem.detail);
    int64_t index;
    if (!span_skip(&rest, "edits[") || !span_take_digits(&rest, &index) ||
        (size_t)index >= json_array_size(importer->places))
        return problem;
    return problem_of(problem.code, "%.200s: %.400s",
                      json_string_value(json_array_get(importer->places, (size_t)index)),
                      rest.data + strspn(rest.data, "].,: "));
}

static void report(const struct importer *importer)
{
    const struct world_job *job = importer->job;
    printf("%s%zu added, %zu changed, %zu deleted, %zu unchanged\n",
           job->is_preview ? "a preview, so nothing is stored: " : "", importer->added,
           importer->changed, job->replaces ? importer->others : 0, importer->unchanged);
    if (importer->others && !job->replaces)
        printf(
            "%zu within the map's extent are not in the file, and stay. --replace deletes them\n",
            importer->others);
    if (importer->entries.characters + importer->carried)
        printf("%zu left out, as characters or what they carry\n",
               importer->entries.characters + importer->carried);
    const size_t count = importer->changed + (job->replaces ? importer->others : 0);
    for (size_t i = 0; i < importer->overwritten.count; i++)
        printf("  %s\n", importer->overwritten.items[i]);
    if (count > MAX_NAMED)
        printf("  and %zu more\n", count - MAX_NAMED);
}

static struct problem import_map(struct world_job *job, struct tiled_map *map, struct span bytes)
{
    struct importer importer = {
        job, .stored = world_keep(job, json_object()), .covered = world_keep(job, json_object()),
        .edits = world_keep(job, json_array()), .places = world_keep(job, json_array())};
    TRY(tiled_read(map, bytes));
    TRY(entries_of_map(job, map, &importer.entries));
    TRY(get_stored(&importer));
    const char *key;
    json_t *entry;
    json_object_foreach (importer.entries.templates, key, entry)
        add_template(&importer, key);
    TRY(add_objects(&importer));
    TRY(test_owners(&importer));
    if (json_array_size(importer.edits))
        TRY(send_edits(&importer));
    report(&importer);
    return NO_PROBLEM;
}

struct problem world_import(struct world_job *job)
{
    struct span bytes;
    TRY(file_read(&job->arena, job->file, TILED_MAX_FILE_BYTES, &bytes));
    /* An export has an object beside the tile of each place that is not plain. */
    struct tiled_map map = {2 * (size_t)MAX_MAP_OBJECTS, read_beside, job};
    const struct problem problem = import_map(job, &map, bytes);
    tiled_free(&map);
    if (!problem.code || problem.code == PROBLEM_UNAVAILABLE ||
        problem.code == PROBLEM_UNAUTHORIZED)
        return problem;
    return problem_of(PROBLEM_RULE_FAILED, "%.100s is not imported: %.500s", job->file,
                      problem.detail);
}
