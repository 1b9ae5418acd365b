/* Heap allocation that does not fail, and the macros that go with plain C arrays.
 *
 * Every size in Muster is bounded by a setting, and whatever was acknowledged is on disk. So when
 * memory does run out the process aborts, and no caller carries a path that no test would reach. */
#pragma once

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, as qsort() wants it. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))
#define CONTAINER_OF(pointer, type, member) \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, (format_at), (format_at) + 1)))

enum {
    CACHE_LINE = 64,
    HUGE_PAGE = 2 * 1024 * 1024,
};

/* A counted array. Every one has the same layout, which the wire's lists rely on. */
#define ARRAY_OF(type) \
    struct { \
        type *items; \
        size_t count; \
    }

/* Both are released with free(). Only memory_alloc() zeroes. */
__attribute__((returns_nonnull)) void *memory_alloc(size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_resize(void *memory, size_t count, size_t size);

/* Like memory_alloc(), for what is read at random: if it is large, it asks for huge pages. */
__attribute__((returns_nonnull)) void *memory_alloc_scattered(size_t count, size_t size);

/* Starts to fetch the cache line, so that several waits for memory become one. */
static inline void memory_prefetch(const void *address)
{
    __builtin_prefetch(address);
    /* GCC drops each call of a function that does nothing but prefetch. */
    __asm__ volatile("");
}

static inline void memory_prefetch_all(const void *bytes, size_t length)
{
    for (size_t at = 0; at < length; at += CACHE_LINE)
        memory_prefetch((const char *)bytes + at);
    memory_prefetch((const char *)bytes + length - 1);
}

/* qsort() that also takes an empty array at NULL. */
void memory_sort(void *items, size_t count, size_t size, int (*order)(const void *, const void *));
