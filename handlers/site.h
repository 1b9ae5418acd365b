/* Everything that a running server is: its socket, its app, and what the handlers share. */
#pragma once

#include "server/app.h"
#include "server/http/http.h"
#include "server/http/throttle.h"

struct site {
    struct http *http;
    struct app *app;
    struct throttle *throttle;
    struct bars *bars;
    struct portal *portal;
};

/* Listens, opens the data folder and starts answering. A problem with a setting is
 * PROBLEM_INVALID_FIELD. The settings and the log must outlive the site. */
struct problem site_open(const struct settings *settings, const struct log *log,
                         struct site **site);

/* Finishes the requests under way. */
void site_close(struct site *site);
