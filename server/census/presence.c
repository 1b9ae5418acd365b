/* Questions about the live totals that need no feed (feed.h). */
#include "server/census/state.h"

int64_t census_reporters(struct census *census)
{
    uint64_t count = 0;
    pthread_mutex_lock(&census->lock);
    TABLE_EACH (slot, &census->totals.partitions)
        count += ((const struct partition *)slot->pointer)->peers;
    pthread_mutex_unlock(&census->lock);
    return (int64_t)count;
}

bool census_is_blacklisted(const struct census *census, const struct name *species)
{
    return rules_is_blacklisted(census->rules, species);
}
