#include "handlers/api/common.h"

enum {
    MAX_PAGE_SIZE = 1000,
    MAX_COUNTERS_SENT = 200,
};

const struct type type_limit = {INTEGER_FROM(1, MAX_PAGE_SIZE)};

const struct type type_cursor = {.size = sizeof(int64_t),
                                 .read = scalar_read_integer,
                                 .json_type = "string",
                                 .expected = "the `next` of an earlier page",
                                 .max = INT64_MAX};

const char *paging_cut(struct arena *arena, const struct paging *paging, void *array, size_t size)
{
    struct array all;
    memcpy(&all, array, sizeof all);
    const size_t start = MIN((size_t)paging->cursor, all.count);
    const struct array page = {start ? all.items + start * size : all.items,
                               MIN((size_t)paging->limit, all.count - start)};
    memcpy(array, &page, sizeof page);
    return start + page.count < all.count ? arena_format(arena, "%zu", start + page.count) : NULL;
}

struct paged {
    struct paging paging;
};

static const struct field paged_fields[] = {PAGING_FIELDS(struct paged), FIELDS_END};
const struct type type_paging = {OBJECT_OF(struct paged, "query", paged_fields)};

const struct type type_counters = {MAP_OF(struct counter, value, &type_count),
                                   .max = MAX_COUNTERS_SENT};
