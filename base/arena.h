/* Memory that is handed out piece by piece and freed at once. A zeroed arena is an empty one.
 * One thread at a time. */
#pragma once

#include "base/memory.h"

#include <stdarg.h>

struct arena {
    struct arena_block *blocks;
    char *next;
    size_t left;
};

/* Zeroed, and aligned for any type. */
__attribute__((returns_nonnull)) void *arena_alloc(struct arena *arena, size_t count, size_t size);

/* A copy of `length` bytes, with a terminating zero added. */
char *arena_copy(struct arena *arena, const void *bytes, size_t length);
char *arena_text(struct arena *arena, const char *text);
PRINTF_LIKE(2) char *arena_format(struct arena *arena, const char *format, ...);
__attribute__((format(printf, 2, 0))) char *arena_vformat(struct arena *arena, const char *format,
                                                          va_list arguments);

/* Returns `items`, moved if need be, with room for one more than `count`. The array must have
 * come from this function alone, starting at NULL. */
void *arena_grow(struct arena *arena, void *items, size_t count, size_t size);

/* Adds a zeroed item to an ARRAY_OF, and gives its address. */
#define ARENA_PUSH(arena, array) \
    ((array).items = arena_grow((arena), (array).items, (array).count, sizeof *(array).items), \
     &(array).items[(array).count++])

/* Frees everything, and leaves the arena ready for use. */
void arena_free(struct arena *arena);
