#include "db/query.h"
#include "db/sqlite/sqlite.h"

#include <string.h>

void db_check_structure(struct db *db, void (*fault)(void *context, const char *text),
                        void *context)
{
    struct query *query = DB_QUERY(db, "PRAGMA integrity_check");
    while (query_next(query))
        if (strcmp(query_text(query, 0), "ok") != 0)
            fault(context, query_text(query, 0));
    query =
        DB_QUERY(db, "SELECT format('a row of %s refers to a missing row of %s', \"table\", parent)"
                     " FROM pragma_foreign_key_check");
    while (query_next(query))
        fault(context, query_text(query, 0));
}
