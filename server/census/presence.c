/* Reading chosen species from the live totals. */
#include "server/census/state.h"

static void add_partition(const struct partition *partition, const struct table *wanted)
{
    TABLE_EACH (slot, &partition->tallies) {
        const struct tally *tally = slot->pointer;
        struct presence *presence = table_pointer(wanted, slot->key);
        if (!presence)
            continue;
        presence->population += (int64_t)tally->population;
        presence->peers += (int64_t)tally->peers;
        for (size_t i = 0; i < partition->counter_count; i++)
            presence->counters[i] += (int64_t)tally->counters[partition->counter_count + i];
    }
}

void census_presence(struct census *census, const struct table *wanted)
{
    pthread_mutex_lock(&census->lock);
    TABLE_EACH (slot, &census->totals.partitions)
        add_partition(slot->pointer, wanted);
    pthread_mutex_unlock(&census->lock);
}

bool census_is_blacklisted(const struct census *census, const struct name *species)
{
    return rules_is_blacklisted(census->rules, species);
}

bool census_knows_species(const struct census *census, struct db *reader,
                          const struct name *species)
{
    return db_names_find(reader, NAME_SPECIES, species->key).id &&
           !census_is_blacklisted(census, species);
}
