#include "base/types/address.h"

#include "base/big_endian.h"
#include "base/os/socket_address.h"

#include <string.h>

static const struct address ipv4_base = {{[10] = 0xff, [11] = 0xff}};

bool address_is_ipv4(const struct address *address)
{
    return memcmp(address->bytes, ipv4_base.bytes, IPV4_OFFSET) == 0;
}

bool address_is_private(const struct address *address)
{
    const uint8_t *bytes = address->bytes;
    if (!address_is_ipv4(address))
        return (bytes[0] & 0xfe) == 0xfc ||              /* fc00::/7 */
               (bytes[0] == 0xfe && bytes[1] >= 0x80) || /* link-local and site-local */
               address_network(address) == 0;            /* ::1 */
    const uint8_t first = bytes[IPV4_OFFSET];
    const uint8_t second = bytes[IPV4_OFFSET + 1];
    return first == 0 || first == 10 || first == 127 || (first == 100 && (second & 0xc0) == 64) ||
           (first == 169 && second == 254) || (first == 172 && (second & 0xf0) == 16) ||
           (first == 192 && second == 168);
}

bool address_equal(const struct address *a, const struct address *b)
{
    return memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}

bool address_is_loopback(const struct address *address)
{
    return address_is_ipv4(address) ? address->bytes[IPV4_OFFSET] == 127
                                    : address_equal(address, &(struct address){{[15] = 1}});
}

bool address_is_wildcard(const struct address *address)
{
    return address_equal(address, &ipv4_base) || address_equal(address, &(struct address){{0}});
}

bool address_is_unicast(const struct address *address)
{
    const uint8_t *bytes = address->bytes;
    if (address_is_ipv4(address))
        return bytes[IPV4_OFFSET] != 0 && bytes[IPV4_OFFSET] < 224;
    const bool is_link_local = bytes[0] == 0xfe && (bytes[1] & 0xc0) == 0x80;
    return bytes[0] != 0xff && !is_link_local && !address_is_wildcard(address);
}

struct address address_of_ipv4(const void *bytes)
{
    struct address address = ipv4_base;
    memcpy(address.bytes + IPV4_OFFSET, bytes, 4);
    return address;
}

uint64_t address_network(const struct address *address)
{
    const bool ipv4 = address_is_ipv4(address);
    const uint64_t half = big_endian_get(address->bytes + (ipv4 ? 8 : 0), 8);
    /* IPv4 keys lie in IPv6's multicast range, which is never a source address. */
    return half | (ipv4 ? UINT64_C(0xffffffff00000000) : 0);
}

bool address_parse(struct span text, struct address *address)
{
    char copy[ADDRESS_TEXT_SIZE];
    *address = ipv4_base;
    return span_copy(text, copy, sizeof copy) &&
           (inet_pton(AF_INET, copy, address->bytes + IPV4_OFFSET) == 1 ||
            inet_pton(AF_INET6, copy, address->bytes) == 1);
}

#define TEN(tens) \
#tens "0.", #tens "1.", #tens "2.", #tens "3.", #tens "4.", #tens "5.", #tens "6.", \
        #tens "7.", #tens "8.", #tens "9."

size_t address_format(const struct address *address, char text[ADDRESS_TEXT_SIZE])
{
    if (!address_is_ipv4(address))
        return strlen(inet_ntop(AF_INET6, address->bytes, text, ADDRESS_TEXT_SIZE));

    /* IPv4 uses a table, because inet_ntop() calls the slow sprintf() and the reply to a
     * registration holds thirty addresses. */
    static const char dotted[260][sizeof "255."] = {
        TEN(),   TEN(1),  TEN(2),  TEN(3),  TEN(4),  TEN(5),  TEN(6),  TEN(7),  TEN(8),
        TEN(9),  TEN(10), TEN(11), TEN(12), TEN(13), TEN(14), TEN(15), TEN(16), TEN(17),
        TEN(18), TEN(19), TEN(20), TEN(21), TEN(22), TEN(23), TEN(24), TEN(25),
    };
    size_t length = 0;
    for (size_t i = IPV4_OFFSET; i < sizeof address->bytes; i++) {
        const uint8_t byte = address->bytes[i];
        memcpy(text + length, dotted[byte], 4);
        length += 2U + (byte >= 10) + (byte >= 100);
    }
    text[--length] = '\0';
    return length;
}

bool address_split_port(struct span text, struct span *host, int32_t *port)
{
    *port = -1;
    struct span rest = text;
    if (span_skip(&rest, "[")) {
        span_split(&rest, ']', host);
        if (!rest.data || !rest.length)
            return rest.data != NULL;
        if (!span_skip(&rest, ":"))
            return false;
    } else {
        span_split(&rest, ':', host);
        if (!rest.data || memchr(rest.data, ':', rest.length)) {
            *host = text;
            return true;
        }
    }
    int64_t number;
    if (!span_take_digits(&rest, &number) || rest.length || number > UINT16_MAX)
        return false;
    *port = (int32_t)number;
    return true;
}

bool address_parse_range(struct span text, struct address_range *range)
{
    struct span first;
    if (!span_split(&text, '/', &first) || !address_parse(first, &range->first))
        return false;
    const int64_t width = memchr(first.data, ':', first.length) ? 128 : 32;
    int64_t bits = width;
    if (text.data && (!span_take_digits(&text, &bits) || text.length || bits > width))
        return false;
    range->bits = (uint8_t)(bits + 128 - width);
    return true;
}

bool address_in_range(const struct address *address, const struct address_range *range)
{
    const size_t whole = range->bits / 8U;
    const unsigned rest = range->bits % 8U;
    /* ::/0 is all of IPv6, and none of IPv4. */
    if (range->bits < 8 * IPV4_OFFSET && address_is_ipv4(address))
        return false;
    return memcmp(address->bytes, range->first.bytes, whole) == 0 &&
           (!rest || (address->bytes[whole] ^ range->first.bytes[whole]) >> (8 - rest) == 0);
}
