#include "server/rules/rules.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

#define SAVE_EVERY (5 * SECOND)
/* Longer than any sample can be taken again. */
#define ENDED_KEPT_FOR (14 * DAY)

struct rules {
    const struct services *services;
    pthread_rwlock_t lock; /* only the store's thread replaces the book */
    struct rule_set *rule_set;
    int64_t save_due;
    int64_t expiry_due;
};

const struct rule_set *rules_hold(struct rules *rules)
{
    pthread_rwlock_rdlock(&rules->lock);
    return rules->rule_set;
}

void rules_release(struct rules *rules)
{
    pthread_rwlock_unlock(&rules->lock);
}

static struct rule_set *load_latest(const struct rules *rules, struct db *db)
{
    return rule_set_load(db, &rules->services->secret, db_rules_edition(db));
}

/* Takes over the book, and puts it in force if what made it was committed. */
static void install(struct rules *rules, struct rule_set *rule_set, bool committed)
{
    if (!committed) {
        rule_set_free(rule_set);
        return;
    }
    struct rule_set *old = rules->rule_set;
    pthread_rwlock_wrlock(&rules->lock);
    for (size_t from = 0, to = 0; from < old->rules.count && to < rule_set->rules.count;) {
        const struct rule *before = &old->rules.items[from];
        const struct rule *after = &rule_set->rules.items[to];
        if (before->row.id == after->row.id)
            *after->refusals = *before->refusals;
        from += before->row.id <= after->row.id;
        to += after->row.id <= before->row.id;
    }
    rules->rule_set = rule_set;
    pthread_rwlock_unlock(&rules->lock);
    rule_set_free(old);
}

static void end_expired(struct rules *rules, struct instant now)
{
    if (now.wall < rules->rule_set->first_expiry || now.steady < rules->expiry_due)
        return;
    struct db *db = store_begin(rules->services->store);
    db_rules_end_expired(db, now.wall);
    struct rule_set *rule_set = load_latest(rules, db);
    const bool committed = !store_commit(rules->services->store).code;
    install(rules, rule_set, committed);
    rules->expiry_due = committed ? 0 : now.steady + SECOND;
}

static void save_refusals(struct rules *rules)
{
    struct db *db = NULL;
    for (size_t i = 0; i < rules->rule_set->rules.count; i++) {
        struct rule *rule = &rules->rule_set->rules.items[i];
        if (rule->saved_refusals == *rule->refusals)
            continue;
        db = db ? db : store_begin(rules->services->store);
        rule->saved_refusals = *rule->refusals;
        db_rules_set_refusals(db, rule->row.id, rule->saved_refusals);
    }
    if (db && store_commit(rules->services->store).code)
        for (size_t i = 0; i < rules->rule_set->rules.count; i++)
            rules->rule_set->rules.items[i].saved_refusals = -1;
}

static bool tick(void *context, struct instant now, bool last)
{
    struct rules *rules = context;
    end_expired(rules, now);
    if (now.steady >= rules->save_due || last) {
        rules->save_due = now.steady + SAVE_EVERY;
        save_refusals(rules);
    }
    return false;
}

struct problem rules_open(const struct services *services, struct rules **opened)
{
    struct rules *rules = *opened = memory_alloc(1, sizeof *rules);
    rules->services = services;
    /* Otherwise a flood of requests could keep out the very rule that would end it. */
    pthread_rwlockattr_t writer_first;
    pthread_rwlockattr_init(&writer_first);
    pthread_rwlockattr_setkind_np(&writer_first, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
    pthread_rwlock_init(&rules->lock, &writer_first);
    pthread_rwlockattr_destroy(&writer_first);

    rules->rule_set = load_latest(rules, store_begin(services->store));
    TRY(store_commit(services->store));
    end_expired(rules, clock_now(services->clock));
    store_add_periodic_task(services->store, tick, rules);
    return NO_PROBLEM;
}

void rules_close(struct rules *rules)
{
    if (!rules)
        return;
    rule_set_free(rules->rule_set);
    pthread_rwlock_destroy(&rules->lock);
    free(rules);
}

struct change {
    struct rules *rules;
    struct rule_row *row;
    struct rule_set *rule_set;
};

static struct problem write_addition(void *context, struct db *db, struct instant now)
{
    struct change *change = context;
    if (change->rules->rule_set->rules.count >= MAX_RULES)
        return problem_of(PROBLEM_RULE_FAILED, "there are %d rules, the limit: delete some first",
                          MAX_RULES);
    if (change->row->expires_at && change->row->expires_at <= now.wall)
        return problem_in("expires", PROBLEM_INVALID_FIELD, "expires must be in the future");
    change->row->created_at = now.wall;
    change->row->id = db_rules_add(db, change->row);
    const int64_t wall =
        store_retention_wall(change->rules->services->store, now, CLOCK_JUMP_GRACE);
    db_rules_drop_ended_before(db, wall - ENDED_KEPT_FOR);
    change->rule_set = load_latest(change->rules, db);
    return NO_PROBLEM;
}

static struct problem write_removal(void *context, struct db *db, struct instant now)
{
    struct change *change = context;
    if (!db_rules_end(db, change->row->id, now.wall))
        return problem_of(PROBLEM_NOT_FOUND, "there is no rule %" PRId64, change->row->id);
    change->rule_set = load_latest(change->rules, db);
    return NO_PROBLEM;
}

static void finish_change(void *context, bool committed)
{
    const struct change *change = context;
    install(change->rules, change->rule_set, committed);
}

static struct problem write_nothing(void *context, struct db *db, struct instant now)
{
    (void)context;
    (void)db;
    (void)now;
    return NO_PROBLEM;
}

/* Subjects notice a new edition in their chores, and those run before the next job. */
static struct problem make_change(struct rules *rules, struct rule_row *row,
                                  struct problem (*write)(void *, struct db *, struct instant))
{
    TRY(store_run(rules->services->store, write, finish_change, &(struct change){rules, row}));
    store_run(rules->services->store, write_nothing, NULL, NULL);
    return NO_PROBLEM;
}

struct problem rules_add(struct rules *rules, struct rule_row *row)
{
    struct arena arena = {0};
    const struct problem problem = rule_parse(&arena, row, &(struct rule){0});
    arena_free(&arena);
    return problem.code ? problem : make_change(rules, row, write_addition);
}

struct problem rules_remove(struct rules *rules, int64_t id)
{
    return make_change(rules, &(struct rule_row){.id = id}, write_removal);
}
