/* `muster demo`: fills a data folder with simulated history, and then serves it while simulated
 * peers play. */
#include "cli/commands.h"
#include "cli/demo/characters.h"
#include "cli/demo/folder.h"
#include "cli/demo/past.h"
#include "cli/demo/village.h"
#include "cli/serve.h"
#include "cli/shared/option_values.h"
#include "cli/shared/simulation/live_run.h"
#include "db/shared/transfer.h"

struct demo_options {
    struct serve_options serve;
    const char *peers;
    const char *history;
    const char *seed;
};

#define AT(member) offsetof(struct demo_options, member)

static const struct option_row option_rows[] = {
    {"--config", "FILE", AT(serve.config), 0, "A settings file, whose server.data is not used"},
    {"--data", "DIR", AT(serve.data), 0, "A folder for the demo alone (default: demo-data)"},
    {"--database", "URL", AT(serve.database), 0, "An empty PostgreSQL database for the demo alone"},
    {"--listen", "HOST:PORT", AT(serve.listen), 0, "Where to listen (default: 127.0.0.1:8080)"},
    {"--set", "section.key=value", AT(serve.sets), OPTION_REPEATS, "One setting"},
    {"--peers", "N", AT(peers), 0, "How many players there are (default: 160)"},
    {"--history", "TIME", AT(history), 0, "How much of the past to simulate (default: 14d)"},
    {"--seed", "N", AT(seed), 0, "Picks the cities and the worlds (default: 1)"},
    {0},
};

/* These settings take fewer samples than a real server does, so that two weeks are simulated in
 * seconds. */
static const char *const presets[][2] = {
    {"server.data", "demo-data"},
    {"game.name", "Mossworld"},
    {"portal.notice", "This is a demo. Its peers and all its data are simulated, in cities from "
                      "GeoNames (CC BY 4.0)."},
    {"census.interval", "15m"},
    {"census.min_gap", "1s"}, /* the live run starts right after the last past report */
    {"census.stale_after", "40m"},
    {"peers.lease", "20m"},
    {"world.live", "yes"},
    {"world.guests", "yes"},
    {"world.start", DEMO_START},
    {"world.guest_template", DEMO_GUEST_TEMPLATE},
};

static void add_geo_overrides(const struct simulation *simulation, struct settings *settings)
{
    for (const struct player *player = simulation->players;
         player < simulation->players + simulation->count; player++)
        *ARENA_PUSH(&settings->arena, settings->geo.overrides) = (struct geo_override){
            {player->address, 128}, {place_cell(&player->position), player->country}};
}

/* Checks that the server can listen where its peers will call it, before the time is spent on
 * simulating the past. Sets `host` to the address that they call. */
static struct problem check_listen_address(const struct settings *settings, const struct log *log,
                                           const char **host)
{
    *host = settings->server.listen.host;
    struct span rest = span_of(*host);
    if (span_is(rest, "0.0.0.0") || span_is(rest, "::"))
        *host = "127.0.0.1";
    else if (!span_is(rest, "localhost") && !span_skip(&rest, "127."))
        return problem_of(PROBLEM_INVALID_FIELD,
                          "the demo's peers call over IPv4 loopback, so it must listen on "
                          "127.0.0.1, 0.0.0.0 or [::], not %s",
                          *host);
    return site_check_listen(settings, log);
}

static struct problem serve_live(struct simulation *simulation, struct settings *settings,
                                 const struct log *log, const char *host)
{
    struct site *site;
    TRY(serve_start(settings, log, &site));
    const char *port = strrchr(http_url(site->http), ':');
    const struct live_run_options run_options = {
        .url = arena_format(&settings->arena, "http://%s%s", host, port),
        .registration_ramp = SECOND,
        .report_ramp = settings->census.interval,
    };
    struct problem problem = demo_village_add(site->app);
    if (!problem.code)
        problem = demo_characters_add(site->app->armorial, simulation->seed, DEMO_CHARACTERS);
    if (!problem.code)
        problem = live_run(simulation, &run_options);
    site_close(site);
    return problem;
}

static struct problem demo(const void *parsed, struct settings *settings)
{
    const struct demo_options *options = parsed;
    int64_t peers = 160;
    int64_t seed = 1;
    int64_t history = 14 * DAY;
    TRY(option_parse_number("--peers", options->peers, 1, 5000, &peers));
    TRY(option_parse_number("--seed", options->seed, 0, UINT32_MAX, &seed));
    TRY(option_parse_duration("--history", options->history, &history));
    for (size_t i = 0; i < COUNT_OF(presets); i++)
        TRY(settings_set(settings, presets[i][0], presets[i][1]));
    /* A settings file names the real server's folder or database, which must not get simulated
     * data. */
    struct serve_options serve = options->serve;
    if (serve.config && !serve.data)
        serve.data = settings->server.data;
    TRY(serve_read_settings(&serve, settings));
    if (!serve.database)
        TRY(settings_set(settings, "server.database", ""));
    if (settings->server.database)
        TRY(db_check_empty(settings->server.database));
    const struct log log = {stderr, &system_clock, settings->log.level, settings->log.format};
    const char *host;
    TRY(check_listen_address(settings, &log, &host));

    const int64_t now = clock_now(&system_clock).wall;
    struct simulation simulation = {
        .count = (size_t)peers, .seed = (uint64_t)seed, .day_zero = now, .pace = 1};
    TRY(players_create(&simulation, &settings->arena, now - history));
    add_geo_overrides(&simulation, settings);
    TRY(demo_folder_prepare(&settings->arena, settings->server.data));
    TRY(past_simulate(&simulation, settings, now - history));
    return serve_live(&simulation, settings, &log, host);
}

static int run(const void *options)
{
    return serve_with_settings(options, demo);
}

const struct command demo_command = {
    .name = "demo",
    .summary = "Serve two weeks of simulated history, with live simulated peers",
    .options = option_rows,
    .size = sizeof(struct demo_options),
    .examples = "  muster demo\n"
                "  muster demo --listen 127.0.0.1:9000 --history 2d\n",
    .run = run,
};
