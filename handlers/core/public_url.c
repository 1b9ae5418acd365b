#include "handlers/core/operation.h"

static bool listens_on_wildcard(const struct settings *settings)
{
    const char *host = settings->server.listen.host;
    return strspn(host, "0.:") == strlen(host);
}

const char *call_public_url(const struct call *call)
{
    const struct settings *settings = app_settings(call->app);
    return settings->server.public_url.whole || !listens_on_wildcard(settings)
               ? call->app->public_url
               : request_origin(call->request);
}
