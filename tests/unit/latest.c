/* The stored reports are made up here, since a database of as many would take minutes to write. */
#include "server/reports/latest.h"

#include "tests/support/unit.h"

#include <sys/resource.h>

enum {
    PEERS = 1000,
    ROWS = 50 * 1000 * 1000,
    UNSAMPLED = 5 * PEERS,
    MAX_KILOBYTES = 800 * 1024, /* less than the heads alone would take */
};

/* One peer reports and leaves at the start, and the others then report in turn. */
void db_reports_each_head(struct db *db, int64_t from, int64_t to,
                          void (*visit)(void *context, const struct report_head *head),
                          void *context)
{
    (void)db;
    for (int64_t at = from; at < to; at++)
        visit(context, &(struct report_head){at, (uint64_t)(at < 2 ? PEERS : at % PEERS), at == 1});
}

void db_reports_each(struct db *db, int64_t position,
                     bool (*visit)(void *context, const struct report_row *row), void *context)
{
    (void)db;
    while (visit(context, &(struct report_row){.position = position}))
        position++;
}

TEST(weeks_of_replaced_reports_are_not_held_in_memory)
{
    struct latest_rows latest =
        latest_choose(NULL, &(struct latest_range){0, ROWS, ROWS - UNSAMPLED});
    assert_int_equal(latest.count, 2 + UNSAMPLED);
    for (size_t i = 0; i < latest.count; i++)
        assert_int_equal(latest.positions[i], i < 2 ? i : ROWS - latest.count + i);
    latest_free(&latest);

    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    assert_in_range(usage.ru_maxrss, 0, MAX_KILOBYTES);
}

RUN_TESTS(cmocka_unit_test(weeks_of_replaced_reports_are_not_held_in_memory))
