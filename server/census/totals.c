#include "server/census/totals.h"

#include <stdlib.h>

struct contribution {
    struct country_totals *in_country; /* NULL if it adds nothing */
    uint32_t vote;
    uint32_t species_vote; /* the share of each of its species */
    uint32_t length;
    uint8_t species[]; /* packed */
};

struct journal *totals_journal(struct totals *totals)
{
    if (!totals->journal)
        totals->journal = memory_alloc(1, sizeof *totals->journal);
    return totals->journal;
}

static struct country_totals *
country_totals_for(struct totals *totals, const struct stored_report *stored, uint16_t country)
{
    const uint64_t key =
        (uint64_t)stored->channel->id << 32 | (uint64_t)(stored->line ? stored->line->id : 0);
    struct partition *partition = table_pointer(&totals->partitions, key);
    if (!partition) {
        partition = memory_alloc(1, sizeof *partition);
        *partition = (struct partition){stored->channel, stored->line, totals->counter_count, key,
                                        totals_journal(totals)};
        table_set_pointer(&totals->partitions, key, partition);
        journal_add_partition(partition->journal, partition);
    }
    struct country_totals *in_country = table_pointer(&partition->countries, country);
    if (!in_country) {
        in_country = memory_alloc(1, sizeof *in_country);
        *in_country =
            (struct country_totals){partition, country, .counts.seed = stored->channel->hash};
        table_set_pointer(&partition->countries, country, in_country);
    }
    return in_country;
}

static struct tally *tally_for(struct partition *partition, struct known_name *species)
{
    struct tally *tally = table_pointer(&partition->tallies, (uint64_t)species->id);
    if (!tally) {
        tally = memory_alloc(1, sizeof *tally + 2 * partition->counter_count * sizeof(uint64_t));
        tally->species = species;
        table_set_pointer(&partition->tallies, (uint64_t)species->id, tally);
        journal_add_species(partition->journal, species);
    }
    return tally;
}

/* `sign` is 1 or -1. */
static void adjust(struct country_count *country_count, uint64_t population, int sign)
{
    const uint64_t change = (uint64_t)(sign * (int64_t)population);
    country_count->population += change;
    country_count->peers += (uint64_t)sign;
    country_count->tally->population += change;
    country_count->tally->peers += (uint64_t)sign;
}

static void add_support(struct support *support, uint32_t vote, bool counts, bool with_counters)
{
    if (counts)
        support->counted += vote;
    if (with_counters)
        support->largest = MAX(support->largest, vote);
}

static void add_species(struct country_totals *in_country,
                        const struct species_count *species_count, uint32_t vote,
                        bool with_counters)
{
    const int64_t species = species_count->species->id;
    struct country_count *country_count = country_counts_find(&in_country->counts, species);
    if (!country_count)
        country_count = country_counts_add(
            &in_country->counts, species, tally_for(in_country->partition, species_count->species));
    uint64_t *sampled = country_count->tally->counters;
    uint64_t *latest = sampled + in_country->partition->counter_count;
    for (uint32_t used = with_counters ? species_count->used : 0; used; used &= used - 1)
        sampled[counters_first(used)] += species_count->counters[counters_first(used)];
    add_support(&country_count->tally->support, vote, species_count->population, with_counters);
    if (!species_count->population)
        return;
    adjust(country_count, species_count->population, 1);
    country_count->tally->was_alive |= with_counters;
    for (uint32_t used = species_count->used; used; used &= used - 1)
        latest[counters_first(used)] += species_count->counters[counters_first(used)];
}

static struct contribution *contribution_of(struct totals *totals,
                                            struct country_totals *in_country,
                                            const struct stored_report *stored)
{
    struct span packed = stored->packed;
    if (!packed.data) {
        totals->scratch.length = 0;
        stored_report_pack_species(&totals->scratch, stored);
        packed = (struct span){buffer_text(&totals->scratch), totals->scratch.length};
    }
    struct contribution *contribution =
        memory_resize(NULL, 1, sizeof *contribution + packed.length);
    contribution->in_country = in_country;
    contribution->vote = stored->vote;
    contribution->species_vote = stored->vote / (uint32_t)MAX(stored->species.count, 1);
    contribution->length = (uint32_t)packed.length;
    memcpy(contribution->species, packed.data, packed.length);
    return contribution;
}

static void write_journal(const struct contribution *contribution, enum journal_record kind)
{
    const struct country_totals *in_country = contribution->in_country;
    journal_add_report(in_country->partition->journal, kind, in_country->partition->key,
                       in_country->country,
                       (struct span){(const char *)contribution->species, contribution->length});
}

struct contribution *totals_add(struct totals *totals, const struct stored_report *stored,
                                uint16_t country, bool with_counters)
{
    struct country_totals *in_country = country_totals_for(totals, stored, country);
    in_country->peers++;
    in_country->partition->peers++;
    add_support(&in_country->partition->support, stored->vote, true, with_counters);
    for (size_t i = 0; i < stored->species.count; i++)
        country_counts_prefetch(&in_country->counts, stored->species.items[i].species->id);
    struct contribution *contribution = contribution_of(totals, in_country, stored);
    for (size_t i = 0; i < stored->species.count; i++)
        add_species(in_country, &stored->species.items[i], contribution->species_vote,
                    with_counters);
    write_journal(contribution, JOURNAL_ADDED);
    return contribution;
}

struct contribution *totals_add_nothing(void)
{
    return memory_alloc(1, sizeof(struct contribution));
}

static inline void remove_species(struct country_totals *in_country, uint32_t vote,
                                  struct unpacker *from)
{
    struct country_count *country_count =
        country_counts_find(&in_country->counts, (int64_t)unpack_number(from));
    const uint64_t population = unpack_number(from);
    if (population) {
        adjust(country_count, population, -1);
        country_count->tally->support.counted -= vote;
    }
    for (uint32_t used = (uint32_t)unpack_number(from); used; used &= used - 1) {
        const uint64_t value = unpack_number(from);
        if (population)
            country_count->tally
                ->counters[in_country->partition->counter_count + counters_first(used)] -= value;
    }
}

void totals_remove(struct contribution *contribution)
{
    struct country_totals *in_country = contribution ? contribution->in_country : NULL;
    if (in_country) {
        in_country->peers--;
        in_country->partition->peers--;
        in_country->partition->support.counted -= contribution->vote;
        for (struct unpacker from = {contribution->species, contribution->length, false};
             from.left;)
            remove_species(in_country, contribution->species_vote, &from);
        write_journal(contribution, JOURNAL_REMOVED);
    }
    free(contribution);
}

/* Frees each value for which `renew` returns false. */
static void renew_each(struct table *table, bool (*renew)(void *value, size_t counters),
                       size_t counters)
{
    struct table kept = {0};
    TABLE_EACH (slot, table)
        if (renew(slot->pointer, counters))
            table_set_pointer(&kept, slot->key, slot->pointer);
        else
            free(slot->pointer);
    table_free(table);
    *table = kept;
}

static bool renew_tally(void *value, size_t counters)
{
    struct tally *tally = value;
    memset(tally->counters, 0, counters * sizeof tally->counters[0]);
    tally->support.largest = 0;
    tally->was_alive = false;
    return tally->peers > 0;
}

static bool renew_country(void *value, size_t counters)
{
    (void)counters;
    struct country_totals *in_country = value;
    country_counts_drop_empty(&in_country->counts);
    return in_country->peers > 0;
}

static bool renew_partition(void *value, size_t counters)
{
    struct partition *partition = value;
    renew_each(&partition->countries, renew_country, 0);
    renew_each(&partition->tallies, renew_tally, counters);
    partition->support.largest = 0;
    return partition->peers > 0;
}

void totals_start_period(struct totals *totals)
{
    journal_stop(totals_journal(totals));
    renew_each(&totals->partitions, renew_partition, totals->counter_count);
}

void totals_mark_names(const struct totals *totals)
{
    TABLE_EACH (slot, &totals->partitions) {
        const struct partition *partition = slot->pointer;
        partition->channel->marked = true;
        if (partition->line)
            partition->line->marked = true;
        TABLE_EACH (each, &partition->tallies)
            ((const struct tally *)each->pointer)->species->marked = true;
    }
}

void totals_free(struct totals *totals)
{
    TABLE_EACH (slot, &totals->partitions) {
        struct partition *partition = slot->pointer;
        TABLE_EACH (country, &partition->countries)
            country_counts_free(&((struct country_totals *)country->pointer)->counts);
        table_free_with_values(&partition->countries);
        table_free_with_values(&partition->tallies);
    }
    table_free_with_values(&totals->partitions);
    buffer_free(&totals->scratch);
    journal_stop(totals_journal(totals));
    free(totals->journal);
    totals->journal = NULL;
}
