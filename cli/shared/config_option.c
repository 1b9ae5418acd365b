#include "cli/shared/config_option.h"

#include "cli/serve.h"

#include <string.h>

/* Returns where a command on the server's machine reaches it. With TLS the name must be that of the
 * certificate, so the public URL comes first. */
static const char *server_url(struct settings *settings)
{
    const struct listen_address *listen = &settings->server.listen;
    if (settings->server.public_url.whole && (settings->tls.certificate || !listen->port))
        return settings->server.public_url.whole;
    const bool is_wildcard =
        strcmp(listen->host, "0.0.0.0") == 0 || strcmp(listen->host, "::") == 0;
    const char *host = is_wildcard ? "127.0.0.1" : listen->host;
    const bool is_ipv6 = strchr(host, ':');
    return arena_format(&settings->arena, "%s://%s%s%s:%u",
                        settings->tls.certificate ? "https" : "http", is_ipv6 ? "[" : "", host,
                        is_ipv6 ? "]" : "", listen->port);
}

static struct problem apply(const char *file, struct options_parser *parser)
{
    struct settings settings;
    settings_init(&settings);
    const struct problem problem =
        serve_read_settings(&(struct serve_options){.config = file}, &settings);
    if (!problem.code) {
        options_set_default(parser, "--data", settings.server.data);
        if (settings.server.database)
            options_set_default(parser, "--database", settings.server.database);
        options_set_default(parser, "--server", server_url(&settings));
    }
    settings_free(&settings);
    return problem;
}

const struct defaults_option config_option = {
    {"--config", "FILE", .about = "The server's settings file, which names its data and address"},
    apply,
};
