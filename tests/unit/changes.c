/* Test, write, commit, apply: what a real app's memory does around its transactions. */
#include "base/random.h"
#include "server/app.h"
#include "server/armorial/edit.h"
#include "server/species/catalog.h"
#include "tests/support/scratch.h"
#include "tests/support/unit.h"

#include "db/sqlite/sqlite.h"
#include <semaphore.h>

#define START INT64_C(1767614400000)
#define OK(expression) assert_string_equal((expression).detail, "")

struct sent_report {
    struct arena arena;
    struct sent_report *earlier;
    struct completion completion;
    struct receipt receipt;
    struct report report;
    struct reported_species species;
    struct counter births;
};

struct test_server {
    struct arena arena;
    const char *folder;
    struct settings settings;
    struct manual_clock clock;
    struct log log;
    struct app *app;
    struct sent_report *sent;
};

/* With `original`, it starts from a copy of that server's database, and so has its secret. */
static void start(struct test_server *server, const struct test_server *original)
{
    *server = (struct test_server){0};
    server->folder = scratch_folder(&server->arena);
    if (original) {
        struct db *reader;
        OK(db_open_reader(original->app->database, &reader));
        OK(db_copy(reader, arena_format(&server->arena, "%s/muster.db", server->folder)));
        db_close(reader);
    }
    settings_init(&server->settings);
    OK(settings_set(&server->settings, "server.data", server->folder));
    OK(settings_set(&server->settings, "census.min_gap", "0"));
    OK(settings_set(&server->settings, "census.stale_after", "0"));
    OK(settings_set(&server->settings, "peers.max_per_address", "2"));
    manual_clock_start(&server->clock, START);
    server->log = (struct log){tmpfile(), &server->clock.clock, LOG_ERROR};
    OK(app_open(&server->settings, &server->log, "", &server->app));
    OK(app_start(server->app));
}

static void stop(struct test_server *server)
{
    app_close(server->app);
    for (struct sent_report *sent = server->sent; sent; sent = sent->earlier)
        arena_free(&sent->arena);
    fclose(server->log.stream);
    settings_free(&server->settings);
    OK(file_remove(server->folder));
    arena_free(&server->arena);
}

static void ignore(struct completion *completion)
{
    (void)completion;
}

static struct caller caller_at(const struct test_server *server, uint8_t host)
{
    return (struct caller){{{[10] = 0xff, 0xff, 198, 18, 0, host}}, clock_now(server->log.clock)};
}

/* Its outcome is there after store_wait_idle(). */
static const struct sent_report *send_report(struct test_server *server, uint8_t peer, uint8_t host,
                                             int64_t tick, const char *species, int64_t population)
{
    struct sent_report *sent = arena_alloc(&server->arena, 1, sizeof *sent);
    /* The store's thread allocates from a report's arena, so each report has its own. */
    struct arena *arena = &sent->arena;
    sent->earlier = server->sent;
    server->sent = sent;
    sent->completion.done = ignore;
    sent->births = (struct counter){"births", population / 2};
    sent->species = (struct reported_species){{species, species}, population, {&sent->births, 1}};
    sent->report =
        (struct report){{{peer}}, {{1, peer % 2}, 2}, .tick = tick, .species = {&sent->species, 1}};
    const struct caller caller = caller_at(server, host);
    census_report(server->app->census, &sent->report, &caller, arena, &sent->receipt,
                  &sent->completion);
    return sent;
}

static void send_leaving(struct test_server *server, uint8_t peer)
{
    struct completion *completion = arena_alloc(&server->arena, 1, sizeof *completion);
    completion->done = ignore;
    const struct caller caller = caller_at(server, peer);
    census_leave(server->app->census, &(struct uuid){{peer}}, &caller, &server->arena, completion);
}

static const char *totals_of(struct test_server *server)
{
    const struct ranking_page live = ranking_read(species_catalog_ranking(server->app->catalog),
                                                  &(struct ranking_scope){.arena = &server->arena},
                                                  &(struct ranking_query){.limit = 100});
    const char *text = arena_format(&server->arena, "%d peers", (int)live.summary.peers);
    for (size_t i = 0; i < live.species.count; i++)
        text = arena_format(&server->arena, "%s, %s %d", text, live.species.items[i].name.shown,
                            (int)live.species.items[i].population);
    return text;
}

/* Keeps the store's thread busy, so that the jobs submitted meanwhile share one transaction. */
struct pause {
    struct job job;
    struct completion completion;
    sem_t entered;
    sem_t resumed;
};

static struct problem wait_for_resume(void *context, struct transaction *transaction)
{
    (void)transaction;
    struct pause *pause = context;
    sem_post(&pause->entered);
    sem_wait(&pause->resumed);
    return NO_PROBLEM;
}

static void pause_store(struct test_server *server, struct pause *pause)
{
    *pause = (struct pause){{wait_for_resume, pause, &pause->completion}, {.done = ignore}};
    sem_init(&pause->entered, 0, 0);
    sem_init(&pause->resumed, 0, 0);
    store_submit(server->app->services.store, &pause->job);
    sem_wait(&pause->entered);
}

static void resume_store(struct test_server *server, struct pause *pause)
{
    sem_post(&pause->resumed);
    store_wait_idle(server->app->services.store);
}

TEST(report_is_tested_against_the_earlier_ones_of_its_transaction)
{
    struct test_server server;
    start(&server, NULL);
    struct pause pause;
    pause_store(&server, &pause);
    const struct sent_report *first = send_report(&server, 1, 1, 5, "fern", 10);
    const struct sent_report *repeat = send_report(&server, 1, 1, 5, "fern", 10);
    const struct sent_report *stale = send_report(&server, 1, 1, 4, "fern", 99);
    const struct sent_report *newer = send_report(&server, 1, 1, 6, "fern", 12);
    const struct sent_report *neighbour = send_report(&server, 2, 1, 1, "moss", 3);
    const struct sent_report *one_too_many = send_report(&server, 3, 1, 1, "moss", 50);
    const struct sent_report *moved = send_report(&server, 2, 9, 2, "moss", 4);
    const struct sent_report *in_freed_slot = send_report(&server, 4, 1, 1, "moss", 100);
    send_leaving(&server, 4);
    assert_string_equal(totals_of(&server), "0 peers");
    resume_store(&server, &pause);

    OK(first->completion.problem);
    assert_false(first->receipt.duplicate);
    assert_true(repeat->receipt.duplicate);
    assert_int_equal(stale->completion.problem.code, PROBLEM_STALE_TICK);
    OK(newer->completion.problem);
    OK(neighbour->completion.problem);
    assert_int_equal(one_too_many->completion.problem.code, PROBLEM_TOO_MANY_PEERS);
    OK(moved->completion.problem);
    OK(in_freed_slot->completion.problem);
    assert_string_equal(totals_of(&server), "2 peers, fern 12, moss 4");
    stop(&server);
}

static struct problem fail_transaction(void *context, struct transaction *transaction)
{
    (void)context;
    db_fail_damaged(transaction->db, "test row");
    return NO_PROBLEM;
}

TEST(failed_commit_refuses_all_its_jobs_and_leaves_no_trace_in_memory)
{
    struct test_server server;
    start(&server, NULL);
    send_report(&server, 1, 1, 1, "fern", 10);
    store_wait_idle(server.app->services.store);

    struct pause pause;
    pause_store(&server, &pause);
    const struct sent_report *lost[] = {send_report(&server, 1, 1, 7, "fern", 20),
                                        send_report(&server, 2, 1, 7, "moss", 5)};
    struct completion completion = {.done = ignore};
    struct job failing = {fail_transaction, NULL, &completion};
    store_submit(server.app->services.store, &failing);
    resume_store(&server, &pause);
    for (size_t i = 0; i < COUNT_OF(lost); i++)
        assert_int_equal(lost[i]->completion.problem.code, PROBLEM_UNAVAILABLE);
    assert_string_equal(totals_of(&server), "1 peers, fern 10");

    /* The lost tick, the lost slot and the lost name are all free again. */
    send_report(&server, 1, 1, 2, "fern", 11);
    send_report(&server, 3, 1, 1, "moss", 6);
    store_wait_idle(server.app->services.store);
    assert_string_equal(totals_of(&server), "2 peers, fern 11, moss 6");
    app_close(server.app);
    OK(app_open(&server.settings, &server.log, "", &server.app));
    OK(app_start(server.app));
    assert_string_equal(totals_of(&server), "2 peers, fern 11, moss 6");
    stop(&server);
}

static struct problem announce_and_refuse(void *context, struct transaction *transaction)
{
    (void)context;
    pack_text(transaction_add_change(transaction, CHANGE_MESSAGES), "refused");
    return problem_of(PROBLEM_DENIED, "no");
}

static struct problem announce(void *text, struct transaction *transaction)
{
    pack_text(transaction_add_change(transaction, CHANGE_MESSAGES), text);
    return NO_PROBLEM;
}

static void collect_text(void *seen, const struct change *change)
{
    buffer_add_text(seen, change->data.data);
}

TEST(subscribers_get_changes_in_order_and_none_of_a_refused_job)
{
    struct test_server server;
    start(&server, NULL);
    struct buffer seen = {0};
    store_subscribe(server.app->services.store, CHANGE_MESSAGES, collect_text, &seen);
    struct pause pause;
    pause_store(&server, &pause);
    struct completion completions[3] = {{.done = ignore}, {.done = ignore}, {.done = ignore}};
    struct job jobs[] = {{announce, (char[]){"one "}, &completions[0]},
                         {announce_and_refuse, NULL, &completions[1]},
                         {announce, (char[]){"two"}, &completions[2]}};
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        store_submit(server.app->services.store, &jobs[i]);
    resume_store(&server, &pause);
    assert_string_equal(buffer_text(&seen), "one two");
    assert_int_equal(completions[1].problem.code, PROBLEM_DENIED);
    OK(completions[2].problem);
    buffer_free(&seen);
    stop(&server);
}

static struct problem repeat_change(void *context, struct transaction *transaction)
{
    const struct change *change = context;
    buffer_add(transaction_add_change(transaction, change->kind), change->data.data,
               change->data.length);
    return NO_PROBLEM;
}

static void forward_change(void *follower, const struct change *change)
{
    struct change copy = *change;
    if (store_run(((struct test_server *)follower)->app->services.store, repeat_change, &copy).code)
        abort();
}

static void edit_character(struct test_server *server, struct random *random)
{
    const char *name = arena_format(&server->arena, "knight %d", (int)random_below(random, 30));
    struct property level = {"level", {VALUE_INTEGER, .integer = (int64_t)random_below(random, 9)}};
    struct edit edits[] = {
        {EDIT_PUT, .name = {"squire", "squire"}, .changes = {&level, 1}},
        {random_below(random, 4) ? EDIT_PUT : EDIT_DELETE,
         .id = arena_format(&server->arena, "%d", (int)random_below(random, 8)),
         .kind = KIND_CHARACTER, .name = {name, name}, .template = {"squire", "squire"},
         .hidden = !random_below(random, 5)},
    };
    armorial_edit_now(server->app->armorial, &server->arena, &(struct edits){edits, 2});
}

static void change_at_random(struct test_server *server, struct random *random, int64_t step)
{
    struct app *app = server->app;
    const uint8_t peer = (uint8_t)random_below(random, 12);
    char secret[TOKEN_SECRET_SIZE];
    switch (random_below(random, 12)) {
    case 0:
        send_leaving(server, peer);
        break;
    case 1:
        manual_clock_advance(&server->clock, server->settings.census.interval);
        break;
    case 2:
        OK(tokens_create(app->tokens, &(struct token){.role = ROLE_GAME, .name = "a game"},
                         secret));
        tokens_revoke(app->tokens, peer);
        break;
    case 3:
        OK(rules_add(app->rules,
                     &(struct rule_row){.kind = "max_growth",
                                        .scope = "all",
                                        .value = "500",
                                        .reason = "",
                                        .expires_at = server->clock.wall + peer * MINUTE + 1}));
        rules_remove(app->rules, peer);
        break;
    case 4:
    case 5:
        edit_character(server, random);
        break;
    default:
        send_report(server, peer, peer, step,
                    arena_format(&server->arena, "species %d", (int)random_below(random, 25)),
                    (int64_t)random_below(random, 100));
    }
    store_wait_idle(app->services.store);
}

/* All that the subjects hold in memory, as one text. */
static const char *memory_of(struct test_server *server)
{
    struct arena *arena = &server->arena;
    const char *text = totals_of(server);
    const struct token_list tokens = tokens_list(server->app->tokens, arena);
    for (size_t i = 0; i < tokens.count; i++)
        text = arena_format(arena, "%s, token %d %s", text, (int)tokens.items[i].id,
                            tokens.items[i].name);
    const struct rule_set *rule_set = rules_hold(server->app->rules);
    for (size_t i = 0; i < rule_set->rules.count; i++)
        text = arena_format(arena, "%s, rule %d %s", text, (int)rule_set->rules.items[i]->row.id,
                            rule_set->rules.items[i]->row.value);
    snapshot_release(rule_set);
    for (int id = 0; id < 8; id++) {
        const struct object *object = armorial_get(server->app->armorial, arena, AUDIENCE_GAME,
                                                   arena_format(arena, "%d", id));
        if (object)
            text = arena_format(arena, "%s, %s %d %d", text, object->name.shown, object->hidden,
                                (int)properties_get(&object->properties, "level").integer);
    }
    return text;
}

TEST(second_server_that_gets_only_the_bytes_of_the_changes_has_the_same_memory)
{
    struct test_server writer;
    struct test_server follower;
    start(&writer, NULL);
    start(&follower, &writer);
    for (enum change_kind kind = 0; kind < FIRST_LOCAL_CHANGE; kind++)
        store_subscribe(writer.app->services.store, kind, forward_change, &follower);

    struct random random = {12};
    for (int64_t step = 1; step <= 400; step++) {
        change_at_random(&writer, &random, step);
        assert_string_equal(memory_of(&follower), memory_of(&writer));
    }
    static const char *const parts[] = {"species", "token", "rule", "knight"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_non_null(strstr(memory_of(&follower), parts[i]));
    stop(&writer);
    stop(&follower);
}

RUN_TESTS(
    cmocka_unit_test(report_is_tested_against_the_earlier_ones_of_its_transaction),
    cmocka_unit_test(failed_commit_refuses_all_its_jobs_and_leaves_no_trace_in_memory),
    cmocka_unit_test(subscribers_get_changes_in_order_and_none_of_a_refused_job),
    cmocka_unit_test(second_server_that_gets_only_the_bytes_of_the_changes_has_the_same_memory))
