#include "cli/demo/past.h"

#include "cli/demo/authors.h"

#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

/* The server is down once, so that the history has a gap to show. */
#define OUTAGE_AGO (4 * DAY + 7 * HOUR)
#define OUTAGE_LENGTH (5 * HOUR)

struct past {
    struct simulation *simulation;
    const struct settings *settings;
    struct manual_clock clock;
    struct log log;
    struct app *app;  /* NULL during the outage */
    bool *was_online; /* for each player */
    bool introduced[SCENARIO_SPECIES];
    sem_t finished;
};

struct player_call {
    struct completion completion;
    sem_t *finished;
    struct report report;
    struct receipt receipt;
    struct arena arena;
};

static void finish_call(struct completion *completion)
{
    sem_post(CONTAINER_OF(completion, struct player_call, completion)->finished);
}

/* Starts the player's registration and report, or its leaving if it is not online. On success the
 * call's completion runs later. */
static struct problem start_call(struct past *past, struct player *player, bool online,
                                 struct player_call *call)
{
    const struct caller caller = {player->address, clock_now(&past->clock.clock)};
    *call = (struct player_call){.completion.done = finish_call, .finished = &past->finished};
    if (!online) {
        peers_leave(past->app->peers, &player->id);
        census_leave(past->app->census, &player->id, &caller, &call->arena, &call->completion);
        return NO_PROBLEM;
    }
    const struct registration registration =
        player_registration(past->simulation, player, caller.now.wall);
    struct lease lease;
    TRY(peers_register(past->app->peers, &registration, &caller, &call->arena, &lease));
    player_advance(past->simulation, player, caller.now.wall);
    call->report = player_report(past->simulation, player, &call->arena);
    census_report(past->app->census, &call->report, &caller, &call->arena, &call->receipt,
                  &call->completion);
    return NO_PROBLEM;
}

/* All players call at once, so that their reports share a few commits. */
static struct problem run_player_calls(struct past *past)
{
    struct player_call *calls = memory_alloc(past->simulation->count, sizeof *calls);
    struct problem problem = NO_PROBLEM;
    size_t pending = 0;
    for (size_t i = 0; i < past->simulation->count && !problem.code; i++) {
        struct player *player = &past->simulation->players[i];
        const bool online = player_is_online(past->simulation, player, past->clock.wall);
        if (online || past->was_online[i]) {
            problem = start_call(past, player, online, &calls[i]);
            pending += !problem.code;
        }
        past->was_online[i] = online;
    }
    while (pending)
        pending -= sem_wait(&past->finished) == 0;
    for (size_t i = 0; i < past->simulation->count; i++) {
        if (!problem.code)
            problem = calls[i].completion.problem;
        arena_free(&calls[i].arena);
    }
    free(calls);
    return problem;
}

static struct problem simulate_interval(struct past *past)
{
    const int64_t interval = past->settings->census.interval;
    const int64_t into_outage = past->clock.wall - (past->simulation->day_zero - OUTAGE_AGO);
    if (into_outage >= 0 && into_outage < OUTAGE_LENGTH) {
        app_close(past->app);
        past->app = NULL;
        manual_clock_advance(&past->clock, interval);
        return NO_PROBLEM;
    }
    if (!past->app) {
        TRY(app_open(past->settings, &past->log, "", &past->app));
        TRY(app_start(past->app));
    }
    const double day = (double)(past->clock.wall - past->simulation->day_zero) / DAY;
    TRY(authors_add_species(past->app, day, past->introduced));
    manual_clock_advance(&past->clock, interval - SECOND);
    TRY(run_player_calls(past));
    manual_clock_advance(&past->clock, SECOND);
    store_wait_idle(past->app->services.store);
    return NO_PROBLEM;
}

static struct problem simulate_until_now(struct past *past)
{
    const int64_t interval = past->settings->census.interval;
    const int64_t from = past->clock.wall;
    const bool on_terminal = isatty(STDERR_FILENO);
    int64_t shown = -1;
    for (int64_t now; past->clock.wall + interval <= (now = clock_now(&system_clock).wall);) {
        TRY(simulate_interval(past));
        const int64_t percent = 100 * (past->clock.wall - from) / (now - from);
        const int64_t step = on_terminal ? percent : percent / 25;
        if (step != shown)
            fprintf(stderr, "simulating the past: %d%%%c", (int)percent, on_terminal ? '\r' : '\n');
        shown = step;
    }
    fprintf(stderr, "simulating the past: done\n");
    return NO_PROBLEM;
}

struct problem past_simulate(struct simulation *simulation, const struct settings *settings,
                             int64_t from)
{
    struct past past = {.simulation = simulation, .settings = settings};
    manual_clock_start(&past.clock, clock_floor(from, settings->census.interval));
    past.log = (struct log){stderr, &past.clock.clock, LOG_WARNING};
    past.was_online = memory_alloc(simulation->count, sizeof *past.was_online);
    sem_init(&past.finished, 0, 0);
    const struct problem problem = simulate_until_now(&past);
    app_close(past.app);
    sem_destroy(&past.finished);
    free(past.was_online);
    return problem;
}
