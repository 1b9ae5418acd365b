/* Unsigned numbers of up to eight bytes in network order, at any alignment. */
#pragma once

#include <stddef.h>
#include <stdint.h>

static inline uint64_t big_endian_get(const uint8_t *bytes, size_t width)
{
    uint64_t number = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < width; i++)
        number = number << 8 | bytes[i];
    return number;
}

/* Returns the end of what it wrote. */
static inline uint8_t *big_endian_put(uint8_t *bytes, size_t width, uint64_t number)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < width; i++)
        bytes[i] = (uint8_t)(number >> 8 * (width - 1 - i));
    return bytes + width;
}
