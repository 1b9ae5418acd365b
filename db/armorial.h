/* Queries for the Armorial's templates, objects and former names. A row that is found is copied
 * into the arena. A row that is visited is valid only during the visit. */
#pragma once

#include "base/types/name.h"
#include "db/db.h"

/* Stored: never renumber. */
enum object_kind {
    KIND_CHARACTER,
    KIND_HOUSEHOLD,
    KIND_ITEM,
    KIND_CREATURE,
    KIND_PLACE,
    OBJECT_KINDS,
};

struct template_row {
    struct name name;
    const char *parent; /* its key, or NULL */
    struct span properties;
    int64_t revision;
};

struct object_row {
    enum object_kind kind;
    const char *id;
    struct name name;
    const char *template; /* its key, or NULL */
    bool hidden;
    struct span properties;
    int64_t revision;
};

bool db_templates_find(struct db *db, struct arena *arena, const char *key,
                       struct template_row *row);
void db_templates_each(struct db *db, void (*visit)(void *context, const struct template_row *row),
                       void *context);
void db_templates_put(struct db *db, const struct template_row *row);
void db_templates_delete(struct db *db, const char *key);
/* These return the name of one child of the template, and the id of one of its instances, or NULL.
 */
const char *db_templates_child(struct db *db, struct arena *arena, const char *key);
const char *db_templates_instance(struct db *db, struct arena *arena, const char *key);

bool db_objects_find(struct db *db, struct arena *arena, const char *id, struct object_row *row);
void db_objects_each(struct db *db, void (*visit)(void *context, const struct object_row *row),
                     void *context);
/* Whether another object has the name, where the kind's names are unique. */
bool db_objects_name_taken(struct db *db, const struct object_row *row);
void db_objects_put(struct db *db, const struct object_row *row);
void db_objects_delete(struct db *db, const struct object_row *row);

void db_former_names_each(struct db *db,
                          void (*visit)(void *context, const char *key, const char *id),
                          void *context);
/* The key of one of a character's former names, or NULL. */
const char *db_former_names_any(struct db *db, struct arena *arena, const char *id);
/* Gives the name to a character, or with a NULL `id` forgets it. Returns whether a row changed. */
bool db_former_names_set(struct db *db, const char *key, const char *id);

/* `id` is the household that had the name, and NULL where it is deleted. */
void db_former_households_each(struct db *db,
                               void (*visit)(void *context, const char *key, const char *id),
                               void *context);
void db_former_households_set(struct db *db, const char *key, const char *id);
/* Returns the key of one of a household's former names, or NULL. */
const char *db_former_households_any(struct db *db, struct arena *arena, const char *id);

/* These return the revision of the last batch of edits, and take the next one. */
int64_t db_armorial_revision(struct db *db);
int64_t db_armorial_next_revision(struct db *db);

/* A savepoint around one caller's changes, so that they can be rolled back without the rest of the
 * transaction. */
void db_armorial_begin(struct db *db);
void db_armorial_end(struct db *db, bool keep);
