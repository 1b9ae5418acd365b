/* Keeps the rule set in force, and adds and ends rules.
 *
 * CHANGE_RULES holds the count and the ids of the rules that ended. If a rule was added, its id,
 * kind, scope, value, reason, time and expiry follow. CHANGE_REFUSALS is a list of ids, each with
 * the number of refusals that were added. */
#include "server/rules/rules.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

#define SAVE_EVERY (5 * SECOND)
/* An ended rule is kept for longer than any sample can be recomputed. */
#define ENDED_KEPT_FOR (14 * DAY)

struct rules {
    const struct services *services;
    struct snapshot_slot current;
    /* On the steady clock. Only the store's thread uses them. */
    int64_t save_due;
    int64_t expiry_due;
};

const struct rule_set *rules_hold(struct rules *rules)
{
    return snapshot_hold(&rules->current);
}

const struct rule_set *rules_current(const struct rules *rules)
{
    return snapshot_current(&rules->current);
}

static struct problem test_current(struct rules *rules, const struct attempt *attempt)
{
    const struct rule_set *rule_set = rules_hold(rules);
    const struct problem problem =
        rules_test(rule_set, services_settings(rules->services), attempt);
    snapshot_release(rule_set);
    return problem;
}

struct problem rules_admit(struct rules *rules, const struct caller *caller)
{
    return test_current(rules, &(struct attempt){ACTION_CALL, {.address = &caller->address}});
}

struct problem rules_allow_name(struct rules *rules, const struct caller *caller, const char *field,
                                const struct name *name)
{
    struct new_name given = {field, *name};
    return test_current(
        rules,
        &(struct attempt){ACTION_CREATE, {.address = &caller->address}, .names = {&given, 1}});
}

bool rules_is_blacklisted(struct rules *rules, const struct name *species)
{
    const struct rule_set *rule_set = rules_hold(rules);
    const bool denied =
        rule_set_find(rule_set, RULE_DENY_SPECIES, &(struct rule_target){.species = species->key});
    snapshot_release(rule_set);
    return denied;
}

const char *rules_why_disabled(struct rules *rules, const struct caller *caller,
                               const struct version *version, struct arena *arena)
{
    const struct rule_set *rule_set = rules_hold(rules);
    const struct rule *rule = rules_find_denied_version(
        rule_set, &(struct rule_target){.address = &caller->address}, version);
    const char *reason = rule ? arena_text(arena, rule->row.reason) : NULL;
    if (rule)
        rule_count(rule);
    snapshot_release(rule_set);
    return reason;
}

static void add_change(struct transaction *transaction, const int64_t *ended, size_t ended_count,
                       const struct rule_row *added)
{
    struct buffer *data = transaction_add_change(transaction, CHANGE_RULES);
    pack_number(data, ended_count);
    for (size_t i = 0; i < ended_count; i++)
        pack_number(data, (uint64_t)ended[i]);
    if (!added)
        return;
    pack_number(data, (uint64_t)added->id);
    pack_text(data, added->kind);
    pack_text(data, added->scope);
    pack_text(data, added->value);
    pack_text(data, added->reason);
    pack_number(data, (uint64_t)added->created_at);
    pack_number(data, (uint64_t)added->expires_at);
}

static void apply_change(void *context, const struct change *change)
{
    struct rules *rules = context;
    struct unpacker from = change_unpacker(change);
    struct rule_set_edit edit = {0};
    for (uint64_t left = unpack_number(&from); left; left--)
        table_set_number(&edit.ended, unpack_number(&from), 1);
    struct rule_row added = {0};
    if (from.left) {
        added.id = (int64_t)unpack_number(&from);
        added.kind = unpack_text(&from);
        added.scope = unpack_text(&from);
        added.value = unpack_text(&from);
        added.reason = unpack_text(&from);
        added.created_at = (int64_t)unpack_number(&from);
        added.expires_at = (int64_t)unpack_number(&from);
        edit.added = &added;
    }
    assert(!from.damaged && !from.left);
    snapshot_publish(&rules->current, rule_set_edited(rules_current(rules), &edit));
    table_free(&edit.ended);
}

static struct problem write_expiries(void *context, struct transaction *transaction)
{
    const struct rule_set *rule_set = rules_current(context);
    int64_t *ended = memory_alloc(rule_set->rules.count, sizeof *ended);
    size_t count = 0;
    for (size_t i = 0; i < rule_set->rules.count; i++) {
        const struct rule_row *row = &rule_set->rules.items[i]->row;
        if (row->expires_at && row->expires_at <= transaction->now.wall)
            ended[count++] = row->id;
    }
    /* Another server may have come first. */
    if (count) {
        db_rules_end_expired(transaction->db, transaction->now.wall);
        add_change(transaction, ended, count, NULL);
    }
    free(ended);
    return NO_PROBLEM;
}

static void end_expired(struct rules *rules, struct instant now)
{
    if (now.wall >= rules_current(rules)->first_expiry && now.steady >= rules->expiry_due &&
        store_run_here(rules->services->store, write_expiries, rules).code)
        rules->expiry_due = now.steady + SECOND;
}

/* Refusals are counted in memory and written behind. */
static struct problem write_refusals(void *context, struct transaction *transaction)
{
    const struct rule_set *rule_set = rules_current(context);
    struct buffer *data = NULL;
    for (size_t i = 0; i < rule_set->rules.count; i++) {
        const struct rule *rule = rule_set->rules.items[i];
        const int64_t unsaved = rule->refusals->count - rule->refusals->saved;
        if (!unsaved)
            continue;
        db_rules_add_refusals(transaction->db, rule->row.id, unsaved);
        data = data ? data : transaction_add_change(transaction, CHANGE_REFUSALS);
        pack_number(data, (uint64_t)rule->row.id);
        pack_number(data, (uint64_t)unsaved);
    }
    return NO_PROBLEM;
}

static void apply_refusals(void *rules, const struct change *change)
{
    struct table added = {0};
    for (struct unpacker from = change_unpacker(change); from.left;) {
        const uint64_t id = unpack_number(&from);
        table_set_number(&added, id, unpack_number(&from));
    }
    const struct rule_set *rule_set = rules_current(rules);
    for (size_t i = 0; i < rule_set->rules.count; i++) {
        const struct rule *rule = rule_set->rules.items[i];
        const int64_t count = (int64_t)table_number(&added, (uint64_t)rule->row.id);
        rule->refusals->saved += count;
        if (change->is_remote)
            rule->refusals->count += count;
    }
    table_free(&added);
}

bool rules_tick(void *context, struct instant now, bool last)
{
    struct rules *rules = context;
    end_expired(rules, now);
    if (now.steady >= rules->save_due || last) {
        rules->save_due = now.steady + SAVE_EVERY;
        store_run_here(rules->services->store, write_refusals, rules);
    }
    return false;
}

static struct problem load(void *context, struct transaction *transaction)
{
    struct rules *rules = context;
    struct db *db = transaction->db;
    snapshot_publish(&rules->current,
                     rule_set_load(db, &rules->services->secret, db_rules_edition(db)));
    return NO_PROBLEM;
}

struct problem rules_open(const struct services *services, struct rules **opened)
{
    struct rules *rules = *opened = memory_alloc(1, sizeof *rules);
    rules->services = services;
    snapshot_slot_init(&rules->current);
    TRY(store_read_here(services->store, load, rules));
    store_subscribe(services->store, CHANGE_RULES, apply_change, rules);
    store_subscribe(services->store, CHANGE_REFUSALS, apply_refusals, rules);
    end_expired(rules, clock_now(services->clock));
    return NO_PROBLEM;
}

void rules_close(struct rules *rules)
{
    if (!rules)
        return;
    snapshot_slot_free(&rules->current);
    free(rules);
}

/* Whether a job of this transaction has ended a rule. */
static const struct pending_type pending_removal_type = {sizeof(bool), NULL};

struct rule_addition {
    const struct rules *rules;
    const struct rule *parsed;
    struct rule_row *row;
};

/* Whether the rule in force already says all that the new one would. If so, the row takes its id.
 */
static bool repeats_rule(const struct rule_addition *addition)
{
    const struct rule *existing =
        rule_set_find_same_target(rules_current(addition->rules), addition->parsed);
    struct rule_row *row = addition->row;
    if (!existing || !rule_same_effect(existing, addition->parsed) ||
        existing->row.expires_at != row->expires_at ||
        strcmp(existing->row.reason, row->reason) != 0)
        return false;
    row->id = existing->row.id;
    row->created_at = existing->row.created_at;
    row->refusals = existing->refusals->count;
    return true;
}

static struct problem write_addition(void *context, struct transaction *transaction)
{
    const struct rule_addition *addition = context;
    struct rule_row *row = addition->row;
    const struct instant now = transaction->now;
    /* An earlier job of this transaction may have ended the rule that is still in memory. */
    const bool *has_removal = transaction_pending(transaction, &pending_removal_type);
    if (!*has_removal && repeats_rule(addition))
        return NO_PROBLEM;
    if (rules_current(addition->rules)->rules.count >= MAX_RULES)
        return problem_of(PROBLEM_RULE_FAILED, "there are %d rules, the limit: delete some first",
                          MAX_RULES);
    if (row->expires_at && row->expires_at <= now.wall)
        return problem_in("expires", PROBLEM_INVALID_FIELD, "expires must be in the future");
    row->created_at = now.wall;
    row->id = db_rules_add(transaction->db, row);
    const int64_t wall =
        store_retention_wall(addition->rules->services->store, now, CLOCK_JUMP_GRACE);
    db_rules_drop_ended_before(transaction->db, wall - ENDED_KEPT_FOR);
    add_change(transaction, NULL, 0, row);
    return NO_PROBLEM;
}

static struct problem write_removal(void *context, struct transaction *transaction)
{
    const int64_t *id = context;
    if (!db_rules_end(transaction->db, *id, transaction->now.wall))
        return problem_of(PROBLEM_NOT_FOUND, "there is no rule %" PRId64, *id);
    *(bool *)transaction_pending(transaction, &pending_removal_type) = true;
    add_change(transaction, id, 1, NULL);
    return NO_PROBLEM;
}

/* A subscriber may leave long work, such as a recount, to its periodic task. */
static struct problem run_and_wait(const struct rules *rules, job_function *write, void *context)
{
    TRY(store_run(rules->services->store, write, context));
    store_wait_for_tasks(rules->services->store);
    return NO_PROBLEM;
}

struct problem rules_add(struct rules *rules, struct rule_row *row)
{
    struct arena arena = {0};
    struct rule parsed;
    struct problem problem = rule_parse(&arena, row, &parsed);
    if (!problem.code)
        problem = run_and_wait(rules, write_addition, &(struct rule_addition){rules, &parsed, row});
    arena_free(&arena);
    return problem;
}

struct problem rules_remove(struct rules *rules, int64_t id)
{
    return run_and_wait(rules, write_removal, &id);
}
