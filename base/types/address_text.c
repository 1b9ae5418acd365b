#include "base/types/address_text.h"

#include <string.h>

enum {
    ADDRESS_BITS = 128,
    IPV4_PREFIX_BITS = 96, /* of ::ffff:0:0/96, in which IPv4 addresses are stored */
    NETWORK_BITS = 64,
};

const char *address_text(struct arena *arena, const struct address *address)
{
    char text[ADDRESS_TEXT_SIZE];
    return arena_copy(arena, text, address_format(address, text));
}

const char *address_range_text(struct arena *arena, const struct address_range *range)
{
    struct address start = range->first;
    for (unsigned bit = range->bits; bit < ADDRESS_BITS; bit++)
        start.bytes[bit / 8] &= (uint8_t) ~(0x80U >> bit % 8);
    const char *first = address_text(arena, &start);
    if (range->bits == ADDRESS_BITS)
        return first;
    const bool is_ipv4 = address_is_ipv4(&range->first) && range->bits >= IPV4_PREFIX_BITS;
    return arena_format(arena, "%s/%d", first, range->bits - (is_ipv4 ? IPV4_PREFIX_BITS : 0));
}

struct address_range address_network_range(const struct address *address)
{
    struct address_range range = {*address, address_is_ipv4(address) ? ADDRESS_BITS : NETWORK_BITS};
    memset(range.first.bytes + range.bits / 8, 0, sizeof range.first.bytes - range.bits / 8U);
    return range;
}
