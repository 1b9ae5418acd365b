#include "db/world.h"

#include "db/columns.h"

#define BEHAVIOURS "SELECT name, revision, failed_at, failed_line, failure"

static struct rectangle column_rectangle(struct db *db, struct query *query, int column)
{
    struct rectangle rectangle = {0};
    if (rectangle_parse(span_of(query_text(query, column)), &rectangle))
        db_fail_damaged(db, "rectangle");
    return rectangle;
}

struct backgrounds db_backgrounds_list(struct db *db, struct arena *arena)
{
    struct backgrounds all = {0};
    struct query *query =
        DB_QUERY(db, "SELECT name, rectangle, digest FROM backgrounds ORDER BY name");
    while (query_next(query))
        *ARENA_PUSH(arena, all) =
            (struct background){column_copy(query, 0, arena), column_rectangle(db, query, 1),
                                column_copy(query, 2, arena)};
    return all;
}

bool db_backgrounds_read(struct db *db, const char *name, struct buffer *picture)
{
    struct query *query =
        DB_QUERY(db, "SELECT picture FROM backgrounds WHERE name = ?", db_text(name));
    if (!query_next(query))
        return false;
    const struct span bytes = query_blob(query, 0);
    buffer_add(picture, bytes.data, bytes.length);
    query_finish(query);
    return true;
}

void db_backgrounds_put(struct db *db, const struct background *row, struct span picture)
{
    struct arena arena = {0};
    DB_RUN(db,
           "INSERT INTO backgrounds VALUES (?1, ?2, ?3, ?4)"
           " ON CONFLICT (name) DO UPDATE SET rectangle = ?2, digest = ?3, picture = ?4",
           db_text(row->name), db_text(rectangle_format(&arena, &row->rectangle)),
           db_text(row->digest), db_blob(picture.data, picture.length));
    arena_free(&arena);
}

void db_backgrounds_move(struct db *db, const struct background *row)
{
    struct arena arena = {0};
    DB_RUN(db, "UPDATE backgrounds SET rectangle = ? WHERE name = ?",
           db_text(rectangle_format(&arena, &row->rectangle)), db_text(row->name));
    arena_free(&arena);
}

void db_backgrounds_delete(struct db *db, const char *name)
{
    DB_RUN(db, "DELETE FROM backgrounds WHERE name = ?", db_text(name));
}

static struct behaviour read_behaviour(struct query *query, struct arena *arena, bool with_source)
{
    struct behaviour row = {column_copy(query, 0, arena), query_integer(query, 1)};
    if (!query_is_null(query, 2)) {
        const struct behaviour_failure failure = {query_integer(query, 2), query_integer(query, 3),
                                                  column_copy(query, 4, arena)};
        row.failure = ARENA_CLONE(arena, &failure);
    }
    row.source = with_source ? column_copy(query, 5, arena) : NULL;
    return row;
}

struct behaviours db_behaviours_list(struct db *db, struct arena *arena, bool with_sources)
{
    struct behaviours all = {0};
    struct query *query = with_sources
                              ? DB_QUERY(db, BEHAVIOURS ", source FROM behaviours ORDER BY name")
                              : DB_QUERY(db, BEHAVIOURS " FROM behaviours ORDER BY name");
    while (query_next(query))
        *ARENA_PUSH(arena, all) = read_behaviour(query, arena, with_sources);
    return all;
}

bool db_behaviours_find(struct db *db, struct arena *arena, const char *name, struct behaviour *row)
{
    struct query *query =
        DB_QUERY(db, BEHAVIOURS ", source FROM behaviours WHERE name = ?", db_text(name));
    if (!query_next(query))
        return false;
    *row = read_behaviour(query, arena, true);
    query_finish(query);
    return true;
}

int64_t db_behaviours_count(struct db *db)
{
    return DB_RUN(db, "SELECT count(*) FROM behaviours");
}

void db_behaviours_put(struct db *db, const struct behaviour *row)
{
    DB_RUN(
        db,
        "INSERT INTO behaviours VALUES (?1, ?2, NULL, NULL, NULL, ?3) ON CONFLICT (name) DO UPDATE"
        " SET revision = ?2, failed_at = NULL, failed_line = NULL, failure = NULL, source = ?3",
        db_text(row->name), db_integer(row->revision), db_text(row->source));
}

void db_behaviours_set_failure(struct db *db, const struct behaviour *row)
{
    DB_RUN(db,
           "UPDATE behaviours SET failed_at = ?, failed_line = ?, failure = ? WHERE name = ? AND "
           "revision = ?",
           db_integer(row->failure->at), db_integer(row->failure->line),
           db_text(row->failure->reason), db_text(row->name), db_integer(row->revision));
}

void db_behaviours_delete(struct db *db, const char *name)
{
    DB_RUN(db, "DELETE FROM behaviours WHERE name = ?", db_text(name));
}

struct areas db_areas_list(struct db *db, struct arena *arena)
{
    struct areas all = {0};
    struct query *query = DB_QUERY(db, "SELECT name, rectangle, epoch FROM areas ORDER BY name");
    while (query_next(query))
        *ARENA_PUSH(arena, all) = (struct area){
            column_copy(query, 0, arena), column_rectangle(db, query, 1), query_integer(query, 2)};
    return all;
}

void db_areas_put(struct db *db, const struct area *row)
{
    struct arena arena = {0};
    DB_RUN(db,
           "INSERT INTO areas VALUES (?1, ?2, ?3) ON CONFLICT (name) DO UPDATE SET rectangle = ?2, "
           "epoch = ?3",
           db_text(row->name), db_text(rectangle_format(&arena, &row->rectangle)),
           db_integer(row->epoch));
    arena_free(&arena);
}

bool db_areas_delete(struct db *db, const char *name)
{
    DB_RUN(db, "DELETE FROM areas WHERE name = ?", db_text(name));
    return db_changes(db) > 0;
}

void db_tickets_add(struct db *db, const struct digest *hash, const char *character,
                    int64_t expires_at, int64_t now)
{
    DB_RUN(db, "DELETE FROM tickets WHERE expires_at <= ?", db_integer(now));
    DB_RUN(db, "INSERT INTO tickets VALUES (?, ?, ?)", db_blob(hash, sizeof *hash),
           db_text(character), db_integer(expires_at));
}

static struct character_ids read_ids(struct query *query, struct arena *arena)
{
    struct character_ids ids = {0};
    while (query_next(query))
        *ARENA_PUSH(arena, ids) = column_copy(query, 0, arena);
    return ids;
}

const char *db_tickets_find(struct db *db, struct arena *arena, const struct digest *hash,
                            int64_t now)
{
    const struct character_ids ids =
        read_ids(DB_QUERY(db, "SELECT \"character\" FROM tickets WHERE hash = ? AND expires_at > ?",
                          db_blob(hash, sizeof *hash), db_integer(now)),
                 arena);
    return ids.count ? ids.items[0] : NULL;
}

void db_tickets_delete(struct db *db, const struct digest *hash)
{
    DB_RUN(db, "DELETE FROM tickets WHERE hash = ?", db_blob(hash, sizeof *hash));
}

void db_tickets_delete_for(struct db *db, const char *character)
{
    DB_RUN(db, "DELETE FROM tickets WHERE \"character\" = ?", db_text(character));
}

void db_players_put(struct db *db, const char *character, int64_t login, int64_t server,
                    int64_t now)
{
    DB_RUN(db,
           "INSERT INTO players VALUES (?1, ?2, ?3, ?4)"
           " ON CONFLICT (\"character\") DO UPDATE SET login = ?2, server = ?3, seen_at = ?4",
           db_text(character), db_integer(login), db_integer(server), db_integer(now));
}

bool db_players_delete(struct db *db, const char *character, int64_t login)
{
    DB_RUN(db, "DELETE FROM players WHERE \"character\" = ? AND login = ?", db_text(character),
           db_integer(login));
    return db_changes(db) > 0;
}

void db_players_renew(struct db *db, int64_t server, int64_t now)
{
    DB_RUN(db, "UPDATE players SET seen_at = ? WHERE server = ?", db_integer(now),
           db_integer(server));
}

struct character_ids db_players_expire(struct db *db, struct arena *arena, int64_t before)
{
    return read_ids(DB_QUERY(db, "DELETE FROM players WHERE seen_at < ? RETURNING \"character\"",
                             db_integer(before)),
                    arena);
}

int64_t db_guests_count(struct db *db)
{
    return DB_RUN(db, "SELECT count(*) FROM guests");
}

bool db_guests_has(struct db *db, const char *character)
{
    return DB_RUN(db, "SELECT 1 FROM guests WHERE \"character\" = ?", db_text(character));
}

void db_guests_add(struct db *db, const char *character, int64_t now)
{
    DB_RUN(db, "INSERT INTO guests VALUES (?, ?)", db_text(character), db_integer(now));
}

void db_guests_renew(struct db *db, const char *character, int64_t now)
{
    DB_RUN(db, "UPDATE guests SET seen_at = ? WHERE \"character\" = ?", db_integer(now),
           db_text(character));
}

struct character_ids db_guests_expire(struct db *db, struct arena *arena, int64_t before)
{
    return read_ids(
        DB_QUERY(db,
                 "DELETE FROM guests WHERE \"character\" IN (SELECT \"character\" FROM guests"
                 " WHERE seen_at < ? AND \"character\" NOT IN (SELECT \"character\" FROM players)"
                 " LIMIT 100) RETURNING \"character\"",
                 db_integer(before)),
        arena);
}
