#include "server/app.h"

#include "base/os/file.h"
#include "server/access/audit.h"
#include "server/access/proxy_watch.h"
#include "server/access/sessions.h"
#include "server/access/submissions.h"
#include "server/activity/activity.h"
#include "server/agreement.h"
#include "server/armorial/armorial.h"
#include "server/control/folder.h"
#include "server/feedback/feedback.h"
#include "server/history/history.h"
#include "server/species/catalog.h"
#include "server/world/world.h"

#include <malloc.h>
#include <sodium.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    WORKER_THREADS = 4,
    WORKER_NICENESS = 5,
    MAPPED_ALLOCATION_BYTES = 1024 * 1024,
    KEPT_FREE_BYTES = 2 * 1024 * 1024,
};

/* Each thread has a heap of its own. By default glibc raises these two limits to fit the largest
 * allocation so far, and then every worker keeps the memory of the largest task that it has run. */
static void limit_free_memory(void)
{
    mallopt(M_MMAP_THRESHOLD, MAPPED_ALLOCATION_BYTES);
    mallopt(M_TRIM_THRESHOLD, KEPT_FREE_BYTES);
}

static struct problem load_secret(void *secret, struct transaction *transaction)
{
    struct secret fresh;
    randombytes_buf(fresh.bytes, sizeof fresh.bytes);
    *(struct secret *)secret = db_secret(transaction->db, &fresh);
    return NO_PROBLEM;
}

static struct problem open_store(struct app *app)
{
    const char *folder = app_settings(app)->server.data;
    const char *shared = app_settings(app)->server.database;
    const char *file = folder_database(&app->arena, folder);
    app->database = shared ? shared : file;
    if (!shared)
        TRY(folder_refuse_cache(folder));
    TRY(folder_lock_for_server(folder, &app->folder_lock));
    if (shared && file_exists(file))
        log_write(app->services.log, LOG_WARNING,
                  "%s is not used, since server.database is set. Its data gets there only by "
                  "\"muster backup\" and \"muster restore --database\"",
                  file);
    return store_open(app->database, app->services.log, &app->services.store);
}

static struct problem open_services(struct app *app)
{
    struct services *services = &app->services;
    const struct settings *settings = app_settings(app);
    if (sodium_init() < 0)
        return problem_of(PROBLEM_UNAVAILABLE, "libsodium cannot start");
    TRY(geo_open(settings, &services->geo));
    TRY(open_store(app));
    TRY(store_watch_clock(services->store));
    if (store_is_shared(services->store))
        TRY(store_run_here(services->store, agreement_check, services));
    return store_run_here(services->store, load_secret, &services->secret);
}

static struct problem open_subjects(struct app *app, const char *own_url)
{
    const struct services *services = &app->services;
    TRY(rules_open(services, &app->rules));
    TRY(tokens_open(services->store, &app->tokens));
    TRY(sessions_open(services->store, &app->sessions));
    app->proxy_watch = proxy_watch_open();
    app->submissions = submissions_open(services->store);
    TRY(releases_open(services, &app->releases));
    TRY(peers_open(services, app->rules, &app->peers));
    TRY(rendezvous_open(services, app->rules, app->peers, own_url, &app->rendezvous));
    app->server_list = server_list_open(services, app->peers);
    TRY(report_log_open(services, &app->report_log));
    app->census = census_open(services, app->rules, app->report_log);
    TRY(history_open(services, app->report_log, app->census, app->peers, &app->history));
    app->catalog = species_catalog_open(services, app->rules, app->census);
    app->feedback = feedback_open(services);
    app->activity = activity_open(services, app->report_log);
    TRY(armorial_open(services, app->rules, &app->armorial));
    return world_open(services, app->armorial, &app->world);
}

/* The order matters in the middle: a sample must see totals that are counted under the present
 * rules, and must be taken before the reports of its period expire. */
static void add_periodic_tasks(struct app *app)
{
    struct store *store = app->services.store;
    store_add_periodic_task(store, rules_tick, app->rules);
    store_add_periodic_task(store, releases_tick, app->releases);
    store_add_periodic_task(store, peers_tick, app->peers);
    store_add_periodic_task(store, rendezvous_tick, app->rendezvous);
    store_add_periodic_task(store, server_list_tick, app->server_list);
    store_add_periodic_task(store, census_recount_tick, app->census);
    store_add_periodic_task(store, history_tick, app->history);
    store_add_periodic_task(store, census_tick, app->census);
    store_add_periodic_task(store, feedback_tick, app->feedback);
    store_add_periodic_task(store, activity_tick, app->activity);
    if (app_settings(app)->world.live)
        store_add_periodic_task(store, world_tick, app->world);
}

static struct problem open_all(struct app *app, const char *own_url)
{
    limit_free_memory();
    TRY(open_services(app));
    TRY(open_subjects(app, own_url));
    TRY(workers_open(app->database, WORKER_THREADS, WORKER_NICENESS, &app->workers));
    workers_set_paused(app->workers, true);
    TRY(downloads_open(app->database, releases_blob_store(app->releases), &app->downloads));
    add_periodic_tasks(app);
    store_accept_jobs(app->services.store);
    return NO_PROBLEM;
}

static struct problem load_census(struct app *app)
{
    TRY(census_load(app->census));
    store_probe(app->services.store);
    history_sample_before_stop(app->history);
    /* Only now, since that sample may have needed the stale reports. */
    census_expire(app->census, clock_now(app->services.clock).steady);
    return ranking_start(species_catalog_ranking(app->catalog));
}

struct problem app_start(struct app *app)
{
    const struct problem problem = load_census(app);
    if (problem.code) {
        store_stop(app->services.store);
        workers_set_paused(app->workers, false);
        return problem;
    }
    store_start(app->services.store);
    workers_set_paused(app->workers, false);
    app->is_ready = true;
    if (store_is_shared(app->services.store))
        return NO_PROBLEM;
    const struct control_scope scope = {app_settings(app)->server.data, app->services.store,
                                        app->tokens};
    return control_open(&scope, &app->control);
}

struct problem app_open(const struct settings *settings, const struct log *log, const char *own_url,
                        struct app **opened)
{
    struct app *app = memory_alloc(1, sizeof *app);
    app->services.clock = log->clock;
    app->services.log = log;
    snapshot_slot_init(&app->services.settings);
    snapshot_publish(&app->services.settings, snapshot_retain(settings));
    app->folder_lock = -1;
    const char *public_url = settings->server.public_url.whole;
    app->public_url = arena_text(&app->arena, public_url ? public_url : own_url);
    const struct problem problem = open_all(app, own_url);
    if (problem.code) {
        app_close(app);
        return problem;
    }
    *opened = app;
    return NO_PROBLEM;
}

void app_reload(struct app *app, const struct settings *settings)
{
    struct store *store = app->services.store;
    snapshot_publish_keeping_previous(&app->services.settings, snapshot_retain(settings));
    store_announce(store, CHANGE_SETTINGS);
    proxy_watch_reset(app->proxy_watch);
    if (store_is_shared(store))
        store_run(store, agreement_check, &app->services);
    /* A full disk must not prevent a reload, so the audit entry comes last and may fail. */
    struct audit_row row = {.action = "reload_settings", .detail = ""};
    if (!audit_begin(store, &row).code)
        audit_end(store, &row, NO_PROBLEM);
}

void app_close(struct app *app)
{
    if (!app)
        return;
    control_close(app->control);
    workers_close(app->workers);
    downloads_close(app->downloads);
    store_stop(app->services.store);

    world_close(app->world);
    armorial_close(app->armorial);
    activity_close(app->activity);
    feedback_close(app->feedback);
    species_catalog_close(app->catalog);
    history_close(app->history);
    census_close(app->census);
    report_log_close(app->report_log);
    server_list_close(app->server_list);
    rendezvous_close(app->rendezvous);
    peers_close(app->peers);
    releases_close(app->releases);
    proxy_watch_close(app->proxy_watch);
    submissions_close(app->submissions);
    sessions_close(app->sessions);
    tokens_close(app->tokens);
    rules_close(app->rules);

    store_close(app->services.store);
    geo_close(app->services.geo);
    snapshot_slot_free(&app->services.settings);
    if (app->folder_lock >= 0)
        close(app->folder_lock);
    arena_free(&app->arena);
    free(app);
}
