/* The stored reports are made up here, since a database of as many would take minutes to write. */
#include "server/reports/latest.h"

#include "tests/support/unit.h"

#include <sys/resource.h>

enum {
    PEERS = 1000,
    ROWS = 5 * 1000 * 1000,
    UNSAMPLED = 5 * PEERS,
    MAX_KILOBYTES = 30 * 1024, /* less than the rows' positions alone would take */
};

static int64_t log_end;

/* One peer reports and leaves at the start, and the others then report in turn. */
void db_reports_each(struct db *db, int64_t position,
                     bool (*visit)(void *context, const struct report_row *row), void *context)
{
    (void)db;
    for (; position < log_end; position++) {
        const struct report_row row = {.position = position,
                                       .peer = (uint64_t)(position < 2 ? PEERS : position % PEERS),
                                       .body = {position == 1 ? NULL : "", 0}};
        if (!visit(context, &row))
            return;
    }
}

/* Expects the first peer's two rows, and then every row from the unsampled ones on. */
static void expect_next(void *context, const struct report_row *row)
{
    int64_t *visited = context;
    assert_int_equal(row->position, *visited < 2 ? *visited : ROWS - UNSAMPLED + *visited - 2);
    ++*visited;
}

static long peak_kilobytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

TEST(weeks_of_replaced_reports_are_not_held_in_memory)
{
    const long before = peak_kilobytes();
    log_end = ROWS + 1;
    struct latest_rows latest =
        latest_choose(NULL, &(struct latest_range){0, ROWS, ROWS - UNSAMPLED});
    int64_t visited = 0;
    latest_each(&latest, NULL, expect_next, &visited);
    latest_free(&latest);
    assert_int_equal(visited, 2 + UNSAMPLED);
    assert_in_range(peak_kilobytes() - before, 0, MAX_KILOBYTES);
}

TEST(steps_also_visit_the_rows_that_are_appended_between_them)
{
    log_end = ROWS;
    struct latest_rows latest =
        latest_start(&(struct latest_range){0, INT64_MAX, ROWS - UNSAMPLED}, PEERS);
    int64_t visited = 0;
    while (latest_step(&latest, NULL, expect_next, &visited))
        log_end++;
    latest_free(&latest);
    assert_true(log_end > ROWS + 10);
    assert_int_equal(visited, 2 + UNSAMPLED + log_end - ROWS);
}

RUN_TESTS(cmocka_unit_test(weeks_of_replaced_reports_are_not_held_in_memory),
          cmocka_unit_test(steps_also_visit_the_rows_that_are_appended_between_them))
