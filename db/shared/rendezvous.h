/* The UDP ports of the servers that share a database. Times are by the database's clock. */
#pragma once

#include "db/db.h"

struct rendezvous_row {
    uint16_t number;
    const char *address;
};

struct rendezvous_rows {
    struct rendezvous_row *items;
    size_t count;
};

/* Notes that the address is alive for that many more seconds, and returns its number. An address
 * keeps its number until it has been gone for a day. This needs the write lock. */
uint16_t db_rendezvous_renew(struct db *db, const char *address, int64_t seconds);

/* Lists those that are alive, by number, in the arena. */
struct rendezvous_rows db_rendezvous_alive(struct db *db, struct arena *arena);
