/* Each rule is filed under its kind and the narrowest part of whom it is for. A search looks under
 * each part of the subject, from the narrowest to the widest. */
#include "server/rules/rule_set.h"

#include "base/random.h"

#include <stdlib.h>
#include <string.h>

static uint64_t hash_range(const struct rulebook *book, const struct address *address, uint8_t bits)
{
    uint8_t prefix[sizeof address->bytes + 1] = {bits};
    memcpy(prefix + 1, address->bytes, bits / 8U);
    if (bits % 8U)
        prefix[1 + bits / 8U] = (uint8_t)(address->bytes[bits / 8U] >> (8 - bits % 8U));
    return secret_hash(&book->secret, prefix, sizeof prefix);
}

/* False if the subject lacks the part. `bits` is for an address. */
static bool key_of(const struct rulebook *book, enum rule_kind kind, enum scope part,
                   const struct subject *subject, uint8_t bits, uint64_t *key)
{
    *key = random_mix((uint64_t)kind << 8 | part);
    if (part == SCOPE_PEER && subject->peer)
        *key ^= *subject->peer;
    else if (part == SCOPE_ADDRESS && subject->address)
        *key ^= hash_range(book, subject->address, bits);
    else if (part == SCOPE_SPECIES && subject->species)
        *key ^= secret_hash_text(&book->secret, subject->species);
    else if (part == SCOPE_CHANNEL && subject->channel)
        *key ^= secret_hash_text(&book->secret, subject->channel);
    else
        return part == SCOPE_ALL;
    return true;
}

static void note_range(struct rulebook *book, const struct rule *rule)
{
    for (size_t i = 0; i < book->kinds[rule->kind].range_bits.count; i++)
        if (book->kinds[rule->kind].range_bits.items[i] == rule->range.bits)
            return;
    *ARENA_PUSH(&book->arena, book->kinds[rule->kind].range_bits) = rule->range.bits;
}

/* In front of those filed before it. */
static void file(struct rulebook *book, struct rule *rule)
{
    const enum scope part = (enum scope)__builtin_ctz(rule->parts);
    const struct subject own = {&rule->range.first, &rule->peer, rule->channel, rule->species};
    uint64_t key;
    key_of(book, rule->kind, part, &own, rule->range.bits, &key);
    rule->next = table_pointer(&book->index, key);
    table_set_pointer(&book->index, key, rule);

    book->kinds[rule->kind].filed_under |= 1U << part;
    book->kinds[rule->kind].fingerprint += random_mix((uint64_t)rule->row.id);
    if (part == SCOPE_ADDRESS)
        note_range(book, rule);
    if (rule->row.expires_at)
        book->first_expiry = MIN(book->first_expiry, rule->row.expires_at);
}

struct loading {
    struct rulebook *book;
    struct db *db;
};

static void load_row(void *context, const struct rule_row *row)
{
    const struct loading *loading = context;
    struct rule rule;
    if (rule_parse(&loading->book->arena, row, &rule).code)
        db_fail_damaged(loading->db, "rule");
    else
        *ARENA_PUSH(&loading->book->arena, loading->book->rules) = rule;
}

static int longest_first(const void *a, const void *b)
{
    return ORDER(*(const uint8_t *)b, *(const uint8_t *)a);
}

struct rulebook *book_load(struct db *db, const struct secret *secret, int64_t edition)
{
    struct rulebook *book = memory_alloc(1, sizeof *book);
    *book = (struct rulebook){.edition = edition, .first_expiry = INT64_MAX, .secret = *secret};
    db_rules_each(db, edition, load_row, &(struct loading){book, db});
    /* A rule on all four parts of a version is narrower than one on three. */
    for (int parts = 0; parts <= VERSION_PARTS; parts++)
        for (size_t i = 0; i < book->rules.count; i++)
            if (book->rules.items[i].version.count == parts)
                file(book, &book->rules.items[i]);
    for (enum rule_kind kind = 0; kind < RULE_KINDS; kind++)
        memory_sort(book->kinds[kind].range_bits.items, book->kinds[kind].range_bits.count, 1,
                    longest_first);
    return book;
}

void book_free(struct rulebook *book)
{
    if (!book)
        return;
    table_free(&book->index);
    arena_free(&book->arena);
    free(book);
}

const struct rule *book_search(const struct rulebook *book, enum rule_kind kind,
                               const struct subject *subject,
                               bool (*applies)(const struct rule *rule, const void *thing),
                               const void *thing)
{
    for (unsigned parts = book->kinds[kind].filed_under; parts; parts &= parts - 1) {
        const enum scope part = (enum scope)__builtin_ctz(parts);
        const bool ranged = part == SCOPE_ADDRESS;
        for (size_t i = 0; i < (ranged ? book->kinds[kind].range_bits.count : 1); i++) {
            uint64_t key;
            if (!key_of(book, kind, part, subject,
                        ranged ? book->kinds[kind].range_bits.items[i] : 0, &key))
                break;
            for (const struct rule *rule = table_pointer(&book->index, key); rule;
                 rule = rule->next)
                if (rule->kind == kind && rule_covers(rule, subject) &&
                    (!applies || applies(rule, thing)))
                    return rule;
        }
    }
    return NULL;
}

const struct rule *book_find(const struct rulebook *book, enum rule_kind kind,
                             const struct subject *subject)
{
    return book_search(book, kind, subject, NULL, NULL);
}

const struct rule *book_find_on(const struct rulebook *book, enum rule_kind kind,
                                const struct subject *subject)
{
    const struct rule *rule = book_find(book, kind, subject);
    return rule && rule->on ? rule : NULL;
}
