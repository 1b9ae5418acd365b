/* Fills a data folder with the demo's simulated characters, in any number.
 *
 *     armorial_fill FOLDER COUNT */
#include "base/terminal/options.h"
#include "cli/demo/characters.h"
#include "server/app.h"

static struct problem fill(struct settings *settings, const char *folder, size_t count)
{
    TRY(settings_set(settings, "server.data", folder));
    const struct log log = {stderr, &system_clock, LOG_WARNING};
    struct app *app;
    TRY(app_open(settings, &log, "", &app));
    TRY(app_start(app));
    const struct problem problem = demo_characters_add(app->armorial, 1, count);
    app_close(app);
    return problem;
}

int main(int count, char **arguments)
{
    int64_t characters;
    if (count != 3 || !span_to_integer(span_of(arguments[2]), &characters) || characters < 0)
        return options_report(problem_of(PROBLEM_MALFORMED, "usage: armorial_fill FOLDER COUNT"));
    struct settings settings;
    settings_init(&settings);
    const int status = options_report(fill(&settings, arguments[1], (size_t)characters));
    settings_free(&settings);
    return status;
}
