#include "server/species/listing.h"

#include "base/text/match.h"

#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

/* Above every time and every population. */
#define ABOVE_ALL (INT64_C(1) << 62)

enum {
    /* Up to this many matches of a search are sorted. More are picked from an index, in order. */
    MAX_SORTED_MATCHES = 2000,
    ENTRIES_PER_READ = 256,
};

/* One index: a status, and a sort or, from RANKING_SORTS on, the change since one baseline. */
struct listing_order {
    enum ranking_status status;
    size_t sort;
};

void listing_free(struct listing *listing)
{
    for (size_t status = 0; status < RANKING_STATUSES; status++)
        for (size_t sort = 0; sort < LISTING_ORDERS; sort++)
            rank_index_free(&listing->orders[status][sort].index);
    table_free(&listing->by_world_row);
    table_free(&listing->countries);
    table_free(&listing->reporters);
    buffer_free(&listing->touched);
    buffer_free(&listing->search.text);
    free(listing->sorted.items);
    arena_free(&listing->arena);
    free(listing);
}

static struct listing_row *add_row(struct listing *listing, const char *shown, const char *key)
{
    struct listing_row *row = arena_alloc(&listing->arena, 1, sizeof *row);
    *row = (struct listing_row){.by_key = {key, key}, .shown = shown, .in_world = row};
    *ARENA_PUSH(&listing->arena, listing->rows) = row;
    return row;
}

struct listing_row *listing_add_species(struct listing *world, const struct name *name)
{
    const char *key = arena_text(&world->arena, name->key);
    return add_row(world, strcmp(name->shown, key) ? arena_text(&world->arena, name->shown) : key,
                   key);
}

static bool is_world(const struct listing *listing)
{
    return !listing->slice.channel && !listing->slice.line && !listing->country && !listing->past;
}

struct listing_row *listing_find(const struct listing *listing, struct listing_row *in_world)
{
    return is_world(listing) ? in_world
                             : table_pointer(&listing->by_world_row, (uintptr_t)in_world);
}

struct listing_row *listing_row_for(struct listing *listing, struct listing_row *in_world)
{
    struct listing_row *row = listing_find(listing, in_world);
    if (!row) {
        row = add_row(listing, in_world->shown, in_world->by_key.name);
        row->in_world = in_world;
        row->figures.first_seen = in_world->figures.first_seen;
        row->figures.extinct = in_world->figures.extinct;
        table_set_pointer(&listing->by_world_row, (uintptr_t)in_world, row);
    }
    return row;
}

void listing_touch(struct listing *listing, struct listing_row *row)
{
    if (!row->touched)
        buffer_add(&listing->touched, &(struct touched_row){row, row->figures},
                   sizeof(struct touched_row));
    row->touched = true;
}

static void add_to_country(struct listing *listing, struct listing_row *row,
                           const struct feed_delta *delta)
{
    const uint64_t key = (uint64_t)delta->species << 16 | delta->country;
    struct row_country *country = table_pointer(&listing->countries, key);
    if (!country) {
        country = arena_alloc(&listing->arena, 1, sizeof *country);
        *country = (struct row_country){{delta->country}, row->countries};
        row->countries = country;
        table_set_pointer(&listing->countries, key, country);
    }
    country->presence.population += delta->population;
    country->presence.peers += delta->peers;
}

void listing_add_delta(struct listing *listing, struct listing_row *in_world,
                       const struct feed_delta *delta, size_t counter_count)
{
    const bool in_country = !listing->country || listing->country == delta->country;
    if (!in_world) {
        listing->summary.peers += in_country ? delta->peers : 0;
        table_add(&listing->reporters, delta->country, delta->peers);
        return;
    }
    struct listing_row *row = listing_row_for(listing, in_world);
    listing_touch(listing, row);
    row->figures.listed = true;
    row->figures.everywhere += delta->population;
    listing->summary.total_everywhere += delta->population;
    if (in_country && delta->population) {
        row->figures.population += delta->population;
        row->figures.peers += delta->peers;
        listing->summary.total += delta->population;
        add_to_country(listing, row, delta);
    }
    if (delta->counters && !row->counters)
        row->counters = arena_alloc(&listing->arena, 2 * counter_count, sizeof *row->counters);
    for (size_t i = 0; delta->counters && i < 2 * counter_count; i++)
        row->counters[i] += delta->counters[i];
}

void listing_set_history(struct listing *listing, struct listing_row *row,
                         const struct series_row *series, int64_t interval)
{
    listing_touch(listing, row);
    row->figures.listed = true;
    row->history = arena_alloc(&listing->arena, 1, sizeof *row->history);
    row->history->series = *series;
    row->history->series.subject = (struct name){0};
    /* The first report with this name may have been retracted, or been outside the slice. */
    row->figures.first_seen = MAX(series->subject_first_at, series->first_at);
    /* A sample is taken at the end of the period that it stands for. */
    row->history->last_seen = (series->alive_at ? series->alive_at : series->last_at) + interval;
}

struct step_key listing_step_key(const struct timeline *timeline, bool last, size_t *step)
{
    const struct buckets *steps = &timeline->buckets;
    if (!timeline_find_step(timeline, last, step))
        return (struct step_key){0};
    return (struct step_key){steps->tier, steps->from + (int64_t)*step * steps->width, steps->width,
                             (int64_t)timeline->uptime[*step].samples};
}

size_t listing_baseline(struct listing *listing, const struct timeline *timeline)
{
    size_t step = 0;
    const struct step_key start = listing_step_key(timeline, false, &step);
    if (!start.samples)
        return LISTING_BASELINES;
    for (size_t slot = 0; slot < LISTING_BASELINES; slot++)
        if (memcmp(&listing->baselines[slot].start, &start, sizeof start) == 0)
            return slot;

    const size_t slot = listing->next_baseline++ % LISTING_BASELINES;
    for (size_t status = 0; status < RANKING_STATUSES; status++) {
        rank_index_free(&listing->orders[status][RANKING_SORTS + slot].index);
        listing->orders[status][RANKING_SORTS + slot].built = false;
    }
    db_refresh(timeline->db);
    listing->baselines[slot].start = start;
    listing->baselines[slot].without_history =
        timeline_read_step(timeline, &(struct series_row){0}, step).population;
    for (size_t i = 0; i < listing->rows.count; i++) {
        struct row_history *history = listing->rows.items[i]->history;
        if (history)
            history->before[slot] = timeline_read_step(timeline, &history->series, step).population;
    }
    return slot;
}

static struct population_change change_of(const struct listing *listing,
                                          const struct listing_row *row,
                                          const struct row_figures *figures, size_t baseline)
{
    if (baseline == LISTING_BASELINES)
        return (struct population_change){0};
    const double before = row->history ? row->history->before[baseline]
                                       : listing->baselines[baseline].without_history;
    return isnan(before) ? (struct population_change){0}
                         : (struct population_change){true, llround(before), figures->everywhere};
}

/* Returns ABOVE_ALL for a species that is alive now. */
static int64_t last_seen_of(const struct listing *listing, const struct listing_row *row,
                            const struct row_figures *figures)
{
    if (!listing->past && figures->everywhere)
        return ABOVE_ALL;
    return MAX(row->history ? row->history->last_seen : 0, figures->first_seen);
}

static int64_t value_of(const struct listing *listing, const struct listing_row *row,
                        const struct row_figures *figures, size_t sort)
{
    switch (sort) {
    case RANKING_BY_POPULATION:
        return figures->population ? ABOVE_ALL + figures->population
                                   : last_seen_of(listing, row, figures);
    case RANKING_BY_PEERS:
        return figures->peers;
    case RANKING_BY_PEAK:
        return MAX(row->history ? row->history->series.peak : 0, figures->everywhere);
    case RANKING_BY_FIRST_SEEN:
        return figures->first_seen;
    case RANKING_BY_LAST_SEEN:
        return last_seen_of(listing, row, figures);
    case RANKING_BY_NAME:
    case RANKING_BY_CHANGE: /* of a range without data */
        return 0;
    default: {
        const struct population_change change =
            change_of(listing, row, figures, sort - RANKING_SORTS);
        return change.after - change.before;
    }
    }
}

/* Returns the key under which the largest value comes first. */
static uint64_t key_of(int64_t value)
{
    return (uint64_t)INT64_MAX - (uint64_t)value;
}

/* Returns a text that strcmp() orders as people do: without regard to accents, and with "Weed 9"
 * before "Weed 10". For that, each number is preceded by its length. */
static const char *natural_name(struct arena *arena, const char *name)
{
    struct arena scratch = {0};
    struct buffer text = {0};
    for (const char *folded = match_fold(&scratch, name), *at = folded; *at; at++) {
        if (isdigit((unsigned char)*at) && (at == folded || !isdigit((unsigned char)at[-1])))
            buffer_format(&text, "0%c", (int)MIN(strspn(at, "0123456789"), 127));
        buffer_add_char(&text, *at);
    }
    const char *copy = arena_text(arena, buffer_text(&text));
    buffer_free(&text);
    arena_free(&scratch);
    return copy;
}

static struct rank_entry entry_of(struct listing *listing, struct listing_row *row,
                                  const struct row_figures *figures, size_t sort)
{
    if (sort != RANKING_BY_NAME)
        return (struct rank_entry){key_of(value_of(listing, row, figures, sort)), &row->by_key};
    if (!row->by_name.name)
        row->by_name =
            (struct rank_item){natural_name(&listing->arena, row->shown), row->by_key.name};
    return (struct rank_entry){0, &row->by_name};
}

static struct listing_row *row_of(struct rank_entry entry, size_t sort)
{
    return sort == RANKING_BY_NAME ? CONTAINER_OF(entry.item, struct listing_row, by_name)
                                   : CONTAINER_OF(entry.item, struct listing_row, by_key);
}

static bool has_status(const struct row_figures *figures, size_t status)
{
    return figures->listed && (status == RANKING_LIVING    ? figures->population > 0
                               : status == RANKING_EXTINCT ? figures->extinct
                                                           : true);
}

static void move_in_index(struct listing *listing, struct listing_order order,
                          const struct touched_row *touched)
{
    struct listing_row *row = touched->row;
    const bool was_in = has_status(&touched->before, order.status);
    const bool is_in = has_status(&row->figures, order.status);
    const struct rank_entry from = entry_of(listing, row, &touched->before, order.sort);
    const struct rank_entry to = entry_of(listing, row, &row->figures, order.sort);
    if (was_in == is_in && from.key == to.key)
        return;
    struct rank_index *index = &listing->orders[order.status][order.sort].index;
    if (was_in)
        rank_index_remove(index, from);
    if (is_in)
        rank_index_insert(index, to);
}

void listing_settle(struct listing *listing)
{
    const struct touched_row *touched = (void *)listing->touched.data;
    const size_t count = listing->touched.length / sizeof *touched;
    for (enum ranking_status status = 0; count && status < RANKING_STATUSES; status++) {
        for (size_t i = 0; i < count; i++)
            listing->counts[status] += (size_t)has_status(&touched[i].row->figures, status) -
                                       has_status(&touched[i].before, status);
        for (size_t sort = 0; sort < LISTING_ORDERS; sort++)
            for (size_t i = 0; listing->orders[status][sort].built && i < count; i++)
                move_in_index(listing, (struct listing_order){status, sort}, &touched[i]);
    }
    for (size_t i = 0; i < count; i++)
        touched[i].row->touched = false;
    buffer_free(&listing->touched);
    listing->summary.living = (int64_t)listing->counts[RANKING_LIVING];
    listing->summary.known = (int64_t)listing->counts[RANKING_ALL];
}

static int by_key(const void *first, const void *second)
{
    return strcmp((*(struct listing_row *const *)first)->by_key.name,
                  (*(struct listing_row *const *)second)->by_key.name);
}

/* An index breaks ties by key. With the rows in that order, it can be filled without comparing. */
static void sort_rows(struct listing *listing)
{
    struct listing_rows *sorted = &listing->sorted;
    if (sorted->count == listing->rows.count)
        return;
    sorted->items = memory_resize(sorted->items, listing->rows.count, sizeof(void *));
    for (; sorted->count < listing->rows.count; sorted->count++)
        sorted->items[sorted->count] = listing->rows.items[sorted->count];
    memory_sort(sorted->items, sorted->count, sizeof(void *), by_key);
}

static const struct rank_index *index_for(struct listing *listing, struct listing_order order)
{
    assert(!listing->touched.length);
    struct rank_index *index = &listing->orders[order.status][order.sort].index;
    if (listing->orders[order.status][order.sort].built)
        return index;
    listing->orders[order.status][order.sort].built = true;
    sort_rows(listing);
    struct rank_entry *entries = memory_alloc(listing->counts[order.status] + 1, sizeof *entries);
    size_t count = 0;
    for (size_t i = 0; i < listing->sorted.count; i++) {
        struct listing_row *row = listing->sorted.items[i];
        if (has_status(&row->figures, order.status))
            entries[count++] = entry_of(listing, row, &row->figures, order.sort);
    }
    if (order.sort == RANKING_BY_NAME)
        memory_sort(entries, count, sizeof *entries, rank_index_order);
    rank_index_fill(index, entries, count);
    free(entries);
    return index;
}

/* Folds the names of the rows that have come since the last search. */
static void extend_search_text(struct listing *listing)
{
    while (listing->search.offsets.count < listing->rows.count) {
        struct arena scratch = {0};
        const char *folded =
            match_fold(&scratch, listing->rows.items[listing->search.offsets.count]->shown);
        *ARENA_PUSH(&listing->arena, listing->search.offsets) = listing->search.text.length;
        buffer_add(&listing->search.text, folded, strlen(folded) + 1);
        arena_free(&scratch);
    }
}

/* Returns the number of the row whose name holds that offset. It is `first` or a later one, and in
 * a search with many matches, a near one. */
static size_t row_at(const struct listing *listing, size_t first, size_t offset)
{
    const size_t *offsets = listing->search.offsets.items;
    const size_t count = listing->search.offsets.count;
    size_t step = 1;
    for (; first + step < count && offsets[first + step] <= offset; step *= 2)
        first += step;
    for (; step; step /= 2)
        if (first + step < count && offsets[first + step] <= offset)
            first += step;
    return first;
}

/* Marks and counts the rows that match, and returns the first MAX_SORTED_MATCHES with the status.
 * All names lie in one text, so one pass of memmem() finds the candidates. */
static struct listing_rows search(struct listing *listing, const struct match_query *query,
                                  enum ranking_status wanted, struct arena *arena,
                                  size_t counts[RANKING_STATUSES])
{
    extend_search_text(listing);
    listing->search.number++;
    struct span longest = {0};
    for (size_t i = 0; i < query->words.count; i++)
        if (strlen(query->words.items[i]) >= longest.length)
            longest = span_of(query->words.items[i]);

    const char *text = buffer_text(&listing->search.text);
    const size_t *offsets = listing->search.offsets.items;
    struct listing_rows matches = {0};
    for (size_t number = 0; number < listing->rows.count; number++) {
        const char *found =
            memmem(text + offsets[number], listing->search.text.length - offsets[number],
                   longest.data, longest.length);
        if (!found)
            break;
        number = row_at(listing, number, (size_t)(found - text));
        if (query->words.count > 1 && !match_folded(query, text + offsets[number]))
            continue;
        struct listing_row *row = listing->rows.items[number];
        row->search = listing->search.number;
        for (size_t status = 0; status < RANKING_STATUSES; status++)
            counts[status] += has_status(&row->figures, status);
        if (has_status(&row->figures, wanted) && matches.count < MAX_SORTED_MATCHES)
            *ARENA_PUSH(arena, matches) = row;
    }
    return matches;
}

static struct listing_rows page_of_matches(struct listing *listing, struct listing_rows matches,
                                           const struct ranking_query *query, size_t sort,
                                           struct arena *arena)
{
    struct rank_entry *entries = arena_alloc(arena, matches.count, sizeof *entries);
    for (size_t i = 0; i < matches.count; i++)
        entries[i] = entry_of(listing, matches.items[i], &matches.items[i]->figures, sort);
    memory_sort(entries, matches.count, sizeof *entries, rank_index_order);
    struct listing_rows page = {0};
    for (size_t i = query->skip; i < matches.count && page.count < query->limit; i++)
        *ARENA_PUSH(arena, page) =
            row_of(entries[query->reversed ? matches.count - 1 - i : i], sort);
    return page;
}

/* With `searched`, only the rows that the last search marked count. */
static struct listing_rows page_of_index(struct listing *listing, const struct ranking_query *query,
                                         size_t sort, bool searched, struct arena *arena)
{
    const struct rank_index *index =
        index_for(listing, (struct listing_order){query->status, sort});
    size_t place =
        query->below ? rank_index_place(index, (struct rank_entry){key_of(query->below - 1)}) : 0;
    size_t skip = searched ? query->skip : 0;
    place += MIN(query->skip - skip, index->count);

    struct listing_rows page = {0};
    while (place < index->count && page.count < query->limit) {
        struct rank_entry entries[ENTRIES_PER_READ];
        const size_t count = MIN(COUNT_OF(entries), index->count - place);
        rank_index_read(index, query->reversed ? index->count - place - count : place, count,
                        entries);
        for (size_t i = 0; i < count && page.count < query->limit; i++) {
            struct listing_row *row = row_of(entries[query->reversed ? count - 1 - i : i], sort);
            if (searched && row->search != listing->search.number)
                continue;
            if (skip)
                skip--;
            else
                *ARENA_PUSH(arena, page) = row;
        }
        place += count;
    }
    return page;
}

struct listing_rows listing_read(struct listing *listing, const struct ranking_query *query,
                                 size_t baseline, struct arena *arena,
                                 size_t counts[RANKING_STATUSES])
{
    const size_t sort = query->sort == RANKING_BY_CHANGE && baseline < LISTING_BASELINES
                            ? RANKING_SORTS + baseline
                            : query->sort;
    const struct match_query words = match_parse(arena, query->search);
    if (!words.words.count) {
        memcpy(counts, listing->counts, sizeof listing->counts);
        return page_of_index(listing, query, sort, false, arena);
    }
    memset(counts, 0, sizeof listing->counts);
    const struct listing_rows matches = search(listing, &words, query->status, arena, counts);
    return matches.count == counts[query->status]
               ? page_of_matches(listing, matches, query, sort, arena)
               : page_of_index(listing, query, sort, true, arena);
}

struct ranked_species listing_describe(struct listing *listing, const struct listing_row *row,
                                       size_t baseline, int64_t now, struct arena *arena)
{
    const struct row_figures *figures = &row->figures;
    struct ranked_species species = {
        .name = {arena_text(arena, row->shown), arena_text(arena, row->by_key.name)},
        .extinct = figures->extinct,
        .population = figures->population,
        .peers = figures->peers,
        .everywhere = figures->everywhere,
        .change = change_of(listing, row, figures, baseline),
        .first_seen = row->figures.first_seen,
        .last_seen = MIN(last_seen_of(listing, row, figures), now),
        .series = row->history ? row->history->series : (struct series_row){0},
    };
    species.peak = MAX(species.series.peak, figures->everywhere);
    species.peak_at = species.peak > species.series.peak ? now
                      : species.peak                     ? species.series.peak_at
                                                         : 0;
    if (figures->population) {
        const struct listing_order largest = {RANKING_LIVING, RANKING_BY_POPULATION};
        const struct rank_entry entry = {key_of(value_of(listing, row, figures, largest.sort))};
        species.rank = 1 + (int64_t)rank_index_place(index_for(listing, largest), entry);
    }
    return species;
}
