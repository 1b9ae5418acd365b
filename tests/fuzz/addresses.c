/* Three lines: a range of trusted proxies, an address, and an X-Forwarded-For header. */
#include "http/forwarded.h"
#include "tests/fuzz/support/fuzz.h"

static void check_spelling(const struct address *address)
{
    char text[ADDRESS_TEXT_SIZE];
    struct address again;
    EXPECT(address_format(address, text) == strlen(text));
    EXPECT(address_parse(span_of(text), &again) && address_equal(address, &again));
    EXPECT(address_is_ipv4(address) == !strchr(text, ':'));
}

static bool shares_bits(const struct address *a, const struct address *b, unsigned bits)
{
    for (unsigned bit = 0; bit < bits; bit++)
        if ((a->bytes[bit / 8] ^ b->bytes[bit / 8]) & 0x80 >> bit % 8)
            return false;
    return true;
}

static void check_range(const struct address_range *range, const struct address *address)
{
    const bool other_family = address_is_ipv4(address) && range->bits < 96;
    EXPECT(range->bits <= 128);
    EXPECT(address_in_range(address, range) ==
           (!other_family && shares_bits(address, &range->first, range->bits)));
}

static void check_forwarding(struct arena *arena, struct address_range *proxies,
                             const struct address *address, const char *header)
{
    const struct trusted_proxies trusted = {proxies, 1};
    const struct address *proxy = &proxies->first;
    struct address client = forwarded_client(trusted, proxy, header);
    EXPECT(address_equal(&client, proxy) || !address_in_range(&client, proxies));
    if (address_in_range(address, proxies) || !address_in_range(proxy, proxies))
        return;

    /* Whatever a caller sends, directly or through the proxy, it is known by its own address. */
    client = forwarded_client(trusted, address, header);
    EXPECT(address_equal(&client, address));
    char text[ADDRESS_TEXT_SIZE];
    address_format(address, text);
    client = forwarded_client(trusted, proxy, arena_format(arena, "%s, %s", header, text));
    EXPECT(address_equal(&client, address));
}

void fuzz(struct arena *arena, struct span input)
{
    struct address_range range;
    struct address address;
    struct span host;
    int32_t port;
    if (!address_parse_range(fuzz_take(&input, '\n'), &range) ||
        !address_split_port(fuzz_take(&input, '\n'), &host, &port) ||
        !address_parse(host, &address))
        return;
    EXPECT(port >= -1 && port <= UINT16_MAX);
    check_spelling(&address);
    check_range(&range, &address);
    const struct span header = fuzz_take(&input, '\n');
    check_forwarding(arena, &range, &address, arena_copy(arena, header.data, header.length));
}
