#include "server/census/exclusions.h"

static bool is_idle(const struct rulebook *book)
{
    return !book_has(book, RULE_DENY_SPECIES) && !book_has(book, RULE_QUARANTINE);
}

uint64_t sieve_fingerprint(const struct rulebook *book)
{
    return book->kinds[RULE_DENY_SPECIES].fingerprint + book->kinds[RULE_QUARANTINE].fingerprint;
}

/* The rule that leaves out the subject's species, or NULL. */
static const struct rule *leaving_out(const struct rulebook *book, const struct subject *subject)
{
    const struct rule *denial = book_find(book, RULE_DENY_SPECIES, subject);
    return denial ? denial : book_find_on(book, RULE_QUARANTINE, subject);
}

struct share *sieve_count(const struct rulebook *book, const struct report_row *row,
                          struct world *world, struct totals *totals, bool with_counters)
{
    if (is_idle(book))
        return totals_add(totals, world, row->country, with_counters);
    struct subject subject = {&row->address, &row->peer, world->channel->name.key, NULL};
    const bool quarantined = book_find_on(book, RULE_QUARANTINE, &subject);
    size_t kept = 0;
    for (size_t i = 0; i < world->residents.count; i++) {
        subject.species = world->residents.items[i].species->name.key;
        if (!leaving_out(book, &subject))
            world->residents.items[kept++] = world->residents.items[i];
    }
    if (kept < world->residents.count)
        world->packed = (struct span){0};
    world->residents.count = kept;
    return quarantined && !kept ? totals_add_nothing()
                                : totals_add(totals, world, row->country, with_counters);
}

void sieve_announce(const struct rulebook *book, const struct attempt *attempt, struct arena *arena,
                    struct receipt *receipt)
{
    if (is_idle(book))
        return;
    struct subject subject = attempt->subject;
    const struct rule *whole = book_find_on(book, RULE_QUARANTINE, &subject);
    if (whole && !receipt->duplicate)
        rule_count(whole);
    for (size_t i = 0; i < attempt->report->species.count; i++) {
        const struct name *name = &attempt->report->species.items[i].name;
        subject.species = name->key;
        const struct rule *rule = leaving_out(book, &subject);
        if (rule && rule->kind == RULE_DENY_SPECIES)
            *ARENA_PUSH(arena, receipt->blacklisted) = name->shown;
        if (rule && rule != whole && !receipt->duplicate)
            rule_count(rule);
    }
}
