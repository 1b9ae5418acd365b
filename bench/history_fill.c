/* Fills a data folder with a made-up history of 500 species that ends now. It has every point that
 * a page reads: each sample of the last day, each hour of the last month, and each day before.
 *
 *     history_fill FOLDER DAYS */
#include "base/random.h"
#include "base/terminal/options.h"
#include "server/app.h"

enum {
    SPECIES = 500,
};

static void ignore(struct completion *completion)
{
    (void)completion;
}

static struct problem play(struct app *app, struct report *report, struct random *random)
{
    struct arena arena = {0};
    struct counter counters[] = {{"births", 7}, {"starved", 4}, {"killed", 3}};
    struct reported_species species[SPECIES];
    for (size_t i = 0; i < SPECIES; i++) {
        const char *name = arena_format(&arena, "species-%zu", i);
        species[i] = (struct reported_species){{name, name},
                                               (int64_t)(1 + i + random_below(random, 200)),
                                               {counters, COUNT_OF(counters)}};
    }
    report->species.items = species;
    report->species.count = SPECIES;
    report->tick++;

    const struct caller caller = {.now = clock_now(app->services.clock)};
    const struct registration registration = {report->peer, {{1, 4}, 2, ""}, 1};
    struct completion completion = {.done = ignore};
    struct receipt receipt;
    struct lease lease;
    census_report(app->census, report, &caller, &arena, &receipt, &completion);
    const struct problem problem =
        peers_register(app->peers, &registration, &caller, &arena, &lease);
    store_wait_idle(app->services.store);
    arena_free(&arena);
    return problem.code ? problem : completion.problem;
}

static struct problem fill(struct settings *settings, const char *folder, int64_t days)
{
    TRY(settings_set(settings, "server.data", folder));
    TRY(settings_set(settings, "peers.lease", "2d"));
    const int64_t end = clock_now(&system_clock).wall;
    struct manual_clock clock;
    manual_clock_start(&clock, end - days * DAY);
    const struct log log = {stderr, &clock.clock, LOG_WARNING};
    struct app *app;
    TRY(app_open(settings, &log, "", &app));
    TRY(app_start(app));

    struct random random = {1};
    struct report report = {0};
    struct problem problem = NO_PROBLEM;
    while (!problem.code) {
        problem = play(app, &report, &random);
        const int64_t left = end - clock.wall;
        if (!left)
            break;
        manual_clock_advance(&clock, left > 31 * DAY ? DAY
                                     : left > DAY    ? HOUR
                                                     : settings->census.interval);
    }
    app_close(app);
    return problem;
}

int main(int count, char **arguments)
{
    int64_t days;
    if (count != 3 || !span_to_integer(span_of(arguments[2]), &days) || days < 1 || days > 10000)
        return options_report(problem_of(PROBLEM_MALFORMED, "usage: history_fill FOLDER DAYS"));
    struct settings settings;
    settings_init(&settings);
    const int status = options_report(fill(&settings, arguments[1], days));
    settings_free(&settings);
    return status;
}
