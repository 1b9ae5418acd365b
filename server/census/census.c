/* The census over time: starting from what is stored, expiring reports, and taking samples. */
#include "server/census/sample.h"
#include "server/census/state.h"

#include <stdlib.h>

struct standing census_standing(const struct report_row *row, const struct world *world,
                                int64_t seen)
{
    return (struct standing){
        .last = {row->at, world->tick, world->digest},
        .seen = seen,
        .position = row->position,
        .network = address_network(&row->address),
        .holds_slot = true,
        .present = true,
    };
}

static void expire(struct census *census, int64_t steady)
{
    const struct settings *settings = census->parts->settings;
    const int64_t fresh_for = settings->census.stale_after;
    pthread_mutex_lock(&census->lock);
    reporters_expire(&census->reporters,
                     steady - 1 - (fresh_for ? MIN(fresh_for, FORGET_AFTER) : FORGET_AFTER),
                     steady - settings->census.min_gap);
    pthread_mutex_unlock(&census->lock);
}

static void intern_counters(struct census *census, struct db *db)
{
    const struct settings *settings = census->parts->settings;
    census->counters.count = settings->census.counters.count;
    for (size_t i = 0; i < census->counters.count; i++) {
        const char *name = settings->census.counters.items[i];
        census->counters.ids[i] =
            names_intern(&census->names, db, NAME_COUNTER, &(struct name){name, name})->id;
    }
}

/* A sample stands for the period that it ends, so that its counters fall on the right day. */
static bool take_sample(struct census *census, struct instant now, bool with_peers)
{
    const struct parts *parts = census->parts;
    expire(census, clock_steady_at(now, census->period + parts->settings->census.interval));

    struct db *db = store_begin(parts->store);
    struct sample sample = {.parts = parts, .counters = &census->counters};
    sample_add_totals(&sample, &census->totals);
    if (with_peers) {
        const struct headcounts peers =
            peers_headcounts(census->peers, &(struct slice){0}, now, &sample.arena);
        sample_add_peers(&sample, &peers, &census->names, db);
    }
    sample_write(&sample, db, census->period);
    sample_free(&sample);

    for (size_t i = 0; i < census->counters.count; i++)
        names_by_id(&census->names, db, census->counters.ids[i])->marked = true;
    names_release_unmarked(&census->names, db, census->end);
    const struct census_marks marks = {census->marks.replay_from, census->end};
    db_reports_set_marks(db, &marks);
    const bool committed = !store_commit(parts->store).code;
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
    const int64_t period = clock_floor(now.wall, census->parts->settings->census.interval);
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

static bool tend(void *context, struct instant now, bool last)
{
    struct census *census = context;
    catch_up(census, now, true);
    return !last && census_retain(census, now);
}

struct replay {
    struct census *census;
    struct db *db;
    struct instant now;
};

static void replay_world(const struct replay *replay, const struct report_row *row,
                         struct reporter *reporter, struct arena *arena)
{
    struct census *census = replay->census;
    struct world world;
    if (!world_unpack(row->world, &census->names, replay->db, &census->counters, arena, &world)) {
        db_fail_damaged(replay->db, "report");
        return;
    }
    world.line = world_line(&census->names, replay->db, census->parts->settings, &world.version);
    if (!reporter)
        reporter = reporters_add(&census->reporters, row->peer);
    const struct standing standing =
        census_standing(row, &world, clock_steady_at(replay->now, row->at));
    reporters_set_standing(&census->reporters, reporter, &standing);
    reporters_set_share(&census->reporters, reporter,
                        totals_add(&census->totals, &world, row->country,
                                   row->position >= census->marks.unsampled_from));
}

static bool replay_row(void *context, const struct report_row *row)
{
    const struct replay *replay = context;
    struct census *census = replay->census;
    struct reporter *reporter = reporters_find(&census->reporters, row->peer);
    if (row->world.data) {
        struct arena arena = {0};
        replay_world(replay, row, reporter, &arena);
        arena_free(&arena);
    } else if (reporter) {
        reporter->standing.present = false;
        reporters_set_share(&census->reporters, reporter, NULL);
    }
    if (row->position >= census->marks.unsampled_from) {
        census->period = clock_floor(row->at, census->parts->settings->census.interval);
        census->end = row->position + REPORT_ROW_BYTES + (int64_t)row->world.length;
    }
    return true;
}

struct problem census_open(const struct parts *parts, struct peers *peers, struct census **opened)
{
    struct census *census = memory_alloc(1, sizeof *census);
    census->parts = parts;
    census->peers = peers;
    census->totals.counter_count = parts->settings->census.counters.count;
    pthread_mutex_init(&census->lock, NULL);
    *opened = census;

    struct replay replay = {census, store_begin(parts->store), clock_now(parts->clock)};
    names_load(&census->names, &parts->secret, replay.db);
    intern_counters(census, replay.db);
    census->marks = db_reports_marks(replay.db);
    census->end = census->marks.unsampled_from;
    census->period = clock_floor(replay.now.wall, parts->settings->census.interval);
    db_reports_each(replay.db, census->marks.replay_from, replay_row, &replay);
    TRY(store_commit(parts->store));
    names_settle(&census->names, true);

    /* Reports that came just before the server stopped still get their sample. Who was registered
     * at that time is no longer known. */
    catch_up(census, replay.now, false);
    store_add_chore(parts->store, tend, census);
    return NO_PROBLEM;
}

void census_close(struct census *census)
{
    if (!census)
        return;
    reporters_free(&census->reporters);
    totals_free(&census->totals);
    names_free(&census->names);
    pthread_mutex_destroy(&census->lock);
    free(census);
}
