#include "server/access/audit.h"

#define KEPT_FOR (400 * DAY)

struct audit_job {
    const struct store *store;
    struct audit_row *row;
};

static struct problem write_row(void *context, struct transaction *transaction)
{
    struct db *db = transaction->db;
    const struct instant now = transaction->now;
    const struct audit_job *job = context;
    struct audit_row *row = job->row;
    row->at = now.wall;
    row->id = db_audit_add(db, row);
    db_audit_drop_before(db, store_retention_wall(job->store, now, CLOCK_JUMP_GRACE) - KEPT_FOR);
    return NO_PROBLEM;
}

struct problem audit_begin(struct store *store, struct audit_row *row)
{
    return store_run(store, write_row, &(struct audit_job){store, row});
}

static struct problem write_outcome(void *context, struct transaction *transaction)
{
    const struct audit_row *row = context;
    db_audit_set_outcome(transaction->db, row->id, row->outcome);
    if (row->summary)
        db_audit_set_summary(transaction->db, row->id, row->summary);
    return NO_PROBLEM;
}

struct problem audit_end(struct store *store, struct audit_row *row, struct problem outcome)
{
    row->outcome = outcome.code ? problem_kind(outcome.code)->name : "done";
    /* The action stands even if this fails, and its row then has no outcome. */
    store_run(store, write_outcome, row);
    return outcome;
}

struct audit_rows audit_list(struct db *reader, struct arena *arena, int64_t before, int64_t max)
{
    return db_audit_list(reader, arena, before, max);
}
