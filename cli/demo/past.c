#include "cli/demo/past.h"

#include "cli/demo/authors.h"

#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

/* The server is down once, so that the history has a gap to show. */
#define OUTAGE_AGO (4 * DAY + 7 * HOUR)
#define OUTAGE_LENGTH (5 * HOUR)

struct past {
    struct cast *cast;
    const struct settings *settings;
    struct manual_clock clock;
    struct log log;
    struct app *app; /* NULL while it is down */
    bool *present;   /* for each player */
    bool introduced[STORY_SPECIES];
    sem_t finished;
};

struct turn {
    struct completion completion;
    sem_t *finished;
    struct report report;
    struct receipt receipt;
    struct arena arena;
};

static void finish_turn(struct completion *completion)
{
    sem_post(CONTAINER_OF(completion, struct turn, completion)->finished);
}

/* With no problem, the turn's completion is to come. */
static struct problem start_turn(struct past *past, struct player *player, bool playing,
                                 struct turn *turn)
{
    const struct caller caller = {player->address, clock_now(&past->clock.clock)};
    *turn = (struct turn){.completion.done = finish_turn, .finished = &past->finished};
    if (!playing) {
        peers_leave(past->app->peers, &player->id);
        census_leave(past->app->census, &player->id, &caller, &turn->arena, &turn->completion);
        return NO_PROBLEM;
    }
    const struct registration registration = cast_registration(past->cast, player, caller.now.wall);
    struct lease lease;
    TRY(peers_register(past->app->peers, &registration, &caller, &turn->arena, &lease));
    cast_advance(past->cast, player, caller.now.wall);
    turn->report = cast_report(past->cast, player, &turn->arena);
    census_report(past->app->census, &turn->report, &caller, &turn->arena, &turn->receipt,
                  &turn->completion);
    return NO_PROBLEM;
}

/* Everybody calls at once, so that they share a few commits. */
static struct problem play_round(struct past *past)
{
    struct turn *turns = memory_alloc(past->cast->count, sizeof *turns);
    struct problem problem = NO_PROBLEM;
    size_t awaited = 0;
    for (size_t i = 0; i < past->cast->count && !problem.code; i++) {
        struct player *player = &past->cast->players[i];
        const bool playing = cast_is_playing(past->cast, player, past->clock.wall);
        if (playing || past->present[i]) {
            problem = start_turn(past, player, playing, &turns[i]);
            awaited += !problem.code;
        }
        past->present[i] = playing;
    }
    while (awaited)
        awaited -= sem_wait(&past->finished) == 0;
    for (size_t i = 0; i < past->cast->count; i++) {
        if (!problem.code)
            problem = turns[i].completion.problem;
        arena_free(&turns[i].arena);
    }
    free(turns);
    return problem;
}

static struct problem play_period(struct past *past)
{
    const int64_t interval = past->settings->census.interval;
    const int64_t into_outage = past->clock.wall - (past->cast->day_zero - OUTAGE_AGO);
    if (into_outage >= 0 && into_outage < OUTAGE_LENGTH) {
        app_close(past->app);
        past->app = NULL;
        manual_clock_advance(&past->clock, interval);
        return NO_PROBLEM;
    }
    if (!past->app)
        TRY(app_open(past->settings, &past->log, "", &past->app));
    const double day = (double)(past->clock.wall - past->cast->day_zero) / DAY;
    TRY(authors_introduce(past->app, day, past->introduced));
    manual_clock_advance(&past->clock, interval - SECOND);
    TRY(play_round(past));
    manual_clock_advance(&past->clock, SECOND);
    store_wait_idle(past->app->services.store);
    return NO_PROBLEM;
}

static struct problem play_periods(struct past *past)
{
    const int64_t interval = past->settings->census.interval;
    const int64_t from = past->clock.wall;
    const bool on_terminal = isatty(STDERR_FILENO);
    int64_t shown = -1;
    for (int64_t now; past->clock.wall + interval <= (now = clock_now(&system_clock).wall);) {
        TRY(play_period(past));
        const int64_t percent = 100 * (past->clock.wall - from) / (now - from);
        const int64_t step = on_terminal ? percent : percent / 25;
        if (step != shown)
            fprintf(stderr, "simulating the past: %d%%%c", (int)percent, on_terminal ? '\r' : '\n');
        shown = step;
    }
    fprintf(stderr, "simulating the past: done\n");
    return NO_PROBLEM;
}

struct problem past_play(struct cast *cast, const struct settings *settings, int64_t from)
{
    struct past past = {.cast = cast, .settings = settings};
    manual_clock_start(&past.clock, clock_floor(from, settings->census.interval));
    past.log = (struct log){stderr, &past.clock.clock, LOG_WARNING};
    past.present = memory_alloc(cast->count, sizeof *past.present);
    sem_init(&past.finished, 0, 0);
    const struct problem problem = play_periods(&past);
    app_close(past.app);
    sem_destroy(&past.finished);
    free(past.present);
    return problem;
}
