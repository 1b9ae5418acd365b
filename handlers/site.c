#include "handlers/site.h"

#include "handlers/core/dispatch.h"
#include "handlers/portal/bars/bars.h"
#include "handlers/portal/portal.h"
#include "handlers/wire/parse.h"

#include <stdlib.h>

static struct problem open_all(struct site *site, const struct settings *settings,
                               const struct log *log)
{
    parse_xml_init();
    site->started = clock_now(log->clock).wall;
    site->throttle = throttle_open();
    TRY(portal_open(settings, &site->portal));
    TRY(http_open(settings, log, &site->http));
    TRY(app_open(settings, log, http_url(site->http), &site->app));
    portal_subscribe(site->portal, site->app->services.store);
    TRY(bars_open(site->app, &site->portal->assets, &site->bars));
    const struct http_handler handler = dispatch_handler(site);
    return http_serve(site->http, &handler);
}

struct problem site_open(const struct settings *settings, const struct log *log,
                         struct site **opened)
{
    struct site *site = memory_alloc(1, sizeof *site);
    const struct problem problem = open_all(site, settings, log);
    if (problem.code)
        site_close(site);
    else
        *opened = site;
    return problem;
}

struct problem site_reload(struct site *site, const struct settings *settings)
{
    TRY(http_reload(site->http, settings));
    app_reload(site->app, settings);
    return NO_PROBLEM;
}

void site_close(struct site *site)
{
    if (!site)
        return;
    http_stop(site->http);
    bars_close(site->bars);
    /* http_close() still reads the settings. */
    const struct settings *settings = site->app ? snapshot_retain(app_settings(site->app)) : NULL;
    app_close(site->app);
    http_close(site->http);
    snapshot_release(settings);
    portal_close(site->portal);
    throttle_close(site->throttle);
    free(site);
}
