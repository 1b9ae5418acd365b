/* Fills a data folder with made-up peers that have registered and reported for the last three
 * samples. Peer n is in channel "room-(n % CHANNELS)", and reports EACH of the SPECIES. Every tenth
 * peer has version 1.5, and the others 1.4.
 *
 *     species_fill FOLDER SPECIES CHANNELS PEERS EACH */
#include "base/random.h"
#include "base/terminal/options.h"
#include "server/app.h"

enum {
    SAMPLES = 3,
    PEERS_PER_BATCH = 200,
};

struct world_size {
    int64_t species;
    int64_t channels;
    int64_t peers;
    int64_t each;
};

struct simulated_peer {
    struct caller caller;
    struct report report;
    struct receipt receipt;
    struct completion completion;
    struct arena arena;
};

static void ignore(struct completion *completion)
{
    (void)completion;
}

static struct problem play(struct app *app, const struct world_size *size, int64_t n, int64_t tick,
                           struct simulated_peer *peer)
{
    static struct counter counters[] = {{"births", 7}, {"starved", 4}, {"killed", 3}};
    struct arena *arena = &peer->arena;
    const char *channel = arena_format(arena, "room-%d", (int)(n % size->channels));
    struct report *report = &peer->report;
    *report = (struct report){
        .version = {{1, n % 10 == 9 ? 5 : 4}, 2, ""}, .channel = {channel, channel}, .tick = tick};
    memcpy(&report->peer, &n, sizeof n);
    for (int64_t i = 0; i < size->each; i++) {
        const char *name =
            arena_format(arena, "species-%d", (int)((n * size->each + i) % size->species));
        const uint64_t population =
            1 + random_mix((uint64_t)((n * size->each + i) * SAMPLES + tick)) % 200;
        *ARENA_PUSH(arena, report->species) = (struct reported_species){
            {name, name}, (int64_t)population, {counters, COUNT_OF(counters)}};
    }

    peer->caller.now = clock_now(app->services.clock);
    address_parse(span_of(arena_format(arena, "198.18.%d.%d", (int)(n >> 8), (int)(n & 255))),
                  &peer->caller.address);
    peer->completion.done = ignore;
    census_report(app->census, report, &peer->caller, arena, &peer->receipt, &peer->completion);
    const struct registration registration = {report->peer, report->version, 1,
                                              .channel = report->channel};
    struct arena scratch = {0};
    struct lease lease;
    const struct problem problem =
        peers_register(app->peers, &registration, &peer->caller, &scratch, &lease);
    arena_free(&scratch);
    return problem;
}

static struct problem play_batch(struct app *app, const struct world_size *size, int64_t first,
                                 int64_t tick)
{
    struct simulated_peer peers[PEERS_PER_BATCH] = {0};
    struct problem problem = NO_PROBLEM;
    for (int64_t i = 0; i < MIN(PEERS_PER_BATCH, size->peers - first) && !problem.code; i++)
        problem = play(app, size, first + i, tick, &peers[i]);
    store_wait_idle(app->services.store);
    for (size_t i = 0; i < PEERS_PER_BATCH; i++) {
        problem = problem.code ? problem : peers[i].completion.problem;
        arena_free(&peers[i].arena);
    }
    return problem;
}

static struct problem fill(struct settings *settings, const char *folder,
                           const struct world_size *size)
{
    TRY(settings_set(settings, "server.data", folder));
    TRY(settings_set(settings, "peers.lease", "2d"));
    struct manual_clock clock;
    manual_clock_start(&clock, clock_now(&system_clock).wall - SAMPLES * settings->census.interval);
    const struct log log = {stderr, &clock.clock, LOG_ERROR};
    struct app *app;
    TRY(app_open(settings, &log, "", &app));
    TRY(app_start(app));

    struct problem problem = NO_PROBLEM;
    for (int64_t tick = 1; tick <= SAMPLES; tick++) {
        for (int64_t first = 0; first < size->peers && !problem.code; first += PEERS_PER_BATCH)
            problem = play_batch(app, size, first, tick);
        manual_clock_advance(&clock, settings->census.interval);
        store_wait_idle(app->services.store);
    }
    app_close(app);
    return problem;
}

int main(int count, char **arguments)
{
    int64_t numbers[4];
    for (int i = 0; i < 4; i++)
        if (count != 6 || !span_to_integer(span_of(arguments[2 + i]), &numbers[i]) ||
            numbers[i] < 1)
            return options_report(problem_of(
                PROBLEM_MALFORMED, "usage: species_fill FOLDER SPECIES CHANNELS PEERS EACH"));
    struct settings settings;
    settings_init(&settings);
    const struct world_size size = {numbers[0], numbers[1], numbers[2], numbers[3]};
    const int status = options_report(fill(&settings, arguments[1], &size));
    settings_free(&settings);
    return status;
}
