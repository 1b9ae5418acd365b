#include "server/access/audit.h"

#define KEPT_FOR (400 * DAY)

struct entry {
    const struct store *store;
    struct audit_row *row;
};

static struct problem write_row(void *context, struct db *db, struct instant now)
{
    const struct entry *entry = context;
    struct audit_row *row = entry->row;
    row->at = now.wall;
    row->id = db_audit_add(db, row);
    db_audit_drop_before(db, store_retention_wall(entry->store, now, CLOCK_JUMP_GRACE) - KEPT_FOR);
    return NO_PROBLEM;
}

struct problem audit_begin(struct store *store, struct audit_row *row)
{
    return store_run(store, write_row, NULL, &(struct entry){store, row});
}

static struct problem write_outcome(void *context, struct db *db, struct instant now)
{
    (void)now;
    const struct audit_row *row = context;
    db_audit_set_outcome(db, row->id, row->outcome);
    return NO_PROBLEM;
}

struct problem audit_end(struct store *store, struct audit_row *row, struct problem outcome)
{
    row->outcome = outcome.code ? problem_kind(outcome.code)->name : "done";
    /* The action stands even if this fails, and its row then has no outcome. */
    store_run(store, write_outcome, NULL, row);
    return outcome;
}
