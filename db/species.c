#include "db/species.h"

#include "db/columns.h"
#include "db/names.h"
#include "db/series.h"

#define SELECT_ROWS \
    "SELECT species.id, name, species.key, species.kind, kind_key, author, author_key, email," \
    " version, code_name, length(code), added_at, reintroduced_at, reintroductions, names.id," \
    " alive_at FROM species JOIN species_code ON species = species.id" \
    " LEFT JOIN names ON names.kind = ?1 AND names.key = species.key" \
    " LEFT JOIN series ON channel = 0 AND line = 0 AND series.kind = ?2 AND subject = names.id"

static struct name name_at(struct query *query, int column, struct arena *arena)
{
    return (struct name){column_copy(query, column, arena), column_copy(query, column + 1, arena)};
}

struct species_rows db_species_list(struct db *db, struct arena *arena, const char *key)
{
    struct query *query =
        key ? DB_QUERY(db, SELECT_ROWS " WHERE species.key = ?3", db_integer(NAME_SPECIES),
                       db_integer(SERIES_POPULATION), db_text(key))
            : DB_QUERY(db, SELECT_ROWS " ORDER BY species.key", db_integer(NAME_SPECIES),
                       db_integer(SERIES_POPULATION));
    struct species_rows rows = {0};
    while (query_next(query)) {
        struct species_row *row = ARENA_PUSH(arena, rows);
        *row = (struct species_row){
            .id = query_integer(query, 0),
            .name = name_at(query, 1, arena),
            .kind = name_at(query, 3, arena),
            .author = name_at(query, 5, arena),
            .email = column_copy(query, 7, arena),
            .code_name = column_copy(query, 9, arena),
            .code_size = query_integer(query, 10),
            .added_at = query_integer(query, 11),
            .reintroduced_at = query_integer(query, 12),
            .reintroductions = query_integer(query, 13),
            .name_id = query_integer(query, 14),
            .alive_at = query_integer(query, 15),
        };
        if (!version_parse(span_of(query_text(query, 8)), &row->version))
            db_fail_damaged(db, "version of a species");
    }
    return rows;
}

bool db_species_exists(struct db *db, const char *key)
{
    return DB_RUN(db, "SELECT 1 FROM species WHERE key = ?", db_text(key));
}

struct span db_species_code(struct db *db, struct arena *arena, int64_t id)
{
    struct query *query =
        DB_QUERY(db, "SELECT code FROM species_code WHERE species = ?", db_integer(id));
    if (!query_next(query))
        return (struct span){0};
    const struct span code = query_blob(query, 0);
    return (struct span){arena_copy(arena, code.data, code.length), code.length};
}

void db_species_add(struct db *db, const struct species_row *row, struct span code,
                    struct species_origin origin, int64_t bytes)
{
    char version[VERSION_TEXT_SIZE];
    const int64_t id =
        DB_RUN(db,
               "INSERT INTO species (key, name, kind_key, kind, author_key, author, email, version,"
               " code_name, origin, wide_origin, bytes, added_at)"
               " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
               db_text(row->name.key), db_text(row->name.shown), db_text(row->kind.key),
               db_text(row->kind.shown), db_text(row->author.key), db_text(row->author.shown),
               db_text(row->email), db_text(version_format(&row->version, version)),
               db_text(row->code_name), db_integer((int64_t)origin.narrow),
               db_integer((int64_t)origin.wide), db_integer(bytes), db_integer(row->added_at));
    DB_RUN(db, "INSERT INTO species_code VALUES (?, ?)", db_integer(id),
           db_blob(code.data, code.length));
}

bool db_species_is_as_read(struct db *db, const struct species_row *row)
{
    return DB_RUN(db, "SELECT 1 FROM species WHERE id = ? AND reintroductions = ?",
                  db_integer(row->id), db_integer(row->reintroductions));
}

void db_species_reintroduce(struct db *db, int64_t id, int64_t wall)
{
    DB_RUN(db,
           "UPDATE species SET reintroduced_at = ?, reintroductions = reintroductions + 1"
           " WHERE id = ?",
           db_integer(wall), db_integer(id));
}

bool db_species_delete(struct db *db, const char *key)
{
    DB_RUN(db, "DELETE FROM species WHERE key = ?", db_text(key));
    return db_changes(db) > 0;
}

static struct species_usage read_usage(struct query *query)
{
    if (!query_next(query))
        return (struct species_usage){0};
    return (struct species_usage){query_integer(query, 0), query_integer(query, 1)};
}

struct species_usage db_species_usage(struct db *db)
{
    return read_usage(DB_QUERY(db, "SELECT count(*), CAST(sum(bytes) AS BIGINT) FROM species"));
}

struct species_usage db_species_usage_of(struct db *db, uint64_t wide_origin)
{
    return read_usage(DB_QUERY(db,
                               "SELECT count(*), CAST(sum(bytes) AS BIGINT)"
                               " FROM species WHERE wide_origin = ?",
                               db_integer((int64_t)wide_origin)));
}

int64_t db_species_added_at(struct db *db, uint64_t origin, int64_t nth)
{
    return DB_RUN(db,
                  "SELECT added_at FROM species WHERE origin = ?"
                  " ORDER BY added_at DESC LIMIT 1 OFFSET ?",
                  db_integer((int64_t)origin), db_integer(nth - 1));
}
