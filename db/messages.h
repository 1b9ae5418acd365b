/* What the admin has to say to the players. */
#pragma once

#include "db/db.h"

/* NULL for one that was never set. */
struct messages {
    const char *welcome;
    const char *of_the_day;
};

struct messages db_messages_get(struct db *db, struct arena *arena);
/* Leaves one that is NULL as it is. */
void db_messages_set(struct db *db, const struct messages *messages);
