#include "handlers/site.h"

#include "handlers/core/dispatch.h"
#include "handlers/live/hub.h"
#include "handlers/portal/bars/bars.h"
#include "handlers/portal/portal.h"
#include "handlers/routes.h"
#include "handlers/wire/parse.h"
#include "server/rules/limit_hits.h"

#include <stdlib.h>

static struct http_options http_options_of(const struct settings *settings)
{
    return (struct http_options){
        .host = settings->server.listen.host,
        .port = settings->server.listen.port,
        .threads = (size_t)settings->server.threads,
        .allows_upgrades = settings->world.live,
        .certificate = settings->tls.certificate,
        .key = settings->tls.key,
        .proxies = {settings->server.trusted_proxies.items, settings->server.trusted_proxies.count},
        .limits = {.connections = settings->limits.connections,
                   .connections_per_address = settings->limits.connections_per_address,
                   .request_time = settings->limits.request_time,
                   .body_memory = settings->limits.body_memory},
    };
}

static struct problem open_all(struct site *site, const struct settings *settings,
                               const struct log *log)
{
    parse_xml_init();
    site->routes = &route_table;
    site->started = clock_now(log->clock).wall;
    site->throttle = throttle_open();
    site->limit_hits = limit_hits_open();
    TRY(portal_open(settings, &site->portal));
    const struct http_options options = http_options_of(settings);
    TRY(http_open(&options, log, &site->http));
    TRY(app_open(settings, log, http_url(site->http), &site->app));
    portal_subscribe(site->portal, site->app->services.store);
    TRY(bars_open(site->app, &site->portal->assets, &site->bars));
    TRY(hub_open(site->app, site->http, &site->hub));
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

struct problem site_check_listen(const struct settings *settings, const struct log *log)
{
    const struct http_options options = http_options_of(settings);
    struct http *http = NULL;
    const struct problem problem = http_open(&options, log, &http);
    http_stop(http);
    http_close(http);
    return problem;
}

struct problem site_reload(struct site *site, const struct settings *settings)
{
    const struct http_options options = http_options_of(settings);
    TRY(http_reload(site->http, &options));
    app_reload(site->app, settings);
    return NO_PROBLEM;
}

void site_close(struct site *site)
{
    if (!site)
        return;
    hub_stop(site->hub);
    http_stop(site->http);
    bars_close(site->bars);
    app_close(site->app);
    hub_close(site->hub);
    http_close(site->http);
    portal_close(site->portal);
    throttle_close(site->throttle);
    limit_hits_close(site->limit_hits);
    free(site);
}
