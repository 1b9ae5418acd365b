/* Prints the bytes of heap that the Armorial's search index takes for the names in a file, one to a
 * line: first as the server builds it at startup, then as it grows by one name at a time.
 *
 *     name_index_memory FILE */
#include "base/memory.h"
#include "base/os/file.h"
#include "base/terminal/options.h"
#include "server/index/name_index.h"

#include <malloc.h>
#include <stdio.h>

struct folded_names {
    struct rank_item *items;
    size_t count;
};

static size_t heap_in_use(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static const char *name_of(struct rank_item *item)
{
    return item->name;
}

static size_t size_when_filled(struct arena *arena, const struct folded_names *names)
{
    struct rank_entry *entries = arena_alloc(arena, names->count, sizeof *entries);
    for (size_t i = 0; i < names->count; i++)
        entries[i].item = &names->items[i];
    memory_sort(entries, names->count, sizeof *entries, rank_index_order);
    struct rank_index by_name = {0};
    rank_index_fill(&by_name, entries, names->count);

    struct name_index index = {0};
    const size_t before = heap_in_use();
    name_index_fill(&index, &by_name, name_of);
    const size_t size = heap_in_use() - before;
    name_index_free(&index);
    rank_index_free(&by_name);
    return size;
}

static size_t size_when_grown(const struct folded_names *names)
{
    struct name_index index = {0};
    const size_t before = heap_in_use();
    for (size_t i = 0; i < names->count; i++)
        name_index_insert(&index, &names->items[i], names->items[i].name);
    const size_t size = heap_in_use() - before;
    name_index_free(&index);
    return size;
}

static struct problem measure(struct arena *arena, const char *path)
{
    struct span rest;
    TRY(file_read(arena, path, INT32_MAX, &rest));
    struct folded_names names = {0};
    for (struct span line; span_split(&rest, '\n', &line);)
        *ARENA_PUSH(arena, names) =
            (struct rank_item){match_fold(arena, arena_copy(arena, line.data, line.length)), ""};
    const size_t filled = size_when_filled(arena, &names);
    printf("%zu %zu\n", filled, size_when_grown(&names));
    return NO_PROBLEM;
}

int main(int count, char **arguments)
{
    if (count != 2)
        return options_report(problem_of(PROBLEM_MALFORMED, "usage: name_index_memory FILE"));
    struct arena arena = {0};
    const int status = options_report(measure(&arena, arguments[1]));
    arena_free(&arena);
    return status;
}
