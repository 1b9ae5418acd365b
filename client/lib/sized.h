/* Reads a struct that the game fills, and that starts with its size. The game may have been built
 * with an older or a newer muster.h than the library. */
#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <string.h>

/* Members that the game's struct lacks become zero. Returns false, and zeroes all, if `given` is
 * NULL or its size is not set. */
#define SIZED_COPY(copy, given) \
    sized_copy((copy), sizeof *(copy), (given), (given) ? (given)->size : 0)

static inline bool sized_copy(void *copy, size_t size, const void *given, size_t given_size)
{
    memset(copy, 0, size);
    if (given_size < sizeof given_size)
        return false;
    memcpy(copy, given, MIN(size, given_size));
    return true;
}
