#include "server/world/behaviours.h"

#include "server/world/state.h"

#include <inttypes.h>
#include <stdlib.h>

struct behaviour_job {
    struct arena *arena;
    struct behaviour *behaviour;
    const int64_t *expected;
};

static struct problem not_found(const char *name)
{
    return problem_of(PROBLEM_NOT_FOUND, "there is no behaviour \"%s\"", name);
}

static struct problem write_behaviour(void *context, struct transaction *transaction)
{
    const struct behaviour_job *job = context;
    struct behaviour *row = job->behaviour;
    struct behaviour stored = {0};
    const bool exists = db_behaviours_find(transaction->db, job->arena, row->name, &stored);
    if (job->expected && *job->expected != stored.revision)
        return problem_in("revision", PROBLEM_STALE_REVISION,
                          "the behaviour \"%s\" has been changed: its revision is %" PRId64
                          ", not %" PRId64,
                          row->name, stored.revision, *job->expected);
    if (!exists && !row->source)
        return not_found(row->name);
    if (!exists && db_behaviours_count(transaction->db) >= MAX_BEHAVIOURS)
        return problem_of(PROBLEM_RULE_FAILED, "there may be %d behaviours: delete one first",
                          MAX_BEHAVIOURS);
    row->revision = stored.revision + 1;
    if (row->source)
        db_behaviours_put(transaction->db, row);
    else
        db_behaviours_delete(transaction->db, row->name);
    transaction_add_change(transaction, CHANGE_WORLD_SETUP);
    return NO_PROBLEM;
}

struct problem behaviours_edit(struct world *world, struct arena *arena,
                               struct behaviour *behaviour, const int64_t *expected)
{
    return store_run(world->services->store, write_behaviour,
                     &(struct behaviour_job){arena, behaviour, expected});
}

struct problem behaviours_write_failure(void *context, struct transaction *transaction)
{
    struct behaviour row = *(const struct behaviour *)context;
    struct behaviour_failure failure = *row.failure;
    failure.at = transaction->now.wall;
    row.failure = &failure;
    db_behaviours_set_failure(transaction->db, &row);
    return NO_PROBLEM;
}

struct behaviours behaviours_list(struct db *reader, struct arena *arena)
{
    return db_behaviours_list(reader, arena, false);
}

struct problem behaviours_get(struct db *reader, struct arena *arena, const char *name,
                              struct behaviour *behaviour)
{
    return db_behaviours_find(reader, arena, name, behaviour) ? NO_PROBLEM : not_found(name);
}

const struct behaviour *behaviours_find(const struct world_setup *setup, const char *name)
{
    const struct behaviours *all = &setup->behaviours;
    return all->count
               ? bsearch(&name, all->items, all->count, sizeof *all->items, memory_compare_strings)
               : NULL;
}
