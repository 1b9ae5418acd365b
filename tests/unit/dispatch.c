/* The dispatcher, on a real site, with operations of kinds that no real route has yet. */
#include "base/os/socket_address.h"
#include "handlers/api/protocol.h"
#include "handlers/routes.h"
#include "handlers/site.h"
#include "server/access/audit.h"
#include "tests/support/scratch.h"
#include "tests/support/unit.h"

#include <unistd.h>

#define OK(expression) assert_string_equal((expression).detail, "")

struct test_site {
    struct arena arena;
    const char *folder;
    struct settings settings;
    struct log log;
    struct site *site;
    struct route_table routes;
};

static struct problem do_nothing(struct call *call UNUSED, const void *input UNUSED,
                                 void *output UNUSED)
{
    return NO_PROBLEM;
}

static struct problem refuse_job(void *context UNUSED, struct transaction *transaction UNUSED)
{
    return problem_of(PROBLEM_NAME_TAKEN, "the job refuses");
}

static struct problem await_job(struct call *call, const void *input UNUSED, void *output UNUSED)
{
    struct job *job = arena_alloc(call->arena, 1, sizeof *job);
    *job = (struct job){.run = refuse_job, .completion = call_await(call)};
    store_submit(call->app->services.store, job);
    return NO_PROBLEM;
}

static struct problem insert_invalid_row(void *context UNUSED, struct transaction *transaction)
{
    db_audit_add(transaction->db, &(struct audit_row){.action = NULL});
    return NO_PROBLEM;
}

static struct problem break_constraint(struct call *call, const void *input UNUSED,
                                       void *output UNUSED)
{
    return store_run(call->app->services.store, insert_invalid_row, NULL);
}

#define POST(row) .method = "POST", .path = "/" row, .name = row, .protocol = &api_protocol

static const struct operation operations[] = {
    {POST("at_once"), .role = ROLE_ADMIN, .run = do_nothing},
    {POST("awaited"), .role = ROLE_PUBLISHER, .run = await_job},
    {POST("on_worker"), .role = ROLE_ADMIN, .on_worker = true, .run = do_nothing},
    {POST("buggy"), .on_worker = true, .run = break_constraint},
    OPERATIONS_END,
};
static const struct route_group groups[] = {{"Test", operations}, {0}};

static void start(struct test_site *test)
{
    *test = (struct test_site){.routes = route_table};
    test->folder = scratch_folder(&test->arena);
    settings_init(&test->settings);
    OK(settings_set(&test->settings, "server.data", test->folder));
    OK(settings_set(&test->settings, "server.listen", "127.0.0.1:0"));
    test->log = (struct log){tmpfile(), &system_clock, LOG_ERROR};
    OK(site_open(&test->settings, &test->log, &test->site));
    test->routes.groups = groups;
    test->site->routes = &test->routes;
    OK(app_start(test->site->app));
}

static void stop(struct test_site *test)
{
    site_close(test->site);
    fclose(test->log.stream);
    settings_free(&test->settings);
    OK(file_remove(test->folder));
    arena_free(&test->arena);
}

/* Returns the reply's status. */
static long post(struct test_site *test, const char *path, const char *token)
{
    struct address host;
    assert_true(address_parse(span_of("127.0.0.1"), &host));
    const long port = strtol(strrchr(http_url(test->site->http), ':') + 1, NULL, 10);
    const struct socket_address server = address_to_socket(&host, (uint16_t)port);
    const int connection = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(connect(connection, &server.any, server.length), 0);
    dprintf(connection, "POST %s HTTP/1.0\r\nAuthorization: Bearer %s\r\n\r\n", path, token);
    char reply[1024] = "";
    assert_true(recv(connection, reply, sizeof reply - 1, MSG_WAITALL) > 0);
    close(connection);
    return strtol(reply + strlen("HTTP/1.1 "), NULL, 10);
}

TEST(audit_log_has_each_change_on_whichever_thread_its_row_asks_to_run)
{
    struct test_site test;
    start(&test);
    char token[TOKEN_SECRET_SIZE];
    OK(tokens_create(test.site->app->tokens, &(struct token){.role = ROLE_ADMIN, .name = ""},
                     token));
    assert_int_equal(post(&test, "/at_once", token), 200);
    assert_int_equal(post(&test, "/awaited", token), 409);
    assert_int_equal(post(&test, "/on_worker", token), 200);

    struct db *reader;
    OK(db_open_reader(test.site->app->database, &reader));
    const struct audit_rows rows = audit_list(reader, &test.arena, 0, 10);
    db_close(reader);
    const char *log = "";
    for (size_t i = 0; i < rows.count; i++)
        log = arena_format(&test.arena, "%s %s; %s", rows.items[i].action, rows.items[i].outcome,
                           log);
    assert_string_equal(log, "at_once done; awaited name_taken; on_worker done; ");
    stop(&test);
}

TEST(bug_in_a_query_is_a_500_and_a_log_line)
{
    struct test_site test;
    start(&test);
    assert_int_equal(post(&test, "/buggy", ""), 500);
    char log[2048] = "";
    fflush(test.log.stream);
    assert_true(pread(fileno(test.log.stream), log, sizeof log - 1, 0) > 0);
    assert_non_null(strstr(log, "POST /buggy: internal"));
    assert_non_null(strstr(log, "constraint"));
    stop(&test);
}

RUN_TESTS(cmocka_unit_test(audit_log_has_each_change_on_whichever_thread_its_row_asks_to_run),
          cmocka_unit_test(bug_in_a_query_is_a_500_and_a_log_line))
