/* `muster serve` on a clock that the test moves. It starts at the wall time in TIMED_SERVER_START,
 * answers each line of standard input with "ok" once it has caught up, and stops at its end:
 *
 *     advance MILLISECONDS    time passes, one census.interval after another
 *     stall MILLISECONDS      time passes at once, as if the machine had been asleep
 *     jump MILLISECONDS       the wall clock alone is set, forward or back */
#include "cli/commands.h"
#include "cli/serve.h"

#include <stdlib.h>

static void advance(struct manual_clock *clock, const struct app *app, int64_t duration)
{
    const int64_t interval = app_settings(app)->census.interval;
    while (duration > 0) {
        const int64_t step = MIN(duration, interval - clock->wall % interval);
        manual_clock_advance(clock, step);
        store_wait_idle(app->services.store);
        duration -= step;
    }
}

static void obey(struct manual_clock *clock, const struct app *app)
{
    for (char line[128]; fgets(line, sizeof line, stdin);) {
        struct span rest = span_trim(span_of(line));
        struct span verb;
        int64_t amount;
        if (!span_split(&rest, ' ', &verb) || !span_to_integer(rest, &amount))
            abort();
        if (span_is(verb, "advance"))
            advance(clock, app, amount);
        else if (span_is(verb, "stall"))
            manual_clock_advance(clock, amount);
        else
            clock->wall += amount;
        store_wait_idle(app->services.store);
        puts("ok");
        fflush(stdout);
    }
}

static struct problem serve(const void *options, struct settings *settings)
{
    const char *start = getenv("TIMED_SERVER_START");
    int64_t wall;
    if (!start || !span_to_integer(span_of(start), &wall))
        return problem_of(PROBLEM_MALFORMED, "TIMED_SERVER_START must be milliseconds since 1970");
    struct manual_clock clock;
    manual_clock_start(&clock, wall);

    TRY(serve_read_settings(options, settings));
    const struct log log = {stderr, &clock.clock, settings->log.level, settings->log.format};
    struct site *site;
    TRY(serve_start(settings, &log, &site));
    obey(&clock, site->app);
    site_close(site);
    return NO_PROBLEM;
}

static int run(const void *options)
{
    return serve_with_settings(options, serve);
}

int main(int count, char **arguments)
{
    /* A live world starts its own program as an area server. */
    if (count > 1 && strcmp(arguments[1], "area") == 0)
        return options_run(&area_command, count - 1, arguments + 1);
    const struct command command = {.name = "timed_server",
                                    .summary = "Run the server on a clock that a test moves",
                                    .options = serve_option_rows,
                                    .size = sizeof(struct serve_options),
                                    .run = run};
    return options_run(&command, count, arguments);
}
