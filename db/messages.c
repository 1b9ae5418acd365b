#include "db/messages.h"

#include "db/columns.h"

struct messages db_messages_get(struct db *db, struct arena *arena)
{
    struct query *query = DB_QUERY(db, "SELECT welcome, of_the_day FROM messages");
    if (!query_next(query))
        return (struct messages){0};
    return (struct messages){column_copy(query, 0, arena), column_copy(query, 1, arena)};
}

void db_messages_set(struct db *db, const struct messages *messages)
{
    DB_RUN(db,
           "UPDATE messages SET welcome = coalesce(?, welcome),"
           " of_the_day = coalesce(?, of_the_day)",
           db_text(messages->welcome), db_text(messages->of_the_day));
}
