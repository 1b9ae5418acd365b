/* Opening the census, and its work over time: expiring reports, and reacting to other subjects. */
#include "server/census/exclusions.h"
#include "server/census/state.h"

#include <stdlib.h>

const struct totals *census_totals(const struct census *census)
{
    return &census->totals;
}

int64_t census_reporters(struct census *census)
{
    uint64_t count = 0;
    pthread_mutex_lock(&census->lock);
    TABLE_EACH (slot, &census->totals.partitions)
        count += ((const struct partition *)slot->pointer)->peers;
    pthread_mutex_unlock(&census->lock);
    return (int64_t)count;
}

size_t census_peers_in_memory(const struct census *census)
{
    return census->reporters.by_handle.count;
}

int64_t census_oldest_counted(const struct census *census)
{
    struct link *oldest = census->reporters.counted.first;
    return oldest ? CONTAINER_OF(oldest, struct reporter, counted)->state.last.position
                  : census->log->end;
}

void census_expire(struct census *census, int64_t steady)
{
    const struct settings *settings = services_settings(census->services);
    pthread_mutex_lock(&census->lock);
    const bool changed =
        reporters_expire(&census->reporters, steady - 1 - settings_report_lifetime(settings),
                         steady - settings->census.min_gap);
    pthread_mutex_unlock(&census->lock);
    if (changed)
        store_announce(census->services->store, CHANGE_TOTALS);
}

void census_pause_expiry(struct census *census, bool paused)
{
    census->expiry_paused = paused;
}

bool census_tick(void *context, struct instant now, bool last)
{
    struct census *census = context;
    if (!census->expiry_paused)
        census_expire(census, now.steady);
    budgets_sweep(&census->budgets, now.steady);
    return !last && !census->log->retention_paused && !census_is_recounting(census) &&
           census_run_retention(census, now);
}

static void apply_rules(void *context, const struct change *change)
{
    (void)change;
    struct census *census = context;
    census->recount_needed |=
        exclusions_fingerprint(rules_current(census->rules)) != census->exclusions;
}

static void apply_retraction(void *context, const struct change *change)
{
    (void)change;
    struct census *census = context;
    census->recount_needed = true;
    census->due.recount = 0;
}

static void apply_sample(void *context, const struct change *change)
{
    (void)change;
    struct census *census = context;
    /* Another server's sample makes the counters of a recount wrong. */
    census->recount_needed |= census_is_recounting(census);
    pthread_mutex_lock(&census->lock);
    totals_start_period(&census->totals);
    pthread_mutex_unlock(&census->lock);
}

struct census *census_open(const struct services *services, struct rules *rules,
                           struct report_log *log)
{
    struct census *census = memory_alloc(1, sizeof *census);
    census->services = services;
    census->rules = rules;
    census->log = log;
    census->totals.counter_count = log->counters.count;
    pthread_mutex_init(&census->lock, NULL);

    struct store *store = services->store;
    store_subscribe(store, CHANGE_REPORT, census_apply_report, census);
    store_subscribe(store, CHANGE_REPORTERS_RETIRED, census_apply_retired, census);
    store_subscribe(store, CHANGE_RULES, apply_rules, census);
    store_subscribe(store, CHANGE_RETRACTION, apply_retraction, census);
    store_subscribe(store, CHANGE_SAMPLE, apply_sample, census);
    return census;
}

void census_close(struct census *census)
{
    if (!census)
        return;
    census_free_recount(census);
    budgets_free(&census->budgets);
    arena_free(&census->scratch);
    reporters_free(&census->reporters);
    totals_free(&census->totals);
    pthread_mutex_destroy(&census->lock);
    free(census);
}
