#include "db/shared/settings.h"

#include "db/query.h"

bool db_settings_replace(struct db *db, const char *name, const char *value)
{
    DB_RUN(db, "INSERT INTO settings VALUES (?, ?) ON CONFLICT DO NOTHING", db_text(name),
           db_text(value));
    return DB_RUN(db, "UPDATE settings SET value = ?2 WHERE name = ?1 AND value != ?2 RETURNING 1",
                  db_text(name), db_text(value));
}
