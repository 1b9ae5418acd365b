/* Makes and migrates the tables, and keeps a writer from a format that it does not know. */
#include "db/format.h"
#include "db/postgres/connection.h"
#include "db/postgres/locks.h"
#include "db/postgres/postgres.h"
#include "db/shared/transfer.h"

#include <inttypes.h>

#define TABLES "FROM pg_tables WHERE schemaname = current_schema()"

/* Returns the format's version, which is 0 for a database without tables. */
static int64_t read_format(struct db *db)
{
    if (DB_RUN(db, "SELECT 1 " TABLES " AND tablename = 'muster_format'")) {
        const int64_t version = DB_RUN(db, "SELECT version FROM muster_format");
        db_fail(db, db_check_format(version));
        return version;
    }
    struct query *query = DB_QUERY(db, "SELECT tablename " TABLES " ORDER BY 1 LIMIT 1");
    if (query_next(query))
        db_fail(db, problem_of(PROBLEM_UNAVAILABLE,
                               "it is not a Muster database, and has the table \"%s\": "
                               "give Muster an empty database of its own",
                               query_text(query, 0)));
    return 0;
}

void postgres_require_format(struct postgres *postgres)
{
    struct db *db = &postgres->db;
    DB_RUN(db, "SELECT pg_advisory_lock_shared(" LOCK_OF_FORMAT ")");
    const int64_t version = read_format(db);
    if (!version)
        db_fail(db, problem_of(PROBLEM_NOT_FOUND,
                               "it is empty: restore a backup into it, or start a server"));
    if (version < db_newest_format())
        db_fail(db, problem_of(PROBLEM_UNAVAILABLE,
                               "its format %" PRId64 " is older than this program's: use the older "
                               "Muster, or start this one's server, which upgrades it",
                               version));
}

static int64_t begin_migration(struct db *db)
{
    ((struct postgres *)db)->patience = 0;
    postgres_begin_unlocked(db);
    DB_RUN(db, "SELECT pg_advisory_xact_lock(" LOCK_OF_MIGRATION ")");
    return read_format(db);
}

static void migrate(struct db *db, int64_t version)
{
    if (!DB_RUN(db, "SELECT current_setting('server_encoding') IN ('UTF8', 'SQL_ASCII')"))
        db_fail(db, problem_of(PROBLEM_UNAVAILABLE, "its encoding must be UTF8"));
    if (version && !DB_RUN(db, "SELECT pg_try_advisory_xact_lock(" LOCK_OF_FORMAT ")"))
        db_fail(db, problem_of(PROBLEM_UNAVAILABLE,
                               "its format must change from %" PRId64 " to %" PRId64
                               ", but an older server is connected: stop all of those first",
                               version, db_newest_format()));
    db_run_migrations(db, DB_POSTGRES_MIGRATIONS, version);
    DB_RUN(db, "UPDATE muster_format SET version = ?", db_integer(db_newest_format()));
}

static void require_empty(struct db *db, int64_t version)
{
    if (version)
        db_fail(db, problem_of(PROBLEM_ALREADY_EXISTS,
                               "it is not empty, and a restore overwrites nothing: "
                               "create a new database, and name that"));
}

struct problem db_check_empty(const char *location)
{
    struct db *db = postgres_open(location);
    require_empty(db, read_format(db));
    return postgres_give_up(db, db_take_failure(db));
}

struct problem db_check_filled(const char *location)
{
    struct db *db = postgres_open(location);
    postgres_require_format((struct postgres *)db);
    return postgres_give_up(db, db_take_failure(db));
}

void postgres_begin_creating(struct db *db)
{
    require_empty(db, begin_migration(db));
    migrate(db, 0);
}

struct problem postgres_give_up(struct db *db, struct problem problem)
{
    struct arena arena = {0};
    if (problem.code)
        problem =
            problem_of(problem.code, "cannot use %s: %s",
                       postgres_describe_url(&arena, ((struct postgres *)db)->url), problem.detail);
    arena_free(&arena);
    db_close(db);
    return problem;
}

struct problem postgres_open_writer(const char *url, struct db **opened)
{
    struct db *db = postgres_open(url);
    struct postgres *postgres = (struct postgres *)db;
    const int64_t patience = postgres->patience;
    const int64_t version = begin_migration(db);
    if (version < db_newest_format())
        migrate(db, version);
    if (DB_RUN(db,
               "SELECT 1 FROM pg_class, unnest('{SELECT,INSERT,UPDATE,DELETE}'::text[]) AS needed"
               " WHERE relnamespace = to_regnamespace(quote_ident(current_schema()))"
               " AND relkind = 'r' AND NOT has_table_privilege(oid, needed)"))
        db_fail(db, problem_of(PROBLEM_UNAVAILABLE,
                               "permission denied: this user may not write to Muster's tables"));
    postgres_require_format(postgres);
    const struct problem problem = db_commit(db);
    if (problem.code)
        return postgres_give_up(db, problem);
    postgres->patience = patience;
    postgres->prepare_session = postgres_require_format;
    db->is_writer = true;
    *opened = db;
    return NO_PROBLEM;
}
