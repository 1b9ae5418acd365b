/* The site is a whole running server: the HTTP server, the app, and what the handlers share. One
 * thread opens, reloads and closes it. Its members are set before the first request, and any thread
 * may read them. */
#pragma once

#include "http/http.h"
#include "http/throttle.h"
#include "server/app.h"

struct site {
    const struct route_table *routes;
    struct http *http;
    struct app *app;
    struct throttle *throttle;
    struct limit_hits *limit_hits;
    struct bars *bars;
    struct portal *portal;
    struct hub *hub;                         /* NULL without world.live */
    int64_t started;                         /* wall time */
    _Atomic int64_t refusals[PROBLEM_CODES]; /* the counts since the start */
};

/* Listens, opens the data folder and starts answering. Writes wait for app_start(). An invalid
 * setting gives PROBLEM_INVALID_FIELD. The site takes a hold on the settings, and the log must
 * outlive it. */
struct problem site_open(const struct settings *settings, const struct log *log,
                         struct site **site);

/* Returns the problem that site_open() would have with server.listen or the certificate. */
struct problem site_check_listen(const struct settings *settings, const struct log *log);

/* Puts reloaded settings in force, as app_reload() does, and reads the certificate again. After a
 * problem, nothing has changed. */
struct problem site_reload(struct site *site, const struct settings *settings);

/* Finishes the requests in progress, and frees the site. */
void site_close(struct site *site);
