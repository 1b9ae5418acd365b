#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(memory, size)
#define ASAN_UNPOISON_MEMORY_REGION(memory, size)
#endif

enum {
    FIRST_BLOCK = 4096,
    MAX_BLOCK = 256 * 1024,
    FIRST_ITEMS = 4,
};

struct arena_block {
    struct arena_block *older;
    size_t size;
    alignas(max_align_t) char bytes[];
};

static void add_block(struct arena *arena, size_t needed)
{
    const size_t regular = arena->blocks ? MIN(arena->blocks->size * 2, MAX_BLOCK) : FIRST_BLOCK;
    const size_t size = MAX(needed, regular);
    struct arena_block *block = memory_resize(NULL, 1, sizeof *block + size);
    block->older = arena->blocks;
    block->size = size;
    *arena = (struct arena){block, block->bytes, size};
    /* Unused bytes stay poisoned, so that AddressSanitizer sees an overrun inside a block. */
    ASAN_POISON_MEMORY_REGION(block->bytes, size);
}

static void *allocate(struct arena *arena, size_t size)
{
    /* This adds at least one byte of padding, which stays poisoned. */
    const size_t padded = (size + alignof(max_align_t)) & ~(alignof(max_align_t) - 1);
    if (padded > arena->left)
        add_block(arena, padded);
    void *memory = arena->next;
    arena->next += padded;
    arena->left -= padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        abort();
    return memset(allocate(arena, bytes), 0, bytes);
}

char *arena_copy(struct arena *arena, const void *bytes, size_t length)
{
    char *copy = allocate(arena, length + 1);
    if (length)
        memcpy(copy, bytes, length);
    copy[length] = '\0';
    return copy;
}

char *arena_text(struct arena *arena, const char *text)
{
    return arena_copy(arena, text, strlen(text));
}

char *arena_vformat(struct arena *arena, const char *format, va_list arguments)
{
    va_list copy;
    va_copy(copy, arguments);
    const int length = vsnprintf(NULL, 0, format, arguments);
    const size_t size = (size_t)MAX(length, 0) + 1;
    char *text = arena_alloc(arena, size, 1);
    vsnprintf(text, size, format, copy);
    va_end(copy);
    return text;
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

void *arena_grow(struct arena *arena, void *items, size_t count, size_t size)
{
    if (count == 0)
        return arena_alloc(arena, FIRST_ITEMS, size);
    /* The capacity is not stored: it is the next power of two. */
    if (count < FIRST_ITEMS || (count & (count - 1)) != 0)
        return items;
    return memcpy(arena_alloc(arena, count * 2, size), items, count * size);
}

void arena_reset(struct arena *arena, size_t keep)
{
    struct arena_block *block = arena->blocks;
    if (!block || block->size > keep) {
        arena_free(arena);
        return;
    }
    arena_free(&(struct arena){.blocks = block->older});
    block->older = NULL;
    *arena = (struct arena){block, block->bytes, block->size};
    ASAN_POISON_MEMORY_REGION(block->bytes, block->size);
}

void arena_free(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *block = arena->blocks;
        arena->blocks = block->older;
        free(block);
    }
    *arena = (struct arena){0};
}
