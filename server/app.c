#include "server/app.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    WORKER_THREADS = 4,
};

static struct problem take_folder(struct app *app, const char *folder)
{
    /* It holds players' addresses and the server's secret. */
    TRY(file_make_folder(folder, 0700));
    const char *path = arena_format(&app->arena, "%s/lock", folder);
    app->folder_lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (app->folder_lock < 0)
        return file_problem("write in the data folder", folder);
    if (flock(app->folder_lock, LOCK_EX | LOCK_NB) == 0)
        return NO_PROBLEM;
    if (errno == EWOULDBLOCK)
        return problem_of(PROBLEM_ALREADY_EXISTS, "the data folder %s is in use by another server",
                          folder);
    return file_problem("lock", path);
}

static struct problem open_parts(struct app *app)
{
    struct parts *parts = &app->parts;
    if (sodium_init() < 0)
        return problem_of(PROBLEM_UNAVAILABLE, "libsodium cannot start");
    TRY(geo_open(parts->settings, &parts->geo));
    TRY(take_folder(app, parts->settings->server.data));
    app->database = arena_format(&app->arena, "%s/muster.db", parts->settings->server.data);
    TRY(store_open(app->database, parts->log, &parts->store));

    struct secret fresh;
    randombytes_buf(fresh.bytes, sizeof fresh.bytes);
    parts->secret = db_secret(store_begin(parts->store), &fresh);
    return store_commit(parts->store);
}

static struct problem open_all(struct app *app)
{
    TRY(open_parts(app));
    TRY(peers_open(&app->parts, &app->peers));
    TRY(census_open(&app->parts, app->peers, &app->census));
    return workers_open(app->database, WORKER_THREADS, &app->workers);
}

struct problem app_open(const struct settings *settings, const struct log *log, const char *own_url,
                        struct app **opened)
{
    struct app *app = memory_alloc(1, sizeof *app);
    app->parts = (struct parts){.settings = settings, .clock = log->clock, .log = log};
    app->folder_lock = -1;
    const char *public_url = settings->server.public_url.whole;
    app->public_url = arena_text(&app->arena, public_url ? public_url : own_url);
    const struct problem problem = open_all(app);
    if (problem.code) {
        app_close(app);
        return problem;
    }
    store_start(app->parts.store);
    *opened = app;
    return NO_PROBLEM;
}

void app_close(struct app *app)
{
    if (!app)
        return;
    workers_close(app->workers);
    store_stop(app->parts.store);
    census_close(app->census);
    peers_close(app->peers);
    store_close(app->parts.store);
    geo_close(app->parts.geo);
    if (app->folder_lock >= 0)
        close(app->folder_lock);
    arena_free(&app->arena);
    free(app);
}
