/* Fills a data folder with simulated reports of honest peers, and of addresses that make up as many
 * names, channels and versions as the server lets them. The honest reports are the same in every
 * run. Settings come from the environment. Prints what was accepted, and the peak memory, as JSON.
 *
 *     hostile_month FOLDER START_MILLISECONDS DAYS HONEST_PEERS HOSTILE_ADDRESSES */
#include "base/random.h"
#include "base/terminal/options.h"
#include "server/app.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    HONEST_SPECIES = 40,
    SPECIES_PER_PEER = 10,
    IDS_PER_ADDRESS = 32,
    NEW_NAMES_PER_TRY = 20,
};

struct month_report {
    struct completion completion;
    struct report report;
    struct caller caller;
    struct receipt receipt;
    struct arena arena;
};

/* One id of a hostile address. */
struct hostile_id {
    int64_t names;   /* how many of its made-up names the server has accepted */
    int64_t channel; /* the number of its made-up channel and version */
};

struct month {
    struct app *app;
    int64_t round;
    int64_t honest_peers;
    int64_t hostile_count; /* of ids */
    struct hostile_id *hostile;
    struct random random; /* used only for the honest peers */
    int64_t refusals;
};

static void ignore(struct completion *completion)
{
    (void)completion;
}

static struct name name_of(const char *text)
{
    return (struct name){text, text};
}

static void prepare(const struct month *simulation, struct month_report *sent, int64_t peer,
                    int64_t host)
{
    *sent = (struct month_report){.completion.done = ignore, .report.tick = simulation->round + 1};
    memcpy(sent->report.peer.bytes, &peer, sizeof peer);
    sent->report.version = (struct version){{1, 4}, 2, ""};
    sent->caller.now = clock_now(simulation->app->services.clock);
    const char *address =
        arena_format(&sent->arena, "198.18.%" PRId64 ".%" PRId64, host / 256, host % 256);
    if (!address_parse(span_of(address), &sent->caller.address))
        abort();
}

static void send_report(const struct month *simulation, struct month_report *sent)
{
    const struct registration registration = {
        .id = sent->report.peer,
        .version = sent->report.version,
        .port = 1 + sent->report.peer.bytes[0],
        .channel = sent->report.channel,
    };
    struct lease lease;
    peers_register(simulation->app->peers, &registration, &sent->caller, &sent->arena, &lease);
    census_report(simulation->app->census, &sent->report, &sent->caller, &sent->arena,
                  &sent->receipt, &sent->completion);
}

static void add_species(struct month_report *sent, const char *name, int64_t population)
{
    struct counter *births = arena_alloc(&sent->arena, 1, sizeof *births);
    *births = (struct counter){"births", population % 7};
    *ARENA_PUSH(&sent->arena, sent->report.species) =
        (struct reported_species){name_of(name), population, {births, 1}};
}

/* Each day has one species that only a single peer reports. */
static void prepare_honest(struct month *simulation, struct month_report *sent, int64_t peer)
{
    prepare(simulation, sent, peer, peer);
    for (int64_t i = 0; i < SPECIES_PER_PEER; i++)
        add_species(sent,
                    arena_format(&sent->arena, "honest %" PRId64, (peer + i) % HONEST_SPECIES),
                    (int64_t)random_below(&simulation->random, 100));
    if (peer == 0)
        add_species(sent, arena_format(&sent->arena, "rare %" PRId64, sent->caller.now.wall / DAY),
                    3);
}

/* It keeps its newest names alive. In even rounds it also tries more names, in a new channel and
 * version. */
static void prepare_hostile(const struct month *simulation, struct month_report *sent, int64_t id)
{
    const struct hostile_id *hostile = &simulation->hostile[id];
    const bool invents = simulation->round % 2 == 0;
    const int64_t channel = hostile->channel + invents;
    const int64_t names = hostile->names + (invents ? NEW_NAMES_PER_TRY : 0);
    prepare(simulation, sent, simulation->honest_peers + id,
            simulation->honest_peers + id / IDS_PER_ADDRESS);
    sent->report.channel =
        name_of(arena_format(&sent->arena, "room %" PRId64 " %" PRId64, id, channel));
    sent->report.version.parts[0] = (uint32_t)(2 + id);
    sent->report.version.parts[1] = (uint32_t)channel;
    for (int64_t i = MAX(names - MAX_REPORTED_SPECIES, 0); i < names; i++)
        add_species(sent, arena_format(&sent->arena, "made up %" PRId64 " %" PRId64, id, i), 9000);
}

static struct problem play_round(struct month *simulation)
{
    const int64_t count = simulation->honest_peers + simulation->hostile_count;
    struct month_report *sent = memory_alloc((size_t)count, sizeof *sent);
    for (int64_t i = 0; i < count; i++) {
        if (i < simulation->hostile_count)
            prepare_hostile(simulation, &sent[i], i);
        else
            prepare_honest(simulation, &sent[i], i - simulation->hostile_count);
        send_report(simulation, &sent[i]);
    }
    store_wait_idle(simulation->app->services.store);

    struct problem problem = NO_PROBLEM;
    for (int64_t i = 0; i < count; i++) {
        const struct problem *outcome = &sent[i].completion.problem;
        if (i >= simulation->hostile_count && outcome->code) {
            problem = *outcome;
        } else if (outcome->code) {
            simulation->refusals++;
        } else if (i < simulation->hostile_count && simulation->round % 2 == 0) {
            simulation->hostile[i].names += NEW_NAMES_PER_TRY;
            simulation->hostile[i].channel++;
        }
        arena_free(&sent[i].arena);
    }
    free(sent);
    return problem;
}

static struct problem simulate(struct settings *settings, const char *folder,
                               const int64_t numbers[4])
{
    TRY(settings_read_environment(settings, environ));
    TRY(settings_set(settings, "server.data", folder));
    struct manual_clock clock;
    manual_clock_start(&clock, numbers[0]);
    const struct log log = {stderr, &clock.clock, LOG_ERROR};
    struct month simulation = {
        .honest_peers = numbers[2], .hostile_count = numbers[3] * IDS_PER_ADDRESS, .random = {1}};
    TRY(app_open(settings, &log, "", &simulation.app));
    simulation.hostile =
        memory_alloc((size_t)simulation.hostile_count + 1, sizeof *simulation.hostile);

    struct problem problem = app_start(simulation.app);
    for (; !problem.code && clock.wall < numbers[0] + numbers[1] * DAY; simulation.round++) {
        problem = play_round(&simulation);
        manual_clock_advance(&clock, settings->census.interval);
        store_wait_idle(simulation.app->services.store);
    }
    app_close(simulation.app);

    int64_t names = 0;
    for (int64_t i = 0; i < simulation.hostile_count; i++)
        names += simulation.hostile[i].names;
    free(simulation.hostile);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("{\"names\": %" PRId64 ", \"refusals\": %" PRId64 ", \"memory\": %ld}\n", names,
           simulation.refusals, usage.ru_maxrss * 1024);
    return problem;
}

int main(int count, char **arguments)
{
    int64_t numbers[4];
    for (int i = 0; i < 4; i++)
        if (count != 6 || !span_to_integer(span_of(arguments[2 + i]), &numbers[i]))
            return options_report(
                problem_of(PROBLEM_MALFORMED, "it takes a folder and four numbers"));
    struct settings settings;
    settings_init(&settings);
    const int status = options_report(simulate(&settings, arguments[1], numbers));
    settings_free(&settings);
    return status;
}
