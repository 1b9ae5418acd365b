/* A hash table indexes each rule by its kind and by the narrowest part of whom it is for. A search
 * looks up each part of the target, from the narrowest to the widest. */
#include "server/rules/rule_set.h"

#include "base/random.h"

#include <stdlib.h>
#include <string.h>

static uint64_t hash_range(const struct rule_set *rule_set, const struct address *address,
                           uint8_t bits)
{
    uint8_t prefix[sizeof address->bytes + 1] = {bits};
    memcpy(prefix + 1, address->bytes, bits / 8U);
    if (bits % 8U)
        prefix[1 + bits / 8U] = (uint8_t)(address->bytes[bits / 8U] >> (8 - bits % 8U));
    return secret_hash(&rule_set->secret, prefix, sizeof prefix);
}

/* Computes the index key, or returns false if the target lacks the part. `bits` is the prefix
 * length for an address. */
static bool key_of(const struct rule_set *rule_set, enum rule_kind kind, enum scope part,
                   const struct rule_target *target, uint8_t bits, uint64_t *key)
{
    *key = random_mix((uint64_t)kind << 8 | part);
    if (part == SCOPE_PEER && target->peer)
        *key ^= *target->peer;
    else if (part == SCOPE_ADDRESS && target->address)
        *key ^= hash_range(rule_set, target->address, bits);
    else if (part == SCOPE_SPECIES && target->species)
        *key ^= secret_hash_text(&rule_set->secret, target->species);
    else if (part == SCOPE_CHANNEL && target->channel)
        *key ^= secret_hash_text(&rule_set->secret, target->channel);
    else
        return part == SCOPE_ALL;
    return true;
}

static void add_range_length(struct rule_set *rule_set, const struct rule *rule)
{
    for (size_t i = 0; i < rule_set->kinds[rule->kind].range_bits.count; i++)
        if (rule_set->kinds[rule->kind].range_bits.items[i] == rule->range.bits)
            return;
    *ARENA_PUSH(&rule_set->arena, rule_set->kinds[rule->kind].range_bits) = rule->range.bits;
}

/* Puts the rule at the head of its key's chain, so the last one indexed is found first. */
static void index_rule(struct rule_set *rule_set, struct rule *rule)
{
    const enum scope part = (enum scope)__builtin_ctz(rule->parts);
    const struct rule_target own = {&rule->range.first, &rule->peer, rule->channel, rule->species};
    uint64_t key;
    key_of(rule_set, rule->kind, part, &own, rule->range.bits, &key);
    rule->next = table_pointer(&rule_set->index, key);
    table_set_pointer(&rule_set->index, key, rule);

    rule_set->kinds[rule->kind].indexed_scopes |= 1U << part;
    rule_set->kinds[rule->kind].fingerprint += random_mix((uint64_t)rule->row.id);
    if (part == SCOPE_ADDRESS)
        add_range_length(rule_set, rule);
    if (rule->row.expires_at)
        rule_set->first_expiry = MIN(rule_set->first_expiry, rule->row.expires_at);
}

static void free_set(void *snapshot)
{
    struct rule_set *rule_set = snapshot;
    for (size_t i = 0; i < rule_set->rules.count; i++)
        if (--rule_set->rules.items[i].refusals->rule_sets == 0)
            free(rule_set->rules.items[i].refusals);
    table_free(&rule_set->index);
    arena_free(&rule_set->arena);
    free(rule_set);
}

static struct rule_set *new_set(const struct secret *secret)
{
    struct rule_set *rule_set = memory_alloc(1, sizeof *rule_set);
    snapshot_init(&rule_set->snapshot, free_set);
    rule_set->first_expiry = INT64_MAX;
    rule_set->secret = *secret;
    return rule_set;
}

/* With NULL for `refusals`, the count starts from the row's. Returns false for an invalid row. */
static bool add_row(struct rule_set *rule_set, const struct rule_row *row,
                    struct refusal_count *refusals)
{
    struct rule rule;
    if (rule_parse(&rule_set->arena, row, &rule).code)
        return false;
    if (!refusals) {
        refusals = memory_alloc(1, sizeof *refusals);
        refusals->count = refusals->saved = row->refusals;
    }
    refusals->rule_sets++;
    rule.refusals = refusals;
    *ARENA_PUSH(&rule_set->arena, rule_set->rules) = rule;
    return true;
}

static int longest_first(const void *a, const void *b)
{
    return ORDER(*(const uint8_t *)b, *(const uint8_t *)a);
}

static void build_index(struct rule_set *rule_set)
{
    /* A rule on all four parts of a version is narrower than one on three, so it goes in later. */
    for (int parts = 0; parts <= VERSION_PARTS; parts++)
        for (size_t i = 0; i < rule_set->rules.count; i++)
            if (rule_set->rules.items[i].version.count == parts)
                index_rule(rule_set, &rule_set->rules.items[i]);
    for (enum rule_kind kind = 0; kind < RULE_KINDS; kind++)
        memory_sort(rule_set->kinds[kind].range_bits.items, rule_set->kinds[kind].range_bits.count,
                    1, longest_first);
}

struct rule_loader {
    struct rule_set *rule_set;
    struct db *db;
};

static void load_row(void *context, const struct rule_row *row)
{
    const struct rule_loader *loader = context;
    if (!add_row(loader->rule_set, row, NULL))
        db_fail_damaged(loader->db, "rule");
}

const struct rule_set *rule_set_load(struct db *db, const struct secret *secret, int64_t edition)
{
    struct rule_set *rule_set = new_set(secret);
    db_rules_each(db, edition, load_row, &(struct rule_loader){rule_set, db});
    build_index(rule_set);
    return rule_set;
}

const struct rule_set *rule_set_edited(const struct rule_set *before,
                                       const struct rule_set_edit *edit)
{
    struct rule_set *rule_set = new_set(&before->secret);
    for (size_t i = 0; i < before->rules.count; i++) {
        const struct rule *rule = &before->rules.items[i];
        if (!table_number(&edit->ended, (uint64_t)rule->row.id))
            add_row(rule_set, &rule->row, rule->refusals);
    }
    if (edit->added)
        add_row(rule_set, edit->added, NULL);
    build_index(rule_set);
    return rule_set;
}

const struct rule *rule_set_search(const struct rule_set *rule_set, enum rule_kind kind,
                                   const struct rule_target *target,
                                   bool (*applies)(const struct rule *rule, const void *context),
                                   const void *context)
{
    for (unsigned parts = rule_set->kinds[kind].indexed_scopes; parts; parts &= parts - 1) {
        const enum scope part = (enum scope)__builtin_ctz(parts);
        const bool ranged = part == SCOPE_ADDRESS;
        for (size_t i = 0; i < (ranged ? rule_set->kinds[kind].range_bits.count : 1); i++) {
            uint64_t key;
            if (!key_of(rule_set, kind, part, target,
                        ranged ? rule_set->kinds[kind].range_bits.items[i] : 0, &key))
                break;
            for (const struct rule *rule = table_pointer(&rule_set->index, key); rule;
                 rule = rule->next)
                if (rule->kind == kind && rule_covers(rule, target) &&
                    (!applies || applies(rule, context)))
                    return rule;
        }
    }
    return NULL;
}

const struct rule *rule_set_find(const struct rule_set *rule_set, enum rule_kind kind,
                                 const struct rule_target *target)
{
    return rule_set_search(rule_set, kind, target, NULL, NULL);
}

const struct rule *rule_set_find_on(const struct rule_set *rule_set, enum rule_kind kind,
                                    const struct rule_target *target)
{
    const struct rule *rule = rule_set_find(rule_set, kind, target);
    return rule && rule->on ? rule : NULL;
}
