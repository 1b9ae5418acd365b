#include "server/reports/latest.h"

#include "base/table.h"

#include <stdlib.h>
#include <string.h>

enum {
    LOOK_AHEAD = 16,
    /* With a long census.stale_after, a range holds too many rows to list them all in memory. */
    COMPACT_FROM = 4 * 1000 * 1000,
    /* To skip more bytes of the log than this, a new query is quicker than reading on. */
    SEEK_GAP = 2048,
};

struct heads {
    const struct latest_range *range;
    struct report_head *items;
    size_t count;
    size_t capacity;
};

static void drop_replaced(struct heads *heads)
{
    /* Goes from the newest to the oldest, and collects the rows to keep at the array's end. */
    size_t first = heads->count;
    struct table seen = {0};
    table_reserve(&seen, heads->count / 2);
    for (size_t i = heads->count; i--;) {
        const struct report_head head = heads->items[i];
        if (i >= LOOK_AHEAD)
            table_prefetch(&seen, heads->items[i - LOOK_AHEAD].peer);
        const bool replaced = table_number(&seen, head.peer);
        if (!replaced || head.position >= heads->range->all_from)
            heads->items[--first] = head;
        if (!replaced && (!head.is_leaving || heads->range->leavings_replace))
            table_set_number(&seen, head.peer, 1);
    }
    table_free(&seen);
    heads->count -= first;
    if (first)
        memmove(heads->items, heads->items + first, heads->count * sizeof *heads->items);
}

static void grow(struct heads *heads)
{
    if (heads->count >= COMPACT_FROM)
        drop_replaced(heads);
    heads->capacity = MAX(heads->capacity, 2 * heads->count + 1);
    heads->items = memory_resize(heads->items, heads->capacity, sizeof *heads->items);
}

static void add_head(void *context, const struct report_head *head)
{
    struct heads *heads = context;
    if (heads->count == heads->capacity)
        grow(heads);
    heads->items[heads->count++] = *head;
}

struct latest_rows latest_choose(struct db *db, const struct latest_range *range)
{
    struct heads heads = {range};
    db_reports_each_head(db, range->from, range->to, add_head, &heads);
    drop_replaced(&heads);
    int64_t *positions = memory_resize(NULL, heads.count, sizeof *positions);
    for (size_t i = 0; i < heads.count; i++)
        positions[i] = heads.items[i].position;
    free(heads.items);
    return (struct latest_rows){positions, heads.count};
}

struct latest_scan {
    const struct latest_rows *latest;
    size_t next;
    void (*visit)(void *context, const struct report_row *row);
    void *context;
};

static bool visit_if_chosen(void *context, const struct report_row *row)
{
    struct latest_scan *scan = context;
    const struct latest_rows *latest = scan->latest;
    if (row->position == latest->positions[scan->next]) {
        scan->visit(scan->context, row);
        scan->next++;
    }
    return scan->next < latest->count && latest->positions[scan->next] - row->position < SEEK_GAP;
}

void latest_each(const struct latest_rows *latest, struct db *db,
                 void (*visit)(void *context, const struct report_row *row), void *context)
{
    struct latest_scan scan = {latest, 0, visit, context};
    for (size_t before = SIZE_MAX; scan.next < latest->count && scan.next != before;) {
        before = scan.next; /* a failed transaction finds nothing */
        db_reports_each(db, latest->positions[scan.next], visit_if_chosen, &scan);
    }
}

void latest_free(struct latest_rows *latest)
{
    free(latest->positions);
    *latest = (struct latest_rows){0};
}
