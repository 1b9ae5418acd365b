#include "server/species/ranking.h"

#include "db/species.h"
#include "server/species/listing.h"

#include <assert.h>
#include <malloc.h>
#include <math.h>
#include <stdlib.h>

enum {
    /* Of the series of a slice, those that had the most peers are listed. */
    MAX_LISTED_SERIES = 20000,
    MAX_SLICES_OFFERED = 250,
    /* The slices that are kept beside the world, and how many rows they may have in all. */
    MAX_SLICES = 32,
    MAX_SLICE_ROWS = 250000,
    /* After a listing of this many rows is built, free memory goes back to the system. */
    MIN_ROWS_TO_TRIM = 10000,
};

/* All that is dropped when the feed breaks. */
struct listings {
    struct feed *feed;
    struct listing *world;
    struct list slices; /* the least recently read first */
    size_t slice_count;
    struct listing *scanned; /* the one that a scan is filling */

    /* Rows of the world's listing. */
    struct table by_id;
    struct table by_key;
    struct table introduced_at; /* by the row's number */
    struct buffer in_grace;     /* pointers to those that have no population and are not extinct */

    uint64_t edition; /* of the stored data that the world was given, or 0 if it has had none */
    uint64_t catalog_edition;
    struct series_rows past_channels;
    struct series_rows past_lines;
};

struct ranking {
    const struct services *services;
    struct rules *rules;
    struct census *census;
    struct extinction_rule extinction;
    _Atomic uint64_t edition; /* rises when the history or the rules change */
    _Atomic uint64_t catalog_edition;
    _Atomic int64_t grace_ends; /* the steady time of the next extinction that no report causes */
    pthread_mutex_t lock;
    struct listings listings;
};

static struct listing *listing_at(struct link *link)
{
    return CONTAINER_OF(link, struct listing, by_use);
}

static void drop_oldest_slice(struct listings *listings)
{
    struct link *oldest = listings->slices.first;
    list_remove(&listings->slices, oldest);
    listings->slice_count--;
    listing_free(listing_at(oldest));
}

static void drop_all(struct listings *listings)
{
    feed_close(listings->feed);
    while (listings->slices.first)
        drop_oldest_slice(listings);
    if (listings->world)
        listing_free(listings->world);
    table_free(&listings->by_id);
    table_free(&listings->by_key);
    table_free(&listings->introduced_at);
    buffer_free(&listings->in_grace);
    *listings = (struct listings){0};
}

static struct listing_row *find_species(const struct ranking *ranking, const struct name *name)
{
    return table_pointer(&ranking->listings.by_key,
                         secret_hash_text(&ranking->services->secret, name->key));
}

static struct listing_row *species_for(struct ranking *ranking, const struct name *name)
{
    const uint64_t hash = secret_hash_text(&ranking->services->secret, name->key);
    struct listing_row *row = table_pointer(&ranking->listings.by_key, hash);
    if (!row) {
        row = listing_add_species(ranking->listings.world, name);
        table_set_pointer(&ranking->listings.by_key, hash, row);
    }
    return row;
}

static void add_species(void *context, int64_t id, const struct name *name, int64_t first_at)
{
    struct ranking *ranking = context;
    struct listings *listings = &ranking->listings;
    if (table_pointer(&listings->by_id, (uint64_t)id))
        return;
    struct listing_row *row = species_for(ranking, name);
    table_set_pointer(&listings->by_id, (uint64_t)id, row);
    if (row->figures.first_seen)
        return;
    listing_touch(listings->world, row);
    row->figures.first_seen = first_at ? first_at : clock_now(ranking->services->clock).wall;
}

static void add_delta(void *context, const struct feed_delta *delta, bool scanning, bool following)
{
    struct ranking *ranking = context;
    struct listings *listings = &ranking->listings;
    const size_t counters = services_settings(ranking->services)->census.counters.count;
    struct listing_row *row = table_pointer(&listings->by_id, (uint64_t)delta->species);
    assert(row || !delta->species);
    if (listings->world == listings->scanned ? scanning : following)
        listing_add_delta(listings->world, row, delta, counters);
    LIST_EACH (link, &listings->slices) {
        struct listing *listing = listing_at(link);
        if ((listing == listings->scanned ? scanning : following) && !listing->past &&
            feed_slice_holds(listing->slice, delta->partition))
            listing_add_delta(listing, row, delta, counters);
    }
}

static void judge_extinction(struct ranking *ranking, struct listing_row *row, struct instant now)
{
    struct listings *listings = &ranking->listings;
    const struct life_signs signs = {row->figures.everywhere,
                                     row->history ? row->history->series.alive_at : 0,
                                     (int64_t)table_number(&listings->introduced_at, row->number)};
    const struct extinction verdict = extinction_judge(&ranking->extinction, &signs, now);
    const bool extinct = verdict.extinct;
    if (!extinct && !signs.population) {
        buffer_add(&listings->in_grace, &row, sizeof(void *));
        ranking->grace_ends = MIN(ranking->grace_ends, now.steady + verdict.grace_left);
    }
    if (extinct == row->figures.extinct)
        return;
    row->figures.extinct = extinct;
    LIST_EACH (link, &listings->slices) {
        struct listing_row *in_slice = listing_find(listing_at(link), row);
        if (in_slice) {
            listing_touch(listing_at(link), in_slice);
            in_slice->figures.extinct = extinct;
        }
    }
}

/* Decides the extinction of each species that has changed or whose grace may be over, and brings
 * all indexes up to date. */
static void settle(struct ranking *ranking)
{
    struct listings *listings = &ranking->listings;
    struct listing_row *const *in_grace = (void *)listings->in_grace.data;
    for (size_t i = 0; i < listings->in_grace.length / sizeof(void *); i++)
        listing_touch(listings->world, in_grace[i]);
    listings->in_grace.length = 0;

    const struct instant now = clock_now(ranking->services->clock);
    const struct touched_row *touched = (void *)listings->world->touched.data;
    for (size_t i = 0; i < listings->world->touched.length / sizeof *touched; i++)
        judge_extinction(ranking, touched[i].row, now);
    listing_settle(listings->world);
    LIST_EACH (link, &listings->slices)
        listing_settle(listing_at(link));
}

static void load_series(struct ranking *ranking, struct listing *listing, struct db *reader,
                        const struct series_key *slice)
{
    const int64_t interval = services_settings(ranking->services)->census.interval;
    struct arena arena = {0};
    const struct series_rows rows =
        db_series_of_slice(reader, &arena, slice, INT64_MIN, INT64_MAX, MAX_LISTED_SERIES);
    for (size_t i = 0; i < rows.count; i++) {
        const struct series_row *series = &rows.items[i];
        if (rules_is_blacklisted(ranking->rules, &series->subject))
            continue;
        struct listing_row *in_world = species_for(ranking, &series->subject);
        listing_touch(ranking->listings.world, in_world);
        listing_set_history(listing, listing_row_for(listing, in_world), series, interval);
    }
    arena_free(&arena);
    listing->has_history = true;
}

static void load_history(struct ranking *ranking, struct db *reader)
{
    struct listings *listings = &ranking->listings;
    struct listing *world = listings->world;
    /* The worker's transaction may have begun before the change that this edition stands for. */
    listings->edition = ranking->edition;
    db_refresh(reader);

    load_series(ranking, world, reader, &(struct series_key){.kind = SERIES_POPULATION});
    listings->past_channels = timeline_slices(reader, &world->arena, false, MAX_SLICES_OFFERED);
    listings->past_lines = timeline_slices(reader, &world->arena, true, MAX_SLICES_OFFERED);
}

/* Replaces what the world's listing knows of the catalogue. */
static void load_catalog(struct ranking *ranking, struct db *reader)
{
    struct listings *listings = &ranking->listings;
    struct listing *world = listings->world;
    TABLE_EACH (slot, &listings->introduced_at) {
        struct listing_row *row = world->rows.items[slot->key];
        listing_touch(world, row);
        row->figures.listed = row->reported || row->history;
    }
    table_free(&listings->introduced_at);

    listings->catalog_edition = ranking->catalog_edition;
    db_refresh(reader);
    struct arena arena = {0};
    const struct species_rows introduced = db_species_list(reader, &arena, NULL);
    for (size_t i = 0; i < introduced.count; i++) {
        const struct species_row *species = &introduced.items[i];
        if (rules_is_blacklisted(ranking->rules, &species->name))
            continue;
        struct listing_row *row = species_for(ranking, &species->name);
        listing_touch(world, row);
        row->figures.listed = true;
        table_set_number(&listings->introduced_at, row->number,
                         (uint64_t)MAX(species->added_at, species->reintroduced_at));
    }
    arena_free(&arena);
    if (!db_refresh(reader))
        listings->edition = 0; /* a read has failed, so the next one starts over */
}

/* Each worker allocates from a heap of its own, and would otherwise keep the memory of every
 * listing that it has built. */
static void trim_after(const struct listing *built)
{
    if (built->rows.count >= MIN_ROWS_TO_TRIM)
        malloc_trim(0);
}

/* Brings the live figures up to date. With `with_stored`, the world's listing also has its present
 * history and the species of the catalogue. Without it, `reader` may be NULL. */
static void update(struct ranking *ranking, struct db *reader, bool with_stored)
{
    struct listings *listings = &ranking->listings;
    const bool is_current = listings->feed &&
                            (!with_stored || listings->edition == ranking->edition) &&
                            feed_read(listings->feed);
    if (!is_current) {
        do {
            drop_all(listings);
            listings->scanned = listings->world = memory_alloc(1, sizeof *listings->world);
            listings->feed =
                feed_open(ranking->census, &(struct feed_reader){ranking, add_species, add_delta});
            listings->scanned = NULL;
        } while (!listings->feed);
        if (reader)
            load_history(ranking, reader);
    }
    if (reader &&
        (!is_current || (with_stored && listings->catalog_edition != ranking->catalog_edition)))
        load_catalog(ranking, reader);
    settle(ranking);
    if (!is_current)
        trim_after(listings->world);
}

/* Gives each row, and the totals, the figures of the timeline's last step with data. */
static void load_past(struct listing *listing, const struct timeline *timeline)
{
    size_t step = 0;
    if (!timeline_find_step(timeline, true, &step))
        return;
    for (size_t i = 0; i < listing->rows.count; i++) {
        struct listing_row *row = listing->rows.items[i];
        const struct point point = timeline_read_step(timeline, &row->history->series, step);
        row->figures.population = row->figures.everywhere = llround(fmax(point.population, 0));
        row->figures.peers = (int32_t)lround(ceil(fmax(point.peers, 0)));
    }
    const struct series_row total = timeline_find(timeline, NULL);
    const struct point point = timeline_read_step(timeline, &total, step);
    listing->summary.total = listing->summary.total_everywhere = llround(fmax(point.population, 0));
    listing->summary.peers = llround(fmax(point.peers, 0));
}

static struct listing *find_slice(struct listings *listings, const struct listing *wanted)
{
    if (!wanted->slice.channel && !wanted->slice.line && !wanted->country && !wanted->past)
        return listings->world;
    LIST_EACH (link, &listings->slices) {
        struct listing *listing = listing_at(link);
        if (listing->slice.channel == wanted->slice.channel &&
            listing->slice.line == wanted->slice.line && listing->country == wanted->country &&
            listing->past == wanted->past && listing->has_history >= wanted->has_history &&
            memcmp(&listing->end, &wanted->end, sizeof wanted->end) == 0) {
            list_append(&listings->slices, link);
            return listing;
        }
    }
    return NULL;
}

static void make_room_for_slice(struct listings *listings)
{
    size_t rows = 0;
    LIST_EACH (link, &listings->slices)
        rows += listing_at(link)->rows.count;
    while (listings->slice_count >= MAX_SLICES || rows > MAX_SLICE_ROWS) {
        rows -= listing_at(listings->slices.first)->rows.count;
        drop_oldest_slice(listings);
    }
}

/* Returns NULL if the feed broke. */
static struct listing *build_slice(struct ranking *ranking, const struct listing *wanted,
                                   const struct timeline *timeline)
{
    struct listings *listings = &ranking->listings;
    make_room_for_slice(listings);
    struct listing *listing = memory_alloc(1, sizeof *listing);
    *listing = *wanted;
    list_append(&listings->slices, &listing->by_use);
    listings->slice_count++;

    listings->scanned = listing;
    const bool intact = listing->past || feed_scan(listings->feed, listing->slice);
    listings->scanned = NULL;
    if (!intact)
        return NULL;
    if (timeline) {
        db_refresh(timeline->db);
        load_series(ranking, listing, timeline->db, &timeline->slice);
    }
    if (timeline && listing->past)
        load_past(listing, timeline);
    settle(ranking);
    trim_after(listing);
    return listing;
}

static bool has_only(const struct ranking *ranking, struct series_rows past, uint64_t hash)
{
    return !past.count || (past.count == 1 && secret_hash_text(&ranking->services->secret,
                                                               past.items[0].subject.key) == hash);
}

/* Leaves out a channel or a line that is the only one there has been, so that a filter which
 * excludes nothing needs no listing of its own. */
static struct feed_slice widest_equal(const struct ranking *ranking, struct feed_slice slice)
{
    const struct listings *listings = &ranking->listings;
    const struct feed_slice live = feed_extent(listings->feed);
    if (slice.channel == live.channel && has_only(ranking, listings->past_channels, slice.channel))
        slice.channel = 0;
    if (slice.line == live.line && has_only(ranking, listings->past_lines, slice.line))
        slice.line = 0;
    return slice;
}

/* Returns the scope's listing, up to date. The caller holds the lock. */
static struct listing *listing_of(struct ranking *ranking, const struct ranking_scope *scope)
{
    const struct timeline *timeline = scope->timeline;
    assert(timeline || !scope->past);
    struct listing wanted = {.country = scope->past ? 0 : scope->slice.country,
                             .past = scope->past,
                             .has_history = timeline != NULL};
    size_t step;
    if (scope->past)
        wanted.end = listing_step_key(timeline, true, &step);
    for (;; drop_all(&ranking->listings)) {
        update(ranking, timeline ? timeline->db : scope->reader, timeline);
        wanted.slice = widest_equal(ranking, feed_slice_of(ranking->services, &scope->slice));
        struct listing *listing = find_slice(&ranking->listings, &wanted);
        if (listing || (listing = build_slice(ranking, &wanted, timeline)))
            return listing;
    }
}

struct ranking_page ranking_read(struct ranking *ranking, const struct ranking_scope *scope,
                                 const struct ranking_query *query)
{
    const int64_t now = clock_now(ranking->services->clock).wall;
    pthread_mutex_lock(&ranking->lock);
    struct listing *listing = listing_of(ranking, scope);
    const size_t baseline =
        scope->timeline ? listing_baseline(listing, scope->timeline) : LISTING_BASELINES;
    struct ranking_page page = {listing->summary};
    const struct listing_rows rows =
        listing_read(listing, query, baseline, scope->arena, page.counts);
    page.species.items = arena_alloc(scope->arena, rows.count, sizeof *page.species.items);
    for (size_t i = 0; i < rows.count; i++)
        page.species.items[page.species.count++] =
            listing_describe(listing, rows.items[i], baseline, now, scope->arena);
    pthread_mutex_unlock(&ranking->lock);
    return page;
}

static int64_t *copy_counters(const struct ranking *ranking, struct arena *arena,
                              const struct listing_row *row, bool unsampled)
{
    const size_t count = services_settings(ranking->services)->census.counters.count;
    int64_t *copy = arena_alloc(arena, count, sizeof *copy);
    for (size_t i = 0; row && i < count; i++)
        copy[i] = listing_counter(row, unsampled ? i : count + i);
    return copy;
}

bool ranking_find(struct ranking *ranking, const struct ranking_scope *scope,
                  const struct name *name, struct species_details *details)
{
    const int64_t now = clock_now(ranking->services->clock).wall;
    *details = (struct species_details){0};
    pthread_mutex_lock(&ranking->lock);
    struct listing *listing = listing_of(ranking, scope);
    struct listing_row *in_world = find_species(ranking, name);
    const bool found = in_world && in_world->figures.listed;
    if (found) {
        const struct listing_row absent = {.by_key = in_world->by_key,
                                           .figures.extinct = in_world->figures.extinct};
        const struct listing_row *row = listing_find(listing, in_world);
        row = row ? row : &absent;
        details->summary = listing->summary;
        details->species = listing_describe(
            listing, row, listing_baseline(listing, scope->timeline), now, scope->arena);
        details->unsampled = copy_counters(ranking, scope->arena, row, true);
        details->countries = listing_countries(row, scope->arena);
    }
    pthread_mutex_unlock(&ranking->lock);
    return found;
}

struct presence *ranking_presence(struct ranking *ranking, struct db *reader,
                                  const struct name *species, size_t count, struct arena *arena)
{
    struct presence *all = arena_alloc(arena, count, sizeof *all);
    pthread_mutex_lock(&ranking->lock);
    update(ranking, reader, false);
    for (size_t i = 0; i < count; i++) {
        const struct listing_row *row = find_species(ranking, &species[i]);
        all[i] = (struct presence){row ? row->figures.population : 0, row ? row->figures.peers : 0,
                                   copy_counters(ranking, arena, row, false)};
    }
    pthread_mutex_unlock(&ranking->lock);
    return all;
}

static struct feed_names slice_names(struct series_rows past, struct feed_names live, size_t max,
                                     struct arena *arena)
{
    struct feed_names names = {0};
    for (size_t i = 0; i < MIN(past.count, max); i++)
        *ARENA_PUSH(arena, names) = arena_text(arena, past.items[i].subject.shown);
    for (size_t i = 0; i < MIN(live.count, max); i++)
        *ARENA_PUSH(arena, names) = arena_text(arena, live.items[i]);
    return names;
}

struct ranking_slices ranking_slices(struct ranking *ranking, struct db *reader,
                                     struct arena *arena, size_t max)
{
    const struct listings *listings = &ranking->listings;
    pthread_mutex_lock(&ranking->lock);
    update(ranking, reader, true);
    struct ranking_slices slices = {
        slice_names(listings->past_channels, feed_channels(listings->feed), max, arena),
        slice_names(listings->past_lines, feed_lines(listings->feed), max, arena)};
    TABLE_EACH (slot, &listings->world->reporters)
        *ARENA_PUSH(arena, slices.countries) = (uint16_t)slot->key;
    pthread_mutex_unlock(&ranking->lock);
    return slices;
}

struct population_change ranking_change(const struct timeline *timeline,
                                        const struct series_row *series, int64_t after)
{
    size_t step = 0;
    if (!timeline_find_step(timeline, false, &step))
        return (struct population_change){0};
    const double before = timeline_read_step(timeline, series, step).population;
    return isnan(before) ? (struct population_change){0}
                         : (struct population_change){true, llround(before), after};
}

const struct extinction_rule *ranking_extinction_rule(const struct ranking *ranking)
{
    return &ranking->extinction;
}

static void start_edition(void *context, const struct change *change)
{
    struct ranking *ranking = context;
    if (change->kind == CHANGE_SPECIES)
        ranking->catalog_edition++;
    else
        ranking->edition++;
}

/* A species can become extinct by the mere passing of time, and cached pages must hear of that. */
static bool announce_end_of_grace(void *context, struct instant now, bool last)
{
    struct ranking *ranking = context;
    if (!last && now.steady >= ranking->grace_ends) {
        ranking->grace_ends = INT64_MAX;
        store_announce(ranking->services->store, CHANGE_TOTALS);
    }
    return false;
}

struct ranking *ranking_open(const struct services *services, struct rules *rules,
                             struct census *census)
{
    static const enum change_kind stored[] = {CHANGE_SAMPLE, CHANGE_HISTORY, CHANGE_SPECIES,
                                              CHANGE_RULES};
    struct ranking *ranking = memory_alloc(1, sizeof *ranking);
    ranking->services = services;
    ranking->rules = rules;
    ranking->census = census;
    ranking->edition = 1;
    ranking->grace_ends = INT64_MAX;
    store_add_periodic_task(services->store, announce_end_of_grace, ranking);
    pthread_mutex_init(&ranking->lock, NULL);
    for (size_t i = 0; i < COUNT_OF(stored); i++)
        store_subscribe(services->store, stored[i], start_edition, ranking);
    ranking->extinction.services = services;
    return ranking;
}

struct problem ranking_start(struct ranking *ranking)
{
    return extinction_note_outage(&ranking->extinction);
}

void ranking_close(struct ranking *ranking)
{
    if (!ranking)
        return;
    drop_all(&ranking->listings);
    pthread_mutex_destroy(&ranking->lock);
    free(ranking);
}
