/* The app: one game's server, made of its data folder, its services and every subject.
 *
 * A subject is a folder of server/ that owns some data and the decisions about it. A subject may
 * call those that open before it in app.c, and hears of the others only through changes
 * (store/change.h).
 *
 * The order of locks. A thread that holds one may take only those further down:
 *
 *     releases.accepting    held while signed metadata is checked and committed
 *     the server list's     the indexes of listed servers, for which no network thread waits
 *     peers.lock            the registry
 *     the ranking's lock    the lists of species, which only workers take
 *     the prober's lock     probes that are under way
 *     every other lock      the census, the Armorial, tokens, sessions, caches, queues, slots
 *
 * Nothing is locked under those of the last row. Only releases.accepting, and the lock of a
 * release file that is being fetched, are held across a wait for the disk, and no network thread
 * takes those. */
#pragma once

#include "server/census/census.h"
#include "server/control/control.h"
#include "server/downloads/downloads.h"
#include "server/links/rendezvous.h"
#include "server/peers/peers.h"
#include "server/releases/releases.h"
#include "server/server_list/server_list.h"
#include "server/store/workers.h"

struct app {
    struct services services;
    struct arena arena;
    int folder_lock;
    const char *database;   /* its location, which may hold a password */
    const char *public_url; /* without a slash at the end */
    struct workers *workers;
    struct control *control;
    atomic_bool is_ready; /* it has loaded, and has not been told to stop */

    struct rules *rules;
    struct tokens *tokens;
    struct sessions *sessions;
    struct proxy_watch *proxy_watch;
    struct submissions *submissions;
    struct releases *releases;
    struct downloads *downloads;
    struct peers *peers;
    struct rendezvous *rendezvous;
    struct server_list *server_list;
    struct report_log *report_log;
    struct census *census;
    struct history *history;
    struct species_catalog *catalog;
    struct feedback *feedback;
    struct activity *activity;
    struct armorial *armorial;
    struct world *world;
};

/* Opens the data folder, making it if need be. Afterwards peers can register, while jobs and
 * workers' tasks are queued until app_start(). It fails if another server has the folder. `own_url`
 * is where HTTP listens, which stands in for server.public_url and links.listen, or empty for an
 * app that serves nobody. Time comes from the log's clock. The app takes a hold on the settings,
 * and the log must outlive it. */
struct problem app_open(const struct settings *settings, const struct log *log, const char *own_url,
                        struct app **app);

/* Loads the census, which takes seconds at a million peers, and then starts the store and the
 * workers. Call it on the thread that opened the app. After a problem, the app can only be closed.
 */
struct problem app_start(struct app *app);

/* Writes what is still only in memory. Nothing may call into the app any more. */
void app_close(struct app *app);

static inline const struct settings *app_settings(const struct app *app)
{
    return services_settings(&app->services);
}

/* Puts reloaded settings in force, and takes a hold on them. They must come from settings_new(),
 * and have been through settings_keep_fixed(). One thread at a time. */
void app_reload(struct app *app, const struct settings *settings);
