#include "server/reports/latest.h"

#include "base/table.h"

#include <stdlib.h>
#include <string.h>

enum {
    LOOK_AHEAD = 16,
    /* Where reports count for long, a range can hold weeks of them: too many to note at once. */
    THINNED_FROM = 4 * 1000 * 1000,
    /* Over a gap of more bytes than this, a new search is quicker than reading on. */
    WORTH_A_SEARCH = 2048,
};

struct heads {
    const struct latest_range *range;
    struct report_head *items;
    size_t count;
    size_t capacity;
};

static void drop_replaced(struct heads *heads)
{
    /* From the newest to the oldest, and so into the array's end. */
    size_t first = heads->count;
    struct table met = {0};
    table_reserve(&met, heads->count / 2);
    for (size_t i = heads->count; i--;) {
        const struct report_head head = heads->items[i];
        if (i >= LOOK_AHEAD)
            table_prefetch(&met, heads->items[i - LOOK_AHEAD].peer);
        const bool replaced = table_number(&met, head.peer);
        if (!replaced || head.position >= heads->range->all_from)
            heads->items[--first] = head;
        if (!replaced && (!head.is_leaving || heads->range->leavings_replace))
            table_set_number(&met, head.peer, 1);
    }
    table_free(&met);
    heads->count -= first;
    if (first)
        memmove(heads->items, heads->items + first, heads->count * sizeof *heads->items);
}

static void make_room(struct heads *heads)
{
    if (heads->count >= THINNED_FROM)
        drop_replaced(heads);
    heads->capacity = MAX(heads->capacity, 2 * heads->count + 1);
    heads->items = memory_resize(heads->items, heads->capacity, sizeof *heads->items);
}

static void note_head(void *context, const struct report_head *head)
{
    struct heads *heads = context;
    if (heads->count == heads->capacity)
        make_room(heads);
    heads->items[heads->count++] = *head;
}

struct latest latest_choose(struct db *db, const struct latest_range *range)
{
    struct heads heads = {range};
    db_reports_each_head(db, range->from, range->to, note_head, &heads);
    drop_replaced(&heads);
    int64_t *positions = memory_resize(NULL, heads.count, sizeof *positions);
    for (size_t i = 0; i < heads.count; i++)
        positions[i] = heads.items[i].position;
    free(heads.items);
    return (struct latest){positions, heads.count};
}

struct reading {
    const struct latest *latest;
    size_t next;
    void (*visit)(void *context, const struct report_row *row);
    void *context;
};

static bool offer(void *context, const struct report_row *row)
{
    struct reading *reading = context;
    const struct latest *latest = reading->latest;
    if (row->position == latest->positions[reading->next]) {
        reading->visit(reading->context, row);
        reading->next++;
    }
    return reading->next < latest->count &&
           latest->positions[reading->next] - row->position < WORTH_A_SEARCH;
}

void latest_each(const struct latest *latest, struct db *db,
                 void (*visit)(void *context, const struct report_row *row), void *context)
{
    struct reading reading = {latest, 0, visit, context};
    for (size_t before = SIZE_MAX; reading.next < latest->count && reading.next != before;) {
        before = reading.next; /* a failed transaction finds nothing */
        db_reports_each(db, latest->positions[reading.next], offer, &reading);
    }
}

void latest_free(struct latest *latest)
{
    free(latest->positions);
    *latest = (struct latest){0};
}
