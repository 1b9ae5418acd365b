/* One connection to PostgreSQL. For the files of db/postgres/ alone.
 *
 * Statements are sent in libpq's pipeline mode. Their results are read only when a caller needs
 * one, so a batch of inserts and its commit share one round trip. */
#pragma once

#include "base/table.h"
#include "db/engine.h"
#include "db/postgres/parameters.h"

enum {
    MAX_AWAITED = 512,
};

struct statement {
    struct query query; /* first */
    char name[24];
    bool has_rows;
    bool is_prepared; /* on the present connection */
    bool is_awaited;
    PGresult *result;
    int row;
};

struct postgres {
    struct db db; /* first */
    char *url;
    PGconn *connection;   /* or NULL */
    int64_t patience;     /* how many milliseconds the database may be silent, or 0 for any time */
    int64_t paused_until; /* no connection is tried before this time */
    struct problem connect_failure;
    /* Optional. Runs on each new connection, and may fail it. */
    void (*prepare_session)(struct postgres *postgres);

    struct table statements; /* by the address of their SQL */
    /* What has been sent and not yet answered, oldest first. */
    struct {
        struct statement *statement;
        bool prepares;
    } awaited[MAX_AWAITED];
    size_t awaited_count;
    size_t awaited_bytes;
    /* What db_append() has been given since the last statement. */
    const char *gathered_sql;
    struct gathered_rows gathered;

    /* A transaction is begun by its first statement, so one that reads nothing needs no database.
     */
    enum {
        BEGIN_NOTHING,
        BEGIN_READING,
        BEGIN_LOCKED,
        BEGIN_UNLOCKED,
    } to_begin;
    bool in_transaction;
    bool changed;
    int64_t changes;
};

/* connection.c. Each of these fails the transaction where it cannot do its work. */

/* Makes sure of a connection, unless a transaction or a statement is under way. */
void postgres_connect(struct postgres *postgres);
void postgres_disconnect(struct postgres *postgres);
/* Queues a statement, and prepares it if need be. */
void postgres_send(struct postgres *postgres, struct statement *statement, const char *sql,
                   const struct parameters *parameters);
/* Reads the results of all that was sent. */
void postgres_await(struct postgres *postgres);
void postgres_run_script(struct postgres *postgres, const char *sql);

/* migrate.c */

/* Fails the transaction unless the database has this program's format. */
void postgres_require_format(struct postgres *postgres);
/* Starts a transaction, and in it makes the tables in a database that must be empty. */
void postgres_begin_creating(struct db *db);
/* Closes the connection, and adds to a problem which database it was. */
struct problem postgres_give_up(struct db *db, struct problem problem);
