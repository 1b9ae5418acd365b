#include "http/forwarded.h"

#include <string.h>

bool forwarded_trusts(struct trusted_proxies proxies, const struct address *address)
{
    for (size_t i = 0; i < proxies.count; i++)
        if (address_in_range(address, &proxies.items[i]))
            return true;
    return false;
}

/* Some proxies add a port. */
static bool parse_entry(struct span entry, struct address *address)
{
    struct span host;
    int32_t port;
    return address_split_port(entry, &host, &port) && address_parse(host, address);
}

struct address forwarded_client(struct trusted_proxies proxies, const struct address *socket,
                                const char *header)
{
    if (!header || !forwarded_trusts(proxies, socket))
        return *socket;
    for (size_t end = strlen(header); end;) {
        const char *comma = memrchr(header, ',', end);
        const char *start = comma ? comma + 1 : header;
        const struct span entry = span_trim((struct span){start, (size_t)(header + end - start)});
        end = comma ? (size_t)(comma - header) : 0;
        if (!entry.length)
            continue;

        /* The search ends at an invalid entry, because the caller may have written everything to
         * the left of it. */
        struct address address;
        if (!parse_entry(entry, &address))
            break;
        if (!forwarded_trusts(proxies, &address))
            return address;
    }
    return *socket;
}

bool forwarded_is_relayed(struct trusted_proxies proxies, const struct address *socket,
                          const char *header, const struct address *client)
{
    if (address_equal(client, socket))
        return !forwarded_trusts(proxies, socket);
    const char *comma = strchr(header, ',');
    struct address first;
    return comma &&
           parse_entry(span_trim((struct span){header, (size_t)(comma - header)}), &first) &&
           !address_equal(&first, client);
}
