#include "http/forwarded.h"

#include <string.h>

bool forwarded_trusts(const struct settings *settings, const struct address *address)
{
    for (size_t i = 0; i < settings->server.trusted_proxies.count; i++)
        if (address_in_range(address, &settings->server.trusted_proxies.items[i]))
            return true;
    return false;
}

struct address forwarded_client(const struct settings *settings, const struct address *socket,
                                const char *header)
{
    if (!header || !forwarded_trusts(settings, socket))
        return *socket;
    for (size_t end = strlen(header); end;) {
        const char *comma = memrchr(header, ',', end);
        const char *start = comma ? comma + 1 : header;
        const struct span entry = span_trim((struct span){start, (size_t)(header + end - start)});
        end = comma ? (size_t)(comma - header) : 0;
        if (!entry.length)
            continue;

        /* Some proxies add the port. What stands left of a broken entry may be the caller's own. */
        struct span host;
        int32_t port;
        struct address address;
        if (!address_split_port(entry, &host, &port) || !address_parse(host, &address))
            break;
        if (!forwarded_trusts(settings, &address))
            return address;
    }
    return *socket;
}
