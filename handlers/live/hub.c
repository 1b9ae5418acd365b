#include "handlers/live/state.h"

#include <stdlib.h>

static void wake(void *hub)
{
    streams_wake(((struct hub *)hub)->streams);
}

static void send_to(void *context, struct span bytes)
{
    struct transport *transport = context;
    transport->send(transport, bytes);
}

static void end(void *context)
{
    struct transport *transport = context;
    transport->end(transport);
}

void hub_submit(struct hub *hub, struct hub_request *request)
{
    pthread_mutex_lock(&hub->lock);
    const bool is_taken = !hub->is_stopping;
    if (is_taken)
        list_append(&hub->requests, &request->link);
    pthread_mutex_unlock(&hub->lock);
    if (is_taken)
        wake(hub);
    else
        request->run(NULL, request);
}

/* Returns whether the hub is to stop. No request comes after that. */
static bool run_requests(struct hub *hub)
{
    pthread_mutex_lock(&hub->lock);
    struct list requests = hub->requests;
    hub->requests = (struct list){0};
    const bool is_stopping = hub->is_stopping;
    pthread_mutex_unlock(&hub->lock);
    while (requests.first) {
        struct hub_request *request =
            CONTAINER_OF(list_take_first(&requests), struct hub_request, link);
        request->run(hub, request);
    }
    return is_stopping;
}

/* Connections are timed by the machine's own clock, whatever clock the app has. */
static void *run(void *context)
{
    struct hub *hub = context;
    bool is_stopping = false;
    for (int64_t wait = 0; !is_stopping || !live_is_idle(hub->live);) {
        streams_wait(hub->streams, wait);
        hub->now = clock_now(&system_clock).steady;
        live_set_time(hub->live, hub->now);
        streams_read(hub->streams, hub->now);
        if ((is_stopping = run_requests(hub)))
            live_stop(hub->live);
        else
            stand_in_keep_running(hub);
        if (hub->now >= hub->next_sweep) {
            hub->next_sweep = hub->now + SECOND;
            connections_sweep(hub);
            polling_sweep(hub, false);
        }
        wait = live_step(hub->live);
        polling_flush(hub);
        const int64_t until_flush = streams_flush(hub->streams, hub->now);
        wait = MIN(wait, until_flush);
    }
    polling_sweep(hub, true);
    streams_stop(hub->streams);
    stand_in_stop(hub);
    return NULL;
}

struct problem hub_open(struct app *app, struct http *http, struct hub **opened)
{
    const struct settings *settings = app_settings(app);
    if (!settings->world.live)
        return NO_PROBLEM;
    struct hub *hub = *opened = memory_alloc(1, sizeof *hub);
    hub->app = app;
    pthread_mutex_init(&hub->lock, NULL);
    const struct stream_handler handler = connections_handler(hub);
    TRY(streams_open(http, &handler, &hub->streams));
    const struct listen_address *address = &settings->world.listen.address;
    if (address->host && !settings->world.listen.is_off) {
        hub->port = address->port;
        TRY(streams_listen(hub->streams, "world.listen", address->host, &hub->port));
        log_write(app->services.log, LOG_INFO, "players can connect by TCP to %s, port %u",
                  address->host, hub->port);
    }
    hub->live = live_open(&app->services, app->rules, app->armorial, app->world,
                          &(struct live_host){hub, wake, send_to, end});
    hub->has_thread = pthread_create(&hub->thread, NULL, run, hub) == 0;
    if (!hub->has_thread)
        return problem_of(PROBLEM_UNAVAILABLE, "cannot start the live world's thread");
    pthread_setname_np(hub->thread, "muster-world");
    return NO_PROBLEM;
}

void hub_stop(struct hub *hub)
{
    if (!hub || !hub->has_thread)
        return;
    pthread_mutex_lock(&hub->lock);
    hub->is_stopping = true;
    pthread_mutex_unlock(&hub->lock);
    wake(hub);
    pthread_join(hub->thread, NULL);
    hub->has_thread = false;
}

void hub_close(struct hub *hub)
{
    if (!hub)
        return;
    streams_close(hub->streams);
    live_close(hub->live);
    table_free(&hub->polling_sessions);
    pthread_mutex_destroy(&hub->lock);
    free(hub);
}

struct problem hub_require(const struct hub *hub)
{
    return hub ? NO_PROBLEM
               : problem_of(PROBLEM_NOT_FOUND,
                            "this server has no live world: its admin can set world.live");
}

const uint16_t *hub_port(const struct hub *hub)
{
    return hub && hub->port ? &hub->port : NULL;
}

struct live_counts hub_counts(const struct hub *hub)
{
    return hub ? live_counts(hub->live) : (struct live_counts){0};
}
