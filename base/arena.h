/* An arena allocates memory piece by piece and frees all of it at once. Each request has one, so a
 * handler never frees anything. Allocation does not fail: see memory.h. A zeroed arena is empty.
 * Only one thread at a time may use an arena. */
#pragma once

#include "base/memory.h"

#include <stdarg.h>
#include <string.h>

struct arena {
    struct arena_block *blocks;
    char *next;
    size_t left;
};

/* Returns `count` zeroed items of `size` bytes, aligned for any type. */
__attribute__((returns_nonnull)) void *arena_alloc(struct arena *arena, size_t count, size_t size);

/* Copies `length` bytes into the arena, and adds a terminating zero. */
char *arena_copy(struct arena *arena, const void *bytes, size_t length);
/* Copies a zero-terminated string into the arena. */
char *arena_text(struct arena *arena, const char *text);
/* These format like printf() and vprintf(), into a string in the arena. */
PRINTF_LIKE(2) char *arena_format(struct arena *arena, const char *format, ...);
__attribute__((format(printf, 2, 0))) char *arena_vformat(struct arena *arena, const char *format,
                                                          va_list arguments);

/* Makes space for one more item in an array of `count` items, and returns the array, which may have
 * moved. The array must start as NULL and be grown only by this function. */
void *arena_grow(struct arena *arena, void *items, size_t count, size_t size);

/* Appends a zeroed item to an ARRAY_OF, and returns its address. */
#define ARENA_PUSH(arena, array) \
    ((array).items = arena_grow((arena), (array).items, (array).count, sizeof *(array).items), \
     &(array).items[(array).count++])

/* Copies what a pointer points to into the arena, and returns the copy's address. */
#define ARENA_CLONE(arena, pointer) \
    memcpy(arena_alloc((arena), 1, sizeof *(pointer)), (pointer), sizeof *(pointer))

/* Frees everything, but keeps up to `keep` bytes of the heap for what is allocated next. */
void arena_reset(struct arena *arena, size_t keep);
/* Frees everything, and leaves the arena ready for use. */
void arena_free(struct arena *arena);
