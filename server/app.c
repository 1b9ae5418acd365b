#include "server/app.h"

#include "server/access/sessions.h"
#include "server/armorial/armorial.h"
#include "server/control/folder.h"
#include "server/feedback/feedback.h"
#include "server/rules/rules.h"
#include "server/species/catalog.h"

#include <sodium.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    WORKER_THREADS = 4,
    WORKER_NICENESS = 5,
};

static struct problem open_services(struct app *app)
{
    struct services *services = &app->services;
    if (sodium_init() < 0)
        return problem_of(PROBLEM_UNAVAILABLE, "libsodium cannot start");
    TRY(geo_open(services->settings, &services->geo));
    TRY(folder_lock_for_server(services->settings->server.data, &app->folder_lock));
    app->database = folder_database(&app->arena, services->settings->server.data);
    TRY(store_open(app->database, services->log, &services->store));
    TRY(store_watch_clock(services->store));

    struct secret fresh;
    randombytes_buf(fresh.bytes, sizeof fresh.bytes);
    services->secret = db_secret(store_begin(services->store), &fresh);
    return store_commit(services->store);
}

static struct problem open_all(struct app *app)
{
    TRY(open_services(app));
    TRY(rules_open(&app->services, &app->services.rules));
    TRY(tokens_open(app->services.store, &app->tokens));
    app->sessions = sessions_open();
    TRY(releases_open(&app->services, &app->releases));
    TRY(peers_open(&app->services, &app->peers));
    TRY(census_open(&app->services, app->peers, &app->census));
    TRY(species_catalog_open(&app->services, app->census, &app->catalog));
    app->feedback = feedback_open(&app->services);
    TRY(armorial_open(&app->services, &app->armorial));
    TRY(workers_open(app->database, WORKER_THREADS, WORKER_NICENESS, &app->workers));
    store_start(app->services.store);
    const struct control_scope scope = {app->services.settings->server.data, app->services.store,
                                        app->tokens};
    return control_open(&scope, &app->control);
}

struct problem app_open(const struct settings *settings, const struct log *log, const char *own_url,
                        struct app **opened)
{
    struct app *app = memory_alloc(1, sizeof *app);
    app->services = (struct services){.settings = settings, .clock = log->clock, .log = log};
    app->folder_lock = -1;
    const char *public_url = settings->server.public_url.whole;
    app->public_url = arena_text(&app->arena, public_url ? public_url : own_url);
    const struct problem problem = open_all(app);
    if (problem.code) {
        app_close(app);
        return problem;
    }
    *opened = app;
    return NO_PROBLEM;
}

void app_close(struct app *app)
{
    if (!app)
        return;
    control_close(app->control);
    workers_close(app->workers);
    store_stop(app->services.store);
    feedback_close(app->feedback);
    species_catalog_close(app->catalog);
    armorial_close(app->armorial);
    census_close(app->census);
    peers_close(app->peers);
    releases_close(app->releases);
    sessions_close(app->sessions);
    tokens_close(app->tokens);
    rules_close(app->services.rules);
    store_close(app->services.store);
    geo_close(app->services.geo);
    if (app->folder_lock >= 0)
        close(app->folder_lock);
    arena_free(&app->arena);
    free(app);
}
