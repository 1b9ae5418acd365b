#include "server/census/journal.h"

#include "server/census/totals.h"

void journal_stop(struct journal *journal)
{
    journal->max_bytes = 0;
    buffer_free(&journal->records);
}

static void pack_partition(struct buffer *out, const struct partition *partition)
{
    pack_number(out, JOURNAL_PARTITION);
    pack_hash(out, partition->key);
    pack_text(out, partition->channel->name.shown);
    pack_text(out, partition->channel->name.key);
    pack_text(out, partition->line ? partition->line->name.shown : "");
    pack_text(out, partition->line ? partition->line->name.key : "");
}

static void pack_species(struct buffer *out, const struct known_name *species)
{
    pack_number(out, JOURNAL_SPECIES);
    pack_number(out, (uint64_t)species->id);
    pack_text(out, species->name.shown);
    pack_text(out, species->name.key);
    pack_number(out, (uint64_t)species->first_at);
}

void journal_add_partition(struct journal *journal, const struct partition *partition)
{
    if (journal->max_bytes)
        pack_partition(&journal->records, partition);
}

void journal_add_species(struct journal *journal, const struct known_name *species)
{
    if (journal->max_bytes)
        pack_species(&journal->records, species);
}

void journal_add_report(struct journal *journal, enum journal_record kind, uint64_t partition,
                        uint16_t country, struct span species)
{
    if (!journal->max_bytes)
        return;
    pack_number(&journal->records, kind);
    pack_hash(&journal->records, partition);
    pack_number(&journal->records, country);
    pack_number(&journal->records, species.length);
    buffer_add(&journal->records, species.data, species.length);
    if (journal->records.length > journal->max_bytes)
        journal_stop(journal);
}

/* A tally without counters needs a record only if its species has come and gone, since no COUNTRY
 * record then mentions it. */
static void describe_tally(struct buffer *out, const struct partition *partition,
                           const struct tally *tally)
{
    bool needed = tally->was_alive && !tally->peers;
    for (size_t i = 0; i < 2 * partition->counter_count; i++)
        needed |= tally->counters[i] != 0;
    if (!needed)
        return;
    pack_number(out, JOURNAL_TALLY);
    pack_hash(out, partition->key);
    pack_number(out, (uint64_t)tally->species->id);
    for (size_t i = 0; i < 2 * partition->counter_count; i++)
        pack_number(out, tally->counters[i]);
}

static void describe_country(struct buffer *out, const struct country_totals *in_country)
{
    pack_number(out, JOURNAL_COUNTRY);
    pack_hash(out, in_country->partition->key);
    pack_number(out, in_country->country);
    pack_number(out, in_country->peers);
    for (size_t i = 0; i < in_country->counts.capacity; i++) {
        const struct country_count *count = &in_country->counts.slots[i];
        if (!count->peers)
            continue;
        pack_number(out, (uint64_t)count->species);
        pack_number(out, count->population);
        pack_number(out, count->peers);
    }
    pack_number(out, 0);
}

void journal_describe(struct buffer *out, const struct partition *partition, bool with_names)
{
    if (with_names)
        pack_partition(out, partition);
    TABLE_EACH (slot, &partition->tallies) {
        const struct tally *tally = slot->pointer;
        if (with_names)
            pack_species(out, tally->species);
        describe_tally(out, partition, tally);
    }
    TABLE_EACH (slot, &partition->countries)
        describe_country(out, slot->pointer);
}
