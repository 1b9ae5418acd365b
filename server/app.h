/* One game's server, whole: its data folder and every subject. */
#pragma once

#include "server/census/census.h"
#include "server/control/control.h"
#include "server/releases/releases.h"
#include "server/store/workers.h"

struct app {
    struct services services;
    struct arena arena;
    int folder_lock;
    const char *database;   /* its path */
    const char *public_url; /* no slash at the end */
    struct workers *workers;
    struct control *control;
    struct tokens *tokens;
    struct sessions *sessions;
    struct releases *releases;
    struct peers *peers;
    struct census *census;
    struct armorial *armorial;
    struct species_catalog *catalog;
    struct feedback *feedback;
};

/* Makes the data folder if need be, and is refused if another server has it. `own_url` stands in
 * for server.public_url where that is not set. Time comes from the log's clock. The settings and
 * the log must outlive the app. */
struct problem app_open(const struct settings *settings, const struct log *log, const char *own_url,
                        struct app **app);

/* Once nothing calls into it any more. Writes what is still only in memory. */
void app_close(struct app *app);
