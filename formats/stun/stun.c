#include "formats/stun/stun.h"

#include "base/big_endian.h"

#include <string.h>
#include <zlib.h>

enum {
    HEADER_BYTES = 20,
    COOKIE_OFFSET = 4, /* the transaction's id follows the cookie */
    MAGIC_COOKIE = 0x2112a442,
    FINGERPRINT_MASK = 0x5354554e,
    MAX_UNKNOWN = 4,

    BINDING_REQUEST = 0x0001,
    BINDING_SUCCESS = 0x0101,
    BINDING_ERROR = 0x0111,

    ERROR_CODE = 0x0009,
    UNKNOWN_ATTRIBUTES = 0x000a,
    XOR_MAPPED_ADDRESS = 0x0020,
    FIRST_OPTIONAL = 0x8000,
    FINGERPRINT = 0x8028,
};

/* The attributes that a request requires the server to understand, and that it does not. */
struct unknown_attributes {
    uint16_t types[MAX_UNKNOWN];
    size_t count;
};

/* RFC 8489 defines these, and a server without authentication ignores them in a request. */
static bool is_known(uint64_t type)
{
    static const uint16_t known[] = {0x01, 0x06, 0x08, 0x09, 0x0a, 0x14,
                                     0x15, 0x1c, 0x1d, 0x1e, 0x20};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (known[i] == type)
            return true;
    return false;
}

static bool read_attributes(const uint8_t *bytes, size_t length, struct unknown_attributes *unknown)
{
    for (size_t at = HEADER_BYTES, end; at < length; at = end) {
        const uint64_t type = big_endian_get(bytes + at, 2);
        end = at + 4 + (big_endian_get(bytes + at + 2, 2) + 3) / 4 * 4;
        if (end > length)
            return false;
        if (type == FINGERPRINT)
            return end == length && end == at + 8 &&
                   big_endian_get(bytes + at + 4, 4) ==
                       (crc32(0, bytes, (uInt)at) ^ FINGERPRINT_MASK);
        if (type < FIRST_OPTIONAL && !is_known(type) && unknown->count < MAX_UNKNOWN)
            unknown->types[unknown->count++] = (uint16_t)type;
    }
    return true;
}

static uint8_t *put_attribute_head(uint8_t *next, uint64_t type, size_t length)
{
    return big_endian_put(big_endian_put(next, 2, type), 2, length);
}

static uint8_t *put_address(uint8_t *reply, const struct endpoint *from)
{
    const bool ipv4 = address_is_ipv4(&from->address);
    const size_t length = ipv4 ? 4 : 16;
    uint8_t *next = put_attribute_head(reply + HEADER_BYTES, XOR_MAPPED_ADDRESS, 4 + length);
    next = big_endian_put(next, 2, ipv4 ? 1 : 2);
    next = big_endian_put(next, 2, from->port ^ MAGIC_COOKIE >> 16);
    for (size_t i = 0; i < length; i++)
        *next++ = from->address.bytes[16 - length + i] ^ reply[COOKIE_OFFSET + i];
    return next;
}

/* Error 420, without a reason phrase, so that it stays short. */
static uint8_t *put_error(uint8_t *reply, const struct unknown_attributes *unknown)
{
    uint8_t *next = put_attribute_head(reply + HEADER_BYTES, ERROR_CODE, 4);
    next = big_endian_put(next, 4, 4 << 8 | 20);
    next = put_attribute_head(next, UNKNOWN_ATTRIBUTES, 2 * unknown->count);
    for (size_t i = 0; i < (unknown->count + 1) / 2 * 2; i++)
        next = big_endian_put(next, 2, unknown->types[i]);
    return next;
}

size_t stun_reply(struct span request, const struct endpoint *from,
                  uint8_t reply[static STUN_MAX_REPLY_BYTES])
{
    const uint8_t *bytes = span_bytes(request);
    struct unknown_attributes unknown = {0};
    if (request.length < HEADER_BYTES || request.length % 4 ||
        big_endian_get(bytes, 2) != BINDING_REQUEST ||
        big_endian_get(bytes + 2, 2) != request.length - HEADER_BYTES ||
        big_endian_get(bytes + COOKIE_OFFSET, 4) != MAGIC_COOKIE ||
        !read_attributes(bytes, request.length, &unknown))
        return 0;
    memcpy(reply, bytes, HEADER_BYTES);
    const uint8_t *end = unknown.count ? put_error(reply, &unknown) : put_address(reply, from);
    const size_t length = (size_t)(end - reply);
    put_attribute_head(reply, unknown.count ? BINDING_ERROR : BINDING_SUCCESS,
                       length - HEADER_BYTES);
    return length;
}
