/* Heap allocation that does not fail, and the macros that go with plain C arrays.
 *
 * Every size in Muster is bounded by a setting, and whatever was acknowledged is on disk. So when
 * memory does run out the process aborts, and no caller carries a path that no test would reach. */
#pragma once

#include <stddef.h>

#define UNUSED __attribute__((unused))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
/* Compares two numbers, and gives -1, 0 or 1 as a qsort() comparison must. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))
#define CONTAINER_OF(pointer, type, member) \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, (format_at), (format_at) + 1)))

enum {
    CACHE_LINE = 64,
    HUGE_PAGE = 2 * 1024 * 1024,
};

/* A pointer and a count. Every ARRAY_OF has the same layout, which handlers/wire/ relies on to read
 * and write lists of any type. */
#define ARRAY_OF(type) \
    struct { \
        type *items; \
        size_t count; \
    }

/* These work like calloc() and reallocarray(). The caller releases the memory with free(). */
__attribute__((returns_nonnull)) void *memory_alloc(size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_resize(void *memory, size_t count, size_t size);

/* Works like memory_alloc(), but asks for huge pages if the size is large. Use it for memory that
 * is accessed at random, to reduce TLB misses. */
__attribute__((returns_nonnull)) void *memory_alloc_scattered(size_t count, size_t size);

/* Starts to load the cache line, so that several cache misses can overlap. */
static inline void memory_prefetch(const void *address)
{
    __builtin_prefetch(address);
    /* Without this, GCC removes calls of a function that does nothing but prefetch. */
    __asm__ volatile("");
}

static inline void memory_prefetch_all(const void *bytes, size_t length)
{
    for (size_t at = 0; at < length; at += CACHE_LINE)
        memory_prefetch((const char *)bytes + at);
    memory_prefetch((const char *)bytes + length - 1);
}

/* The comparison for sorting an array of `const char *` by strcmp(). */
int memory_compare_strings(const void *a, const void *b);
/* The same for an array of int64_t. */
int memory_compare_integers(const void *a, const void *b);

/* Works like qsort(), but `items` may be NULL if the array is empty. */
void memory_sort(void *items, size_t count, size_t size, int (*order)(const void *, const void *));
