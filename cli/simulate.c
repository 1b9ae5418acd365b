/* `muster simulate`: runs simulated peers against a server. */
#include "base/types/version_example.h"
#include "cli/commands.h"
#include "cli/shared/option_values.h"
#include "cli/shared/simulation/live_run.h"

struct simulate_options {
    const char *server;
    const char *peers;
    const char *duration;
    const char *ramp;
    const char *pace;
    const char *seed;
    const char *channel;
    const char *version;
};

#define AT(member) offsetof(struct simulate_options, member)

static const struct option_row option_rows[] = {
    {"--server", "URL", AT(server), OPTION_REQUIRED, "The server to play against"},
    {"--peers", "N", AT(peers), 0, "How many peers (default: 100)"},
    {"--duration", "TIME", AT(duration), 0, "How long to play (default: until Ctrl-C)"},
    {"--ramp", "TIME", AT(ramp), 0, "The time over which peers arrive (default: 500 a second)"},
    {"--pace", "N", AT(pace), 0, "How many times faster than life the worlds run (default: 10)"},
    {"--seed", "N", AT(seed), 0, "Picks the cities and the worlds (default: 1)"},
    {"--channel", "NAME", AT(channel), 0, "Their channel (default: simulated)"},
    {"--game-version", "VERSION", AT(version), 0, "Their version (default: 1.4.0)"},
    {0},
};

static struct problem read_simulation(const struct simulate_options *options, struct arena *arena,
                                      struct simulation *simulation)
{
    int64_t peers = 100;
    int64_t pace = 10;
    int64_t seed = 1;
    TRY(option_parse_number("--peers", options->peers, 1, MAX_PLAYERS, &peers));
    TRY(option_parse_number("--pace", options->pace, 1, 100000, &pace));
    TRY(option_parse_number("--seed", options->seed, 0, UINT32_MAX, &seed));
    *simulation = (struct simulation){.count = (size_t)peers,
                                      .seed = (uint64_t)seed,
                                      .day_zero = clock_now(&system_clock).wall,
                                      .pace = (double)pace};
    /* Simulated peers get their own channel by default, so that real players never get them as
     * contacts. */
    const char *error = name_parse(
        arena, span_of(options->channel ? options->channel : "simulated"), &simulation->channel);
    if (error)
        return problem_of(PROBLEM_INVALID_FIELD, "--channel %s", error);
    const char *version = options->version ? options->version : "1.4.0";
    if (!version_parse(span_of(version), &simulation->version))
        return problem_of(PROBLEM_INVALID_FIELD,
                          "--game-version must be a version such as %s, not \"%s\"",
                          version_example(arena, span_of(version)), version);
    return NO_PROBLEM;
}

static struct problem simulate(const struct simulate_options *options, struct arena *arena)
{
    struct simulation simulation;
    TRY(read_simulation(options, arena, &simulation));
    struct live_run_options run_options = {.url = options->server,
                                           .registration_ramp = 2 * (int64_t)simulation.count};
    TRY(option_parse_duration("--duration", options->duration, &run_options.duration));
    TRY(option_parse_duration("--ramp", options->ramp, &run_options.registration_ramp));
    TRY(players_create(&simulation, arena, simulation.day_zero));
    fprintf(stderr, "playing %zu simulated peers, in cities from GeoNames. Ctrl-C ends it\n",
            simulation.count);
    return live_run(&simulation, &run_options);
}

static int run(const void *options)
{
    struct arena arena = {0};
    const int status = options_report(simulate(options, &arena));
    arena_free(&arena);
    return status;
}

const struct command simulate_command = {
    .name = "simulate",
    .summary = "Play simulated peers against a server",
    .options = option_rows,
    .size = sizeof(struct simulate_options),
    .examples = "  muster simulate --server http://127.0.0.1:8080 --peers 500\n"
                "  muster simulate --server http://127.0.0.1:8080 --duration 1h --ramp 6m\n",
    .run = run,
};
