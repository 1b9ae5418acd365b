/* Everything that a running server is: its socket, its app, and what the handlers share. */
#pragma once

#include "http/http.h"
#include "http/throttle.h"
#include "server/app.h"

struct site {
    struct http *http;
    struct app *app;
    struct throttle *throttle;
    struct bars *bars;
    struct portal *portal;
    int64_t started;                         /* wall time */
    _Atomic int64_t refusals[PROBLEM_CODES]; /* since then */
};

/* Listens, opens the data folder and starts answering. A problem with a setting is
 * PROBLEM_INVALID_FIELD. The settings and the log must outlive the site. */
struct problem site_open(const struct settings *settings, const struct log *log,
                         struct site **site);

/* Puts settings in force that have been through settings_keep_fixed(), and reads the certificate
 * again. They must outlive the site. After a problem, nothing has changed. */
struct problem site_reload(struct site *site, const struct settings *settings);

/* Finishes the requests under way. */
void site_close(struct site *site);
