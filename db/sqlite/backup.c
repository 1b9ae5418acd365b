#include "db/sqlite/backup.h"

#include "db/query.h"
#include "db/sqlite/migrate.h"

void db_backup_wrap(struct db *db)
{
    db_script(db, "CREATE TABLE backup_pieces"
                  " (id INTEGER PRIMARY KEY, path TEXT NOT NULL, bytes BLOB NOT NULL) STRICT");
    db_set_kind(db, DB_BACKUP);
}

void db_backup_unwrap(struct db *db)
{
    db_script(db, "DROP TABLE backup_pieces");
    db_set_kind(db, DB_LIVE);
}

void db_backup_add(struct db *db, const char *path, struct span piece)
{
    DB_RUN(db, "INSERT INTO backup_pieces (path, bytes) VALUES (?, ?)", db_text(path),
           db_blob(piece.data, piece.length));
}

struct problem db_backup_each(struct db *db,
                              struct problem (*take)(void *context, const char *path,
                                                     struct span piece),
                              void *context)
{
    struct query *query =
        DB_QUERY(db, "SELECT ifnull(path, ''), bytes FROM backup_pieces ORDER BY id");
    while (query_next(query))
        TRY(take(context, query_text(query, 0), query_blob(query, 1)));
    return NO_PROBLEM;
}
