/* The welcome message and the message of the day. */
#pragma once

#include "db/db.h"

/* A message that was never set is NULL. */
struct messages {
    const char *welcome;
    const char *of_the_day;
};

struct messages db_messages_get(struct db *db, struct arena *arena);
/* Sets the messages that are not NULL. */
void db_messages_set(struct db *db, const struct messages *messages);
