#include "base/memory.h"

#include "base/os/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *abort_if_null(void *memory)
{
    if (!memory) {
        fputs("muster: out of memory\n", stderr);
        abort();
    }
    return memory;
}

void *memory_alloc(size_t count, size_t size)
{
    return abort_if_null(calloc(MAX(count, 1), MAX(size, 1)));
}

void *memory_resize(void *memory, size_t count, size_t size)
{
    size_t bytes;
    const bool overflows = __builtin_mul_overflow(count, size, &bytes);
    return abort_if_null(overflows ? NULL : realloc(memory, MAX(bytes, 1)));
}

void *memory_alloc_scattered(size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes < HUGE_PAGE)
        return memory_alloc(count, size);
    return memset(abort_if_null(system_alloc_huge(bytes)), 0, bytes);
}

int memory_compare_integers(const void *a, const void *b)
{
    return ORDER(*(const int64_t *)a, *(const int64_t *)b);
}

int memory_compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void memory_sort(void *items, size_t count, size_t size, int (*order)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, size, order);
}
