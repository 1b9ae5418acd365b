#include "db/postgres/connection.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/os/system.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_AWAITED_BYTES = 4 * 1024 * 1024,
};

/* Every query is written for an index, and tables grow faster than their statistics follow. */
static const char session_settings[] =
    "SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off;"
    "SET plan_cache_mode = force_generic_plan; SET idle_in_transaction_session_timeout = 0;"
    "SET client_min_messages = error;"
    "SELECT set_config('synchronous_commit', 'on', false)"
    " WHERE current_setting('synchronous_commit') = 'off'";

/* libpq's messages have several lines. */
static struct problem problem_from(enum problem_code code, const char *message)
{
    struct buffer line = {0};
    for (struct span rest = span_of(message), part; span_split(&rest, '\n', &part);)
        if (span_trim(part).length)
            buffer_format(&line, "%s%.*s", line.length ? " " : "", SPAN_ARGUMENTS(span_trim(part)));
    const struct problem problem = problem_of(code, "%s", buffer_text(&line));
    buffer_free(&line);
    return problem;
}

void postgres_disconnect(struct postgres *postgres)
{
    PQfinish(postgres->connection);
    postgres->connection = NULL;
    postgres->awaited_count = postgres->awaited_bytes = 0;
    TABLE_EACH (slot, &postgres->statements) {
        struct statement *statement = slot->pointer;
        statement->is_prepared = statement->is_awaited = false;
    }
}

static void fail_connection(struct postgres *postgres, const char *reason)
{
    db_fail(&postgres->db, problem_from(PROBLEM_UNAVAILABLE,
                                        reason ? reason : PQerrorMessage(postgres->connection)));
    postgres_disconnect(postgres);
}

/* Also closes the connection if the error has ended it. */
static void fail_statement(struct postgres *postgres, const PGresult *result)
{
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *severity = PQresultErrorField(result, PG_DIAG_SEVERITY_NONLOCALIZED);
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    if (!state || !severity || strcmp(severity, "ERROR") != 0) {
        fail_connection(postgres, message);
        return;
    }
    /* The classes 22 and 23 are invalid values and broken constraints. */
    const bool is_bug = state[0] == '2' && (state[1] == '2' || state[1] == '3');
    db_fail(&postgres->db, problem_from(is_bug ? PROBLEM_INTERNAL : PROBLEM_UNAVAILABLE, message));
}

/* Returns NULL at the end of a statement's results, and if the connection is or gets closed. */
static PGresult *next_result(struct postgres *postgres)
{
    while (postgres->connection) {
        PGconn *connection = postgres->connection;
        if (!PQisBusy(connection))
            return PQgetResult(connection);
        const int unsent = PQflush(connection);
        /* Sending also reads. */
        if (unsent >= 0 && !PQisBusy(connection))
            continue;
        struct pollfd socket = {PQsocket(connection), unsent ? POLLIN | POLLOUT : POLLIN, 0};
        const int ready =
            unsent < 0 ? 1 : poll(&socket, 1, postgres->patience ? (int)postgres->patience : -1);
        if (!ready)
            fail_connection(postgres, "PostgreSQL does not answer");
        else if (unsent < 0 || !PQconsumeInput(connection))
            fail_connection(postgres, NULL);
    }
    return NULL;
}

static bool has_succeeded(struct postgres *postgres, const PGresult *result)
{
    const ExecStatusType status = PQresultStatus(result);
    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK)
        return true;
    if (status != PGRES_PIPELINE_ABORTED && postgres->connection)
        fail_statement(postgres, result);
    return false;
}

static void take_result(struct postgres *postgres, struct statement *statement, bool prepares)
{
    PGresult *result = next_result(postgres);
    const bool succeeded = has_succeeded(postgres, result);
    PQclear(next_result(postgres));
    if (prepares || !succeeded) {
        statement->is_prepared &= !prepares || succeeded;
        PQclear(result);
        return;
    }
    const char *command = PQcmdStatus(result);
    if (strncmp(command, "INSERT", 6) == 0 || strncmp(command, "UPDATE", 6) == 0 ||
        strncmp(command, "DELETE", 6) == 0) {
        postgres->changes = strtoll(PQcmdTuples(result), NULL, 10);
        postgres->changed |= postgres->changes > 0;
    }
    PQclear(statement->result);
    statement->result = result;
}

void postgres_await(struct postgres *postgres)
{
    if (!postgres->awaited_count)
        return;
    if (!PQpipelineSync(postgres->connection))
        fail_connection(postgres, NULL);
    for (size_t i = 0; i < postgres->awaited_count; i++) {
        postgres->awaited[i].statement->is_awaited = false;
        take_result(postgres, postgres->awaited[i].statement, postgres->awaited[i].prepares);
    }
    postgres->awaited_count = postgres->awaited_bytes = 0;
    PGresult *end = next_result(postgres);
    if (postgres->connection && PQresultStatus(end) != PGRES_PIPELINE_SYNC)
        fail_connection(postgres, PQresultErrorField(end, PG_DIAG_MESSAGE_PRIMARY));
    PQclear(end);
}

void postgres_run_script(struct postgres *postgres, const char *sql)
{
    postgres_await(postgres);
    if (db_has_failed(&postgres->db))
        return;
    if (!PQexitPipelineMode(postgres->connection) || !PQsendQuery(postgres->connection, sql))
        fail_connection(postgres, NULL);
    for (PGresult *result; (result = next_result(postgres)); PQclear(result))
        has_succeeded(postgres, result);
    if (postgres->connection && !PQenterPipelineMode(postgres->connection))
        fail_connection(postgres, NULL);
}

static void ignore_notice(void *context, const char *message)
{
    (void)context;
    (void)message;
}

static void open_connection(struct postgres *postgres)
{
    /* The URL overrides what stands before it. The times are short, so that a server soon turns to
     * another host of the URL. */
    static const char *const keywords[] = {
        "connect_timeout",  "keepalives_idle",           "keepalives_interval",
        "tcp_user_timeout", "fallback_application_name", "target_session_attrs",
        "dbname",           "client_encoding",           NULL};
    const char *const values[] = {"3",          "5",           "1",    "10000", "muster",
                                  "read-write", postgres->url, "UTF8", NULL};
    postgres->connection = PQconnectdbParams(keywords, values, true);
    if (PQstatus(postgres->connection) != CONNECTION_OK ||
        PQsetnonblocking(postgres->connection, true) != 0) {
        fail_connection(postgres, NULL);
        return;
    }
    PQsetNoticeProcessor(postgres->connection, ignore_notice, NULL);
    postgres_run_script(postgres, session_settings);
    if (postgres->prepare_session && !db_has_failed(&postgres->db))
        postgres->prepare_session(postgres);
    if (db_failure(&postgres->db).code)
        postgres_disconnect(postgres);
}

void postgres_connect(struct postgres *postgres)
{
    if (postgres->in_transaction || postgres->awaited_count || db_has_failed(&postgres->db))
        return;
    /* All that the database sends to an idle connection is that it closes it. */
    if (postgres->connection &&
        poll(&(struct pollfd){PQsocket(postgres->connection), POLLIN, 0}, 1, 0) > 0)
        postgres_disconnect(postgres);
    if (postgres->connection)
        return;
    const int64_t start = system_steady_time();
    if (start < postgres->paused_until) {
        db_fail(&postgres->db, postgres->connect_failure);
        return;
    }
    open_connection(postgres);
    /* While every attempt has to time out, the thread gets half of its time for other work. */
    const int64_t end = system_steady_time();
    if (!postgres->connection && end - start > SECOND) {
        postgres->paused_until = end + (end - start);
        postgres->connect_failure = postgres->db.failure;
    }
}

static void note_sent(struct postgres *postgres, struct statement *statement, bool prepares,
                      bool is_sent)
{
    if (!is_sent) {
        fail_connection(postgres, NULL);
        return;
    }
    statement->is_prepared = statement->is_awaited = true;
    postgres->awaited[postgres->awaited_count].statement = statement;
    postgres->awaited[postgres->awaited_count++].prepares = prepares;
}

void postgres_send(struct postgres *postgres, struct statement *statement, const char *sql,
                   const struct parameters *parameters)
{
    if (postgres->awaited_count + 2 > MAX_AWAITED || postgres->awaited_bytes > MAX_AWAITED_BYTES)
        postgres_await(postgres);
    if (!postgres->connection)
        db_fail(&postgres->db, problem_of(PROBLEM_UNAVAILABLE, "the connection has broken"));
    if (db_has_failed(&postgres->db))
        return;
    for (int i = 0; i < parameters->count; i++)
        postgres->awaited_bytes += (size_t)parameters->lengths[i];
    if (!statement->is_prepared) {
        struct buffer numbered = {0};
        note_sent(postgres, statement, true,
                  PQsendPrepare(postgres->connection, statement->name,
                                parameters_number(&numbered, sql), parameters->count,
                                parameters->types));
        buffer_free(&numbered);
    }
    if (postgres->connection)
        note_sent(postgres, statement, false,
                  PQsendQueryPrepared(postgres->connection, statement->name, parameters->count,
                                      parameters->values, parameters->lengths, parameters->formats,
                                      1));
}
