/* A hash table indexes each rule by its kind and by the narrowest part of whom it is for. A search
 * looks up each part of the target, from the narrowest to the widest.
 *
 * Successive editions share one index, so that an edit does not parse and hash every rule again.
 * The index only grows. Each entry records the generations in which it was added and ended, and an
 * edition sees only the entries of its own generation. So the one writer may add to the index while
 * other threads search it for older editions. When the index is full, the next edition builds a new
 * one, of twice the size that its rules need. */
#include "server/rules/rule_set.h"

#include "base/random.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    MIN_BUCKETS = 16,
};

struct rule_entry {
    struct rule rule;
    uint64_t key;
    int64_t added_in;
    _Atomic int64_t ended_in; /* INT64_MAX while it is in force */
    struct rule_entry *next;  /* the next older entry of its bucket */
};

struct rule_index {
    struct snapshot snapshot; /* each edition holds it */
    struct secret secret;
    size_t bucket_count; /* a power of two, and also the most entries that it takes */
    struct rule_entry *_Atomic *buckets;

    /* Only the writer uses these. */
    struct arena arena;
    struct table entries_by_id;
    int64_t generation; /* of the newest edition */
};

static uint64_t hash_range(const struct secret *secret, const struct address *address, uint8_t bits)
{
    uint8_t prefix[sizeof address->bytes + 1] = {bits};
    memcpy(prefix + 1, address->bytes, bits / 8U);
    if (bits % 8U)
        prefix[1 + bits / 8U] = (uint8_t)(address->bytes[bits / 8U] >> (8 - bits % 8U));
    return secret_hash(secret, prefix, sizeof prefix);
}

/* Computes the index key, or returns false if the target lacks the part. `bits` is the prefix
 * length for an address. */
static bool key_of(const struct secret *secret, enum rule_kind kind, enum scope part,
                   const struct rule_target *target, uint8_t bits, uint64_t *key)
{
    *key = random_mix((uint64_t)kind << 8 | part);
    if (part == SCOPE_PEER && target->peer)
        *key ^= *target->peer;
    else if (part == SCOPE_ADDRESS && target->address)
        *key ^= hash_range(secret, target->address, bits);
    else if (part == SCOPE_SPECIES && target->species)
        *key ^= secret_hash_text(secret, target->species);
    else if (part == SCOPE_CHANNEL && target->channel)
        *key ^= secret_hash_text(secret, target->channel);
    else
        return part == SCOPE_ALL;
    return true;
}

static enum scope narrowest_part(const struct rule *rule)
{
    return (enum scope)__builtin_ctz(rule->scopes);
}

static struct rule_entry *_Atomic *bucket_of(const struct rule_index *index, uint64_t key)
{
    return &index->buckets[random_mix(key) & (index->bucket_count - 1)];
}

static void free_index(void *snapshot)
{
    struct rule_index *index = snapshot;
    TABLE_EACH (slot, &index->entries_by_id) {
        struct refusal_count *refusals = ((struct rule_entry *)slot->pointer)->rule.refusals;
        if (--refusals->copies == 0)
            free(refusals);
    }
    table_free(&index->entries_by_id);
    arena_free(&index->arena);
    free(index);
}

static struct rule_index *new_index(const struct secret *secret, size_t rule_count)
{
    struct rule_index *index = memory_alloc(1, sizeof *index);
    snapshot_init(&index->snapshot, free_index);
    index->secret = *secret;
    for (index->bucket_count = MIN_BUCKETS; index->bucket_count < 2 * rule_count;)
        index->bucket_count *= 2;
    index->buckets = arena_alloc(&index->arena, index->bucket_count, sizeof *index->buckets);
    return index;
}

static void free_set(void *snapshot)
{
    struct rule_set *rule_set = snapshot;
    snapshot_release(rule_set->index);
    free((void *)rule_set->rules.items);
    free(rule_set);
}

/* Returns an empty edition with space for `capacity` rules. It takes over a hold on the index. */
static struct rule_set *new_set(struct rule_index *index, size_t capacity)
{
    struct rule_set *rule_set = memory_alloc(1, sizeof *rule_set);
    snapshot_init(&rule_set->snapshot, free_set);
    rule_set->rules.items = memory_resize(NULL, capacity + 1, sizeof(const struct rule *));
    rule_set->first_expiry = INT64_MAX;
    rule_set->index = index;
    rule_set->generation = ++index->generation;
    return rule_set;
}

static void add_range_length(struct rules_of_kind *kind, uint8_t bits)
{
    size_t at = 0;
    while (at < kind->range_count && kind->range_bits[at] > bits)
        at++;
    if (at < kind->range_count && kind->range_bits[at] == bits)
        return;
    memmove(kind->range_bits + at + 1, kind->range_bits + at, kind->range_count++ - at);
    kind->range_bits[at] = bits;
}

/* Makes a rule of the index part of the edition. */
static void list_rule(struct rule_set *rule_set, const struct rule *rule)
{
    rule_set->rules.items[rule_set->rules.count++] = rule;
    struct rules_of_kind *kind = &rule_set->kinds[rule->kind];
    kind->indexed_scopes |= 1U << narrowest_part(rule);
    kind->fingerprint += random_mix((uint64_t)rule->row.id);
    if (narrowest_part(rule) == SCOPE_ADDRESS)
        add_range_length(kind, rule->range.bits);
    if (rule->row.expires_at)
        rule_set->first_expiry = MIN(rule_set->first_expiry, rule->row.expires_at);
}

/* Parses a row into the index and the edition. With NULL for `refusals`, the count starts from the
 * row's. Returns false for an invalid row. */
static bool add_row(struct rule_set *rule_set, const struct rule_row *row,
                    struct refusal_count *refusals)
{
    struct rule_index *index = rule_set->index;
    struct rule_entry *entry = arena_alloc(&index->arena, 1, sizeof *entry);
    struct rule *rule = &entry->rule;
    if (rule_parse(&index->arena, row, rule).code)
        return false;
    if (!refusals) {
        refusals = memory_alloc(1, sizeof *refusals);
        refusals->count = refusals->saved = row->refusals;
    }
    refusals->copies++;
    rule->refusals = refusals;

    const struct rule_target own = rule_own_target(rule);
    key_of(&index->secret, rule->kind, narrowest_part(rule), &own, rule->range.bits, &entry->key);
    entry->added_in = rule_set->generation;
    entry->ended_in = INT64_MAX;
    entry->next = *bucket_of(index, entry->key);
    /* Other threads can reach the entry from here on, so it must be complete. */
    *bucket_of(index, entry->key) = entry;
    table_set_pointer(&index->entries_by_id, (uint64_t)row->id, entry);
    list_rule(rule_set, rule);
    return true;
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
    const size_t count = (size_t)db_rules_count(db, edition);
    struct rule_set *rule_set = new_set(new_index(secret, count), count);
    db_rules_each(db, edition, load_row, &(struct rule_loader){rule_set, db});
    return rule_set;
}

/* Returns a new edition on a new index, with the rules of `before` that the edit does not end. */
static struct rule_set *rebuild(const struct rule_set *before, const struct rule_set_edit *edit)
{
    const size_t capacity = before->rules.count + 1;
    struct rule_set *rule_set = new_set(new_index(&before->index->secret, capacity), capacity);
    for (size_t i = 0; i < before->rules.count; i++) {
        const struct rule *rule = before->rules.items[i];
        if (!table_number(&edit->ended, (uint64_t)rule->row.id))
            add_row(rule_set, &rule->row, rule->refusals);
    }
    return rule_set;
}

/* Like rebuild(), but on the index of `before`. */
static struct rule_set *carry_over(const struct rule_set *before, const struct rule_set_edit *edit)
{
    snapshot_retain(before->index);
    struct rule_set *rule_set = new_set(before->index, before->rules.count + 1);
    if (!edit->ended.count) {
        rule_set->rules.count = before->rules.count;
        memcpy((void *)rule_set->rules.items, (const void *)before->rules.items,
               before->rules.count * sizeof(const struct rule *));
        memcpy(rule_set->kinds, before->kinds, sizeof before->kinds);
        rule_set->first_expiry = before->first_expiry;
        return rule_set;
    }
    TABLE_EACH (slot, &edit->ended) {
        struct rule_entry *entry = table_pointer(&rule_set->index->entries_by_id, slot->key);
        if (entry)
            entry->ended_in = MIN(entry->ended_in, rule_set->generation);
    }
    for (size_t i = 0; i < before->rules.count; i++)
        if (!table_number(&edit->ended, (uint64_t)before->rules.items[i]->row.id))
            list_rule(rule_set, before->rules.items[i]);
    return rule_set;
}

const struct rule_set *rule_set_edited(const struct rule_set *before,
                                       const struct rule_set_edit *edit)
{
    const struct rule_index *index = before->index;
    assert(before->generation == index->generation);
    const bool is_full = index->entries_by_id.count >= index->bucket_count;
    struct rule_set *rule_set = is_full ? rebuild(before, edit) : carry_over(before, edit);
    if (edit->added)
        add_row(rule_set, edit->added, NULL);
    return rule_set;
}

struct rule_question {
    enum rule_kind kind;
    const struct rule_target *target;
    bool (*applies)(const struct rule *rule, const void *context);
    const void *context;
};

/* Returns the newest matching rule under one key. Among rules on versions, the one that gives more
 * parts of the version is narrower, and wins over a newer one. */
static const struct rule *search_key(const struct rule_set *rule_set, uint64_t key,
                                     const struct rule_question *question)
{
    const struct rule *best = NULL;
    for (const struct rule_entry *entry = *bucket_of(rule_set->index, key); entry;
         entry = entry->next) {
        const struct rule *rule = &entry->rule;
        if (entry->key != key || entry->added_in > rule_set->generation ||
            entry->ended_in <= rule_set->generation || rule->kind != question->kind ||
            !rule_covers(rule, question->target) ||
            (question->applies && !question->applies(rule, question->context)))
            continue;
        if (!rule->version.count)
            return rule;
        if (!best || rule->version.count > best->version.count)
            best = rule;
    }
    return best;
}

const struct rule *rule_set_search(const struct rule_set *rule_set, enum rule_kind kind,
                                   const struct rule_target *target,
                                   bool (*applies)(const struct rule *rule, const void *context),
                                   const void *context)
{
    const struct rules_of_kind *rules = &rule_set->kinds[kind];
    const struct rule_question question = {kind, target, applies, context};
    for (unsigned parts = rules->indexed_scopes; parts; parts &= parts - 1) {
        const enum scope part = (enum scope)__builtin_ctz(parts);
        const bool ranged = part == SCOPE_ADDRESS;
        for (size_t i = 0; i < (ranged ? rules->range_count : 1); i++) {
            uint64_t key;
            if (!key_of(&rule_set->index->secret, kind, part, target,
                        ranged ? rules->range_bits[i] : 0, &key))
                break;
            const struct rule *rule = search_key(rule_set, key, &question);
            if (rule)
                return rule;
        }
    }
    return NULL;
}

static bool has_same_target(const struct rule *rule, const void *other)
{
    return rule_same_target(rule, other);
}

const struct rule *rule_set_find_same_target(const struct rule_set *rule_set,
                                             const struct rule *rule)
{
    const struct rule_target own = rule_own_target(rule);
    return rule_set_search(rule_set, rule->kind, &own, has_same_target, rule);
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
