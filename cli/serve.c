#include "cli/serve.h"

#include "base/text/passwords.h"
#include "cli/commands.h"
#include "server/control/folder.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define DOWNLOAD_PATIENCE (60 * SECOND)

const struct option_row serve_option_rows[] = {
    {"--config", "FILE", offsetof(struct serve_options, config), 0, "A settings file"},
    DATA_OPTIONS(struct serve_options),
    {"--listen", "HOST:PORT", offsetof(struct serve_options, listen), 0,
     "Where to listen (default: 127.0.0.1:8080)"},
    {"--set", "section.key=value", offsetof(struct serve_options, sets), OPTION_REPEATS,
     "One setting, which beats the environment and the file"},
    {0},
};

int serve_with_settings(const void *options,
                        struct problem (*work)(const void *options, struct settings *settings))
{
    struct settings settings;
    settings_init(&settings);
    const int status = options_report(work(options, &settings));
    settings_free(&settings);
    return status;
}

static struct problem set_one(struct settings *settings, const char *assignment)
{
    const char *equals = strchr(assignment, '=');
    if (!equals)
        return problem_of(PROBLEM_MALFORMED, "--set takes section.key=value, not \"%s\"",
                          assignment);
    return settings_set(settings,
                        arena_copy(&settings->arena, assignment, (size_t)(equals - assignment)),
                        equals + 1);
}

struct problem serve_read_settings(const struct serve_options *options, struct settings *settings)
{
    if (options->config) {
        const struct problem problem = settings_read_file(settings, options->config);
        if (problem.code)
            return problem_of(PROBLEM_MALFORMED, "%s", problem.detail);
    }
    TRY(settings_read_environment(settings, environ));
    for (size_t i = 0; i < options->sets.count; i++)
        TRY(set_one(settings, options->sets.items[i]));
    if (options->data)
        TRY(settings_set(settings, "server.data", options->data));
    if (options->database && !options->database[0])
        return problem_of(PROBLEM_INVALID_FIELD, "--database is empty: give a postgresql:// URL");
    if (options->database)
        TRY(settings_set(settings, "server.database", options->database));
    if (db_is_shared(settings->server.data))
        return problem_of(PROBLEM_INVALID_FIELD,
                          "the data folder is a URL: give that as --database or server.database");
    if (settings->server.database)
        TRY(db_check_shared(settings->server.database));
    return options->listen ? settings_set(settings, "server.listen", options->listen) : NO_PROBLEM;
}

struct problem serve_find_data(const char *data, const char *database, struct settings *settings)
{
    TRY(serve_read_settings(&(struct serve_options){.data = data, .database = database}, settings));
    return settings->server.database ? NO_PROBLEM : folder_refuse_cache(settings->server.data);
}

static void warn_of_odd_settings(const struct settings *settings, const struct log *log)
{
    if (settings->peers.renew >= settings->peers.lease)
        log_write(log, LOG_WARNING,
                  "peers.renew is not below peers.lease, so peers renew after a third of a lease");
    if (settings->census.min_gap > settings->census.interval)
        log_write(log, LOG_WARNING,
                  "census.min_gap is above census.interval, so punctual reports are refused");
    if (settings->census.stale_after && settings->census.stale_after <= settings->census.interval)
        log_write(log, LOG_WARNING,
                  "census.stale_after is not above census.interval, so totals dip between reports");
    if (!settings->geo.databases.count && !settings->geo.overrides.count)
        log_write(log, LOG_INFO,
                  "geo.database is not set, so peers are placed by the location that they send");
}

static sigset_t stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    return signals;
}

struct problem serve_start(const struct settings *settings, const struct log *log,
                           struct site **site)
{
    /* The signals are blocked before any thread starts, so that every thread inherits the mask. */
    const sigset_t signals = stop_signals();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    TRY(site_open(settings, log, site));
    warn_of_odd_settings(settings, log);
    struct arena arena = {0};
    const int64_t connections = http_stats((*site)->http, &arena).connection_limit;
    arena_free(&arena);
    if (connections < settings->limits.connections)
        log_write(log, LOG_INFO, "the limit on open files (ulimit -n) allows only %lld connections",
                  (long long)connections);
    printf("listening on %s\n", http_url((*site)->http));
    fflush(stdout);
    clearerr(stdout); /* a closed stdout is not an error for a server */

    /* Peers are already being answered. */
    const struct problem problem = app_start((*site)->app);
    if (problem.code)
        site_close(*site);
    return problem;
}

static void reload(const struct serve_options *options, struct site *site, struct log *log)
{
    struct settings *settings = settings_new();
    struct problem problem = serve_read_settings(options, settings);
    const char *fixed = settings_keep_fixed(settings, app_settings(site->app));
    if (!problem.code)
        problem = site_reload(site, settings);
    if (problem.code) {
        passwords_hide(problem.detail);
        log_write(log, LOG_ERROR, "not reloaded, so nothing has changed: %s", problem.detail);
    } else {
        log->level = settings->log.level;
        log->format = settings->log.format;
        if (*fixed)
            log_write(log, LOG_WARNING, "these changes need a restart: %s", fixed);
        warn_of_odd_settings(settings, log);
        log_write(log, LOG_INFO, "reloaded");
    }
    snapshot_release(settings);
}

/* Returns the signal, or 0 if none has come within that many milliseconds. */
static int wait_for_signal(const sigset_t *signals, int64_t milliseconds)
{
    const struct timespec limit = {milliseconds / SECOND, milliseconds % SECOND * 1000000};
    const int received = sigtimedwait(signals, NULL, &limit);
    return MAX(received, 0);
}

/* Closes a site whose memory has missed changes, and opens it again on the same port, as soon as
 * the database lets it. Returns NULL if the server is told to stop meanwhile. */
static struct site *load_afresh(struct site *site, const struct log *log)
{
    log_write(log, LOG_WARNING, "loading afresh from the database");
    struct settings *settings = settings_copy(app_settings(site->app));
    const char *url = http_url(site->http);
    settings->server.listen.port = (uint16_t)strtol(strrchr(url, ':') + 1, NULL, 10);
    site_close(site);
    const sigset_t signals = stop_signals();
    struct problem problem;
    while ((problem = serve_start(settings, log, &site)).code) {
        log_write(log, LOG_ERROR, "%s", problem.detail);
        if (wait_for_signal(&signals, SECOND))
            break;
    }
    snapshot_release(settings);
    return problem.code ? NULL : site;
}

/* Gives the load balancer time to notice. A second signal cuts that short. */
static void drain(struct site *site)
{
    site->app->is_ready = false;
    if (!store_is_shared(site->app->services.store))
        return;
    http_drain(site->http, DOWNLOAD_PATIENCE);
    const sigset_t signals = stop_signals();
    if (wait_for_signal(&signals, app_settings(site->app)->server.drain_time))
        http_drain(site->http, 0);
}

static struct problem serve(const void *options, struct settings *settings)
{
    /* A SIGHUP that arrives during the start stays pending until the server runs. */
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);

    TRY(serve_read_settings(options, settings));
    struct log log = {stderr, &system_clock, settings->log.level, settings->log.format};
    struct site *site;
    TRY(serve_start(settings, &log, &site));

    signals = stop_signals();
    sigaddset(&signals, SIGHUP);
    const int64_t interval = settings->server.database ? SECOND / 10 : DAY;
    for (int received = 0; site && (!received || received == SIGHUP);) {
        received = wait_for_signal(&signals, interval);
        if (received == SIGHUP)
            reload(options, site, &log);
        else if (!received && store_is_stale(site->app->services.store))
            site = load_afresh(site, &log);
    }
    log_write(&log, LOG_INFO, "stopping");
    if (site)
        drain(site);
    site_close(site);
    return NO_PROBLEM;
}

static int run(const void *options)
{
    return serve_with_settings(options, serve);
}

const struct command serve_command = {
    .name = "serve",
    .summary = "Run the server",
    .options = serve_option_rows,
    .size = sizeof(struct serve_options),
    .examples =
        "  muster serve --data /var/lib/muster --listen '[::]:8080'\n"
        "  muster serve --config etc/muster.conf --set game.name=Mossworld\n"
        "  muster serve --data /var/cache/muster --database postgresql://muster@db/muster\n",
    .run = run,
};
