#include "db/armorial.h"

#include "db/columns.h"

#define TEMPLATES "SELECT name, key, parent, properties, revision FROM templates"
#define CHARACTERS "SELECT 0, id, name, key, template, hidden, properties, revision FROM characters"
#define WORLD_OBJECTS \
    "SELECT kind, id, name, key, template, hidden, properties, revision FROM world_objects"
#define ON_SAME_ID \
    " ON CONFLICT (id) DO UPDATE SET key = ?2, name = ?3, template = ?4, hidden = ?5," \
    " properties = ?6, revision = ?7"
#define OBJECT_VALUES(row) \
    db_text((row)->id), db_text((row)->name.key), db_text((row)->name.shown), \
        db_text((row)->template), db_integer((row)->hidden), packed((row)->properties), \
        db_integer((row)->revision)

static struct db_value packed(struct span bytes)
{
    return db_blob(bytes.length ? bytes.data : "", bytes.length);
}

static struct span blob_copy(struct query *query, int column, struct arena *arena)
{
    const struct span blob = query_blob(query, column);
    return (struct span){arena_copy(arena, blob.data, blob.length), blob.length};
}

static const char *only_text(struct query *query, struct arena *arena)
{
    const char *text = query_next(query) ? column_copy(query, 0, arena) : NULL;
    if (text)
        query_finish(query);
    return text;
}

static bool next_template(struct query *query, struct arena *arena, struct template_row *row)
{
    if (!query_next(query))
        return false;
    *row = (struct template_row){{column_copy(query, 0, arena), column_copy(query, 1, arena)},
                                 column_copy(query, 2, arena),
                                 blob_copy(query, 3, arena),
                                 query_integer(query, 4)};
    return true;
}

bool db_templates_find(struct db *db, struct arena *arena, const char *key,
                       struct template_row *row)
{
    return next_template(DB_QUERY(db, TEMPLATES " WHERE key = ?", db_text(key)), arena, row);
}

void db_templates_each(struct db *db, void (*visit)(void *context, const struct template_row *row),
                       void *context)
{
    struct query *query = DB_QUERY(db, TEMPLATES);
    struct arena arena = {0};
    for (struct template_row row; next_template(query, &arena, &row); arena_free(&arena))
        visit(context, &row);
}

void db_templates_put(struct db *db, const struct template_row *row)
{
    DB_RUN(db,
           "INSERT INTO templates VALUES (?1, ?2, ?3, ?4, ?5)"
           " ON CONFLICT (key) DO UPDATE SET parent = ?3, properties = ?4, revision = ?5",
           db_text(row->name.key), db_text(row->name.shown), db_text(row->parent),
           packed(row->properties), db_integer(row->revision));
}

void db_templates_delete(struct db *db, const char *key)
{
    DB_RUN(db, "DELETE FROM templates WHERE key = ?", db_text(key));
}

const char *db_templates_child(struct db *db, struct arena *arena, const char *key)
{
    return only_text(
        DB_QUERY(db, "SELECT name FROM templates WHERE parent = ? LIMIT 1", db_text(key)), arena);
}

const char *db_templates_instance(struct db *db, struct arena *arena, const char *key)
{
    return only_text(DB_QUERY(db,
                              "SELECT id FROM characters WHERE template = ?1 UNION ALL"
                              " SELECT id FROM world_objects WHERE template = ?1 LIMIT 1",
                              db_text(key)),
                     arena);
}

static bool next_object(struct query *query, struct arena *arena, struct object_row *row)
{
    if (!query_next(query))
        return false;
    *row = (struct object_row){.kind = (enum object_kind)query_integer(query, 0),
                               .id = column_copy(query, 1, arena),
                               .name = {column_copy(query, 2, arena), column_copy(query, 3, arena)},
                               .template = column_copy(query, 4, arena),
                               .hidden = query_integer(query, 5),
                               .properties = blob_copy(query, 6, arena),
                               .revision = query_integer(query, 7)};
    return true;
}

bool db_objects_find(struct db *db, struct arena *arena, const char *id, struct object_row *row)
{
    return next_object(
        DB_QUERY(db, CHARACTERS " WHERE id = ?1 UNION ALL " WORLD_OBJECTS " WHERE id = ?1",
                 db_text(id)),
        arena, row);
}

void db_objects_each(struct db *db, void (*visit)(void *context, const struct object_row *row),
                     void *context)
{
    struct query *query = DB_QUERY(db, CHARACTERS " UNION ALL " WORLD_OBJECTS);
    struct arena arena = {0};
    for (struct object_row row; next_object(query, &arena, &row); arena_free(&arena))
        visit(context, &row);
}

bool db_objects_name_taken(struct db *db, const struct object_row *row)
{
    if (row->kind == KIND_CHARACTER)
        return DB_RUN(db, "SELECT 1 FROM characters WHERE key = ? AND id != ?",
                      db_text(row->name.key), db_text(row->id));
    return row->kind == KIND_HOUSEHOLD &&
           DB_RUN(db, "SELECT 1 FROM world_objects WHERE kind = 1 AND key = ? AND id != ?",
                  db_text(row->name.key), db_text(row->id));
}

void db_objects_put(struct db *db, const struct object_row *row)
{
    if (row->kind == KIND_CHARACTER)
        DB_RUN(db, "INSERT INTO characters VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)" ON_SAME_ID,
               OBJECT_VALUES(row));
    else
        DB_RUN(db, "INSERT INTO world_objects VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?8, ?7)" ON_SAME_ID,
               OBJECT_VALUES(row), db_integer(row->kind));
}

void db_objects_delete(struct db *db, const struct object_row *row)
{
    if (row->kind == KIND_CHARACTER)
        DB_RUN(db, "DELETE FROM characters WHERE id = ?", db_text(row->id));
    else
        DB_RUN(db, "DELETE FROM world_objects WHERE id = ?", db_text(row->id));
}

void db_former_names_each(struct db *db,
                          void (*visit)(void *context, const char *key, const char *id),
                          void *context)
{
    struct query *query = DB_QUERY(db, "SELECT key, \"character\" FROM former_names");
    while (query_next(query))
        visit(context, query_text(query, 0), query_text(query, 1));
}

const char *db_former_names_any(struct db *db, struct arena *arena, const char *id)
{
    return only_text(
        DB_QUERY(db, "SELECT key FROM former_names WHERE \"character\" = ? LIMIT 1", db_text(id)),
        arena);
}

bool db_former_names_set(struct db *db, const char *key, const char *id)
{
    if (id)
        DB_RUN(db,
               "INSERT INTO former_names VALUES (?1, ?2)"
               " ON CONFLICT (key) DO UPDATE SET \"character\" = ?2",
               db_text(key), db_text(id));
    else
        DB_RUN(db, "DELETE FROM former_names WHERE key = ?", db_text(key));
    return db_changes(db) > 0;
}

void db_former_households_each(struct db *db,
                               void (*visit)(void *context, const char *key, const char *id),
                               void *context)
{
    struct query *query = DB_QUERY(db, "SELECT key, household FROM former_households");
    struct arena arena = {0};
    for (; query_next(query); arena_free(&arena))
        visit(context, query_text(query, 0), column_copy(query, 1, &arena));
}

void db_former_households_set(struct db *db, const char *key, const char *id)
{
    DB_RUN(db,
           "INSERT INTO former_households VALUES (?1, ?2)"
           " ON CONFLICT (key) DO UPDATE SET household = ?2",
           db_text(key), db_text(id));
}

const char *db_former_households_any(struct db *db, struct arena *arena, const char *id)
{
    return only_text(
        DB_QUERY(db, "SELECT key FROM former_households WHERE household = ? LIMIT 1", db_text(id)),
        arena);
}

int64_t db_armorial_revision(struct db *db)
{
    const int64_t revision = DB_RUN(db, "SELECT revision FROM armorial_revision");
    return MAX(revision, 1);
}

int64_t db_armorial_next_revision(struct db *db)
{
    return DB_RUN(db,
                  "INSERT INTO armorial_revision VALUES (1, 2) ON CONFLICT (singleton)"
                  " DO UPDATE SET revision = armorial_revision.revision + 1 RETURNING revision");
}

void db_armorial_begin(struct db *db)
{
    DB_RUN(db, "SAVEPOINT armorial");
}

void db_armorial_end(struct db *db, bool keep)
{
    if (!keep)
        DB_RUN(db, "ROLLBACK TO armorial");
    DB_RUN(db, "RELEASE armorial");
}
