/* The census over time: starting from what is stored, expiring reports, and taking samples. */
#include "db/samples.h"
#include "server/census/exclusions.h"
#include "server/census/state.h"
#include "server/history/sample.h"

#include <stdlib.h>

struct reporter_state census_state(const struct report_row *row, const struct stored_report *stored,
                                   int64_t seen)
{
    return (struct reporter_state){
        .last = {row->at, stored->tick, stored->digest, row->position},
        .seen = seen,
        .network = address_network(&row->address),
        .holds_slot = true,
        .present = true,
    };
}

static void expire(struct census *census, int64_t steady)
{
    const struct settings *settings = census->services->settings;
    pthread_mutex_lock(&census->lock);
    reporters_expire(&census->reporters, steady - 1 - census_fresh_for(settings),
                     steady - settings->census.min_gap);
    pthread_mutex_unlock(&census->lock);
}

static void intern_counters(struct census *census, struct db *db)
{
    const struct settings *settings = census->services->settings;
    census->counters.count = settings->census.counters.count;
    for (size_t i = 0; i < census->counters.count; i++) {
        const char *name = settings->census.counters.items[i];
        census->counters.ids[i] =
            names_intern(&census->names, db, NAME_COUNTER, &(struct name){name, name})->id;
    }
}

static void note_sample(const struct census *census, struct db *db, struct instant now)
{
    const struct settings *settings = census->services->settings;
    struct link *oldest = census->reporters.counted.first;
    const struct sample_row row = {
        .at = census->period,
        .step = settings->census.interval,
        .taken_at = now.wall,
        .fresh_since = census->period + settings->census.interval - census_fresh_for(settings),
        .fresh_from = oldest ? CONTAINER_OF(oldest, struct reporter, counted)->state.last.position
                             : census->end,
        .counted_from = census->marks.unsampled_from,
        .reports_end = census->end,
        .edition = db_rules_edition(db),
    };
    db_samples_add(db, &row);
}

/* A sample stands for the period that it ends, so that its counters fall on the right day. */
static bool take_sample(struct census *census, struct instant now, bool with_peers)
{
    const struct services *services = census->services;
    expire(census, clock_steady_at(now, census->period + services->settings->census.interval));

    struct db *db = store_begin(services->store);
    struct sample sample = {.services = services, .counters = &census->counters};
    sample_add_totals(&sample, &census->totals);
    if (with_peers) {
        const struct headcounts peers =
            peers_headcounts(census->peers, &(struct slice){0}, now, &sample.arena);
        sample_add_peers(&sample, &peers, &census->names, db);
    }
    sample_write(&sample, db, census->period);
    sample_free(&sample);
    note_sample(census, db, now);

    for (size_t i = 0; i < census->counters.count; i++)
        names_by_id(&census->names, db, census->counters.ids[i])->marked = true;
    names_release_unmarked(&census->names, db, census->end);
    const struct census_marks marks = {census->marks.replay_from, census->end};
    db_reports_set_marks(db, &marks);
    const bool committed = !store_commit(services->store).code;
    if (committed) {
        census->marks = marks;
        pthread_mutex_lock(&census->lock);
        totals_start_period(&census->totals);
        pthread_mutex_unlock(&census->lock);
    }
    names_sweep(&census->names, committed);
    return committed;
}

static void catch_up(struct census *census, struct instant now, bool with_peers)
{
    const int64_t period = clock_floor(now.wall, census->services->settings->census.interval);
    if (period < census->period) {
        census->period = period; /* the clock was set back */
    } else if (period > census->period && now.steady >= census->due.sample) {
        if (take_sample(census, now, with_peers))
            census->period = period;
        else
            census->due.sample = now.steady + SECOND;
    }
    expire(census, now.steady);
}

static struct problem recount_and_announce(struct census *census, struct instant now)
{
    TRY(census_recount(census, now));
    /* Caches go by the store's revision, and no row has changed with the totals. */
    db_reports_touch(store_begin(census->services->store));
    store_commit(census->services->store);
    return NO_PROBLEM;
}

/* Acts on a change of the rules or a retraction: first on the totals, then on one sample at a time.
 * Returns whether more is due at once. */
static bool recompute(struct census *census, struct instant now)
{
    census->recount_wanted |=
        exclusions_fingerprint(rules_hold(census->services->rules)) != census->exclusions;
    rules_release(census->services->rules);
    if (now.steady < census->due.recompute || !(census->recount_wanted || census->samples_outdated))
        return false;
    if ((census->recount_wanted ? recount_and_announce(census, now)
                                : census_recompute_sample(census))
            .code) {
        census->due.recompute = now.steady + SECOND;
        return false;
    }
    return census->samples_outdated;
}

static bool tick(void *context, struct instant now, bool last)
{
    struct census *census = context;
    const bool recomputing = !last && recompute(census, now);
    catch_up(census, now, true);
    /* The reports that outdated samples need must not go meanwhile. */
    return recomputing || (!last && census_retain(census, now));
}

/* The open sample is that of the newest report, unless that is in a sample already. */
static void find_end(struct census *census, struct db *db, struct instant now)
{
    struct report_row newest;
    const bool unsampled =
        db_reports_newest(db, &newest) && newest.position >= census->marks.unsampled_from;
    census->end = unsampled ? newest.position + REPORT_ROW_BYTES + (int64_t)newest.body.length
                            : census->marks.unsampled_from;
    census->period =
        clock_floor(unsampled ? newest.at : now.wall, census->services->settings->census.interval);
}

struct problem census_open(const struct services *services, struct peers *peers,
                           struct census **opened)
{
    struct census *census = memory_alloc(1, sizeof *census);
    census->services = services;
    census->peers = peers;
    census->totals.counter_count = services->settings->census.counters.count;
    pthread_mutex_init(&census->lock, NULL);
    *opened = census;

    const struct instant now = clock_now(services->clock);
    struct db *db = store_begin(services->store);
    names_load(&census->names, &services->secret, db);
    intern_counters(census, db);
    census->marks = db_reports_marks(db);
    find_end(census, db, now);
    census->samples_outdated = db_samples_count_outdated(db) > 0;
    TRY(store_commit(services->store));
    names_settle(&census->names, true);
    TRY(census_recount(census, now));

    /* Reports that came just before the server stopped still get their sample. Who was registered
     * at that time is no longer known. */
    catch_up(census, now, false);
    store_add_periodic_task(services->store, tick, census);
    return NO_PROBLEM;
}

void census_close(struct census *census)
{
    if (!census)
        return;
    reporters_free(&census->reporters);
    totals_free(&census->totals);
    names_free(&census->names);
    buffer_free(&census->packed);
    pthread_mutex_destroy(&census->lock);
    free(census);
}
