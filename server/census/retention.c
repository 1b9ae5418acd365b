/* Keeps the reporters and the report log bounded. Each step is one short transaction, so reports
 * keep flowing while a backlog is worked off.
 *
 * CHANGE_REPORTERS_RETIRED is a list of handles. */
#include "server/census/state.h"
#include "server/store/cleanup.h"

enum {
    ROWS_PER_STEP = 1000,
};

/* Writes retiring reporters to disk, and deletes the reports that are past their time. Reports that
 * still count, or are in no sample yet, outlast both limits. */
static bool retire(void *context, struct transaction *transaction, int64_t wall)
{
    const struct census *census = context;
    if (census_is_recounting(census))
        return false;
    const struct reporters *reporters = &census->reporters;
    struct link *link = reporters->retiring.first;
    struct buffer *handles =
        link ? transaction_add_change(transaction, CHANGE_REPORTERS_RETIRED) : NULL;
    for (size_t saved = 0; link && saved < ROWS_PER_STEP; link = link->next, saved++) {
        const struct reporter *reporter = CONTAINER_OF(link, struct reporter, retiring);
        db_reporters_save(transaction->db, reporter->handle, &reporter->state.last);
        pack_hash(handles, reporter->handle);
    }

    /* A start must replay the last report of each reporter that is not on disk yet. */
    const struct report_log *log = census->log;
    struct report_marks marks = log->marks;
    if (!link)
        marks.replay_from =
            MIN(reporters_oldest_position(reporters, log->end), marks.unsampled_from);
    if (marks.replay_from != log->marks.replay_from)
        report_log_set_marks(transaction, &marks);
    return report_log_trim(log, transaction->db, marks.replay_from, wall, ROWS_PER_STEP) || link;
}

void census_apply_retired(void *context, const struct change *change)
{
    struct reporters *reporters = &((struct census *)context)->reporters;
    for (struct unpacker from = change_unpacker(change); from.left;) {
        struct reporter *reporter = reporters_find(reporters, unpack_hash(&from));
        if (reporter && list_holds(&reporters->retiring, &reporter->retiring))
            reporters_delete(reporters, reporter);
    }
}

/* Deletes retired reporters that have been silent for too long, and names that nothing uses. */
static bool forget(void *context, struct transaction *transaction, int64_t wall)
{
    const struct census *census = context;
    const int64_t reporters =
        db_reporters_forget(transaction->db, wall - MAX_REPORT_LIFETIME, ROWS_PER_STEP);
    const bool more_names = report_log_forget_names(census->log, transaction->db, ROWS_PER_STEP);
    return reporters == ROWS_PER_STEP || more_names;
}

bool census_run_retention(struct census *census, struct instant now)
{
    struct store *store = census->services->store;
    return cleanup_if_due(store, now, &census->due.retire, SECOND, retire, census) ||
           cleanup_if_due(store, now, &census->due.forget, MINUTE, forget, census);
}
