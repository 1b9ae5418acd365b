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
    /* The front page needs five. Each takes 21 bytes a row. */
    MAX_INDEXES = 8,
};

struct row_country {
    struct country_presence presence;
    struct row_country *next;
};

/* Most counters of most species are 0, and take no room. */
struct row_counters {
    uint64_t used;    /* a bit for each counter that has a value */
    int64_t values[]; /* with room for the next power of two */
};

struct row_name {
    struct rank_item item;
    struct listing_row *row;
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
    name_search_free(&listing->search);
    buffer_free(&listing->statuses);
    free(listing->sorted.items);
    arena_free(&listing->arena);
    free(listing);
}

static struct listing_row *add_row(struct listing *listing, const char *shown, const char *key)
{
    struct listing_row *row = arena_alloc(&listing->arena, 1, sizeof *row);
    *row = (struct listing_row){{key, shown}, .number = (uint32_t)listing->rows.count};
    if (row->number % NAMES_PER_BLOCK == 0)
        buffer_add(&listing->statuses, (uint64_t[RANKING_STATUSES]){0},
                   sizeof(uint64_t[RANKING_STATUSES]));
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
        row = add_row(listing, in_world->by_key.id, in_world->by_key.name);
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

static struct country_presence *country_for(struct listing *listing, struct listing_row *row,
                                            uint16_t code)
{
    const uint64_t key = (uint64_t)row->number << 16 | code;
    struct row_country *country = table_pointer(&listing->countries, key);
    if (!country) {
        country = arena_alloc(&listing->arena, 1, sizeof *country);
        *country = (struct row_country){{code}, row->countries};
        row->countries = country;
        table_set_pointer(&listing->countries, key, country);
    }
    return &country->presence;
}

/* Call it before the row's figures take the delta. */
static void add_to_country(struct listing *listing, struct listing_row *row,
                           const struct feed_delta *delta)
{
    if (!row->countries && (!row->figures.peers || row->only_country == delta->country)) {
        row->only_country = delta->country;
        return;
    }
    if (!row->countries)
        *country_for(listing, row, row->only_country) = (struct country_presence){
            row->only_country, row->figures.population, row->figures.peers};
    struct country_presence *presence = country_for(listing, row, delta->country);
    presence->population += delta->population;
    presence->peers += delta->peers;
}

struct country_presences listing_countries(const struct listing_row *row, struct arena *arena)
{
    struct country_presences all = {0};
    if (!row->countries && row->reported && row->figures.peers)
        *ARENA_PUSH(arena, all) = (struct country_presence){
            row->only_country, row->figures.population, row->figures.peers};
    for (const struct row_country *each = row->countries; each; each = each->next)
        if (each->presence.peers)
            *ARENA_PUSH(arena, all) = each->presence;
    return all;
}

static size_t count_bits(uint64_t bits)
{
    return (size_t)__builtin_popcountll(bits);
}

static size_t place_of_counter(uint64_t used, size_t index)
{
    return count_bits(used & ((UINT64_C(1) << index) - 1));
}

int64_t listing_counter(const struct listing_row *row, size_t index)
{
    const struct row_counters *counters = row->counters;
    return counters && counters->used >> index & 1
               ? counters->values[place_of_counter(counters->used, index)]
               : 0;
}

/* Gives the row a value for each counter in `used`, which includes those that it has. */
static void widen_counters(struct listing *listing, struct listing_row *row, uint64_t used)
{
    size_t capacity = 1;
    while (capacity < count_bits(used))
        capacity *= 2;
    struct row_counters *wide = row->counters;
    if (!wide || 2 * count_bits(wide->used) <= capacity)
        wide = arena_alloc(&listing->arena, 1, sizeof *wide + capacity * sizeof wide->values[0]);
    /* From the last down, since the values may move up within the same array. */
    for (size_t index = 64 - (size_t)__builtin_clzll(used); index--;)
        if (used >> index & 1)
            wide->values[place_of_counter(used, index)] = listing_counter(row, index);
    wide->used = used;
    row->counters = wide;
}

static void add_counters(struct listing *listing, struct listing_row *row, const int64_t *counters,
                         size_t count)
{
    _Static_assert(2 * MAX_COUNTERS <= 64, "each counter needs a bit");
    uint64_t changed = 0;
    for (size_t index = 0; index < count; index++)
        changed |= (uint64_t)(counters[index] != 0) << index;
    const uint64_t used = row->counters ? row->counters->used : 0;
    if (changed & ~used)
        widen_counters(listing, row, used | changed);
    for (; changed; changed &= changed - 1) {
        const size_t index = (size_t)__builtin_ctzll(changed);
        row->counters->values[place_of_counter(row->counters->used, index)] += counters[index];
    }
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
    row->reported = row->figures.listed = true;
    row->figures.everywhere += delta->population;
    listing->summary.total_everywhere += delta->population;
    if (in_country && delta->population) {
        add_to_country(listing, row, delta);
        row->figures.population += delta->population;
        row->figures.peers += (int32_t)delta->peers;
        listing->summary.total += delta->population;
    }
    if (delta->counters)
        add_counters(listing, row, delta->counters, (is_world(listing) ? 2 : 1) * counter_count);
}

static void drop_index(struct listing_index *order)
{
    rank_index_free(&order->index);
    order->last_read = 0;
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
    for (size_t status = 0; status < RANKING_STATUSES; status++)
        drop_index(&listing->orders[status][RANKING_SORTS + slot]);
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
    if (!row->by_name) {
        row->by_name = arena_alloc(&listing->arena, 1, sizeof *row->by_name);
        *row->by_name = (struct row_name){
            {natural_name(&listing->arena, row->by_key.id), row->by_key.name}, row};
    }
    return (struct rank_entry){0, &row->by_name->item};
}

static struct listing_row *row_of(struct rank_entry entry, size_t sort)
{
    return sort == RANKING_BY_NAME ? CONTAINER_OF(entry.item, struct row_name, item)->row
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

/* Returns the bits of the rows in one block that have the status. */
static uint64_t *status_bits(const struct listing *listing, size_t block, size_t status)
{
    return (uint64_t *)(void *)listing->statuses.data + block * RANKING_STATUSES + status;
}

static void update_status(struct listing *listing, enum ranking_status status,
                          const struct touched_row *touched)
{
    const struct listing_row *row = touched->row;
    const bool is_in = has_status(&row->figures, status);
    if (is_in == has_status(&touched->before, status))
        return;
    listing->counts[status] = is_in ? listing->counts[status] + 1 : listing->counts[status] - 1;
    *status_bits(listing, row->number / NAMES_PER_BLOCK, status) ^=
        UINT64_C(1) << row->number % NAMES_PER_BLOCK;
}

void listing_settle(struct listing *listing)
{
    const struct touched_row *touched = (void *)listing->touched.data;
    const size_t count = listing->touched.length / sizeof *touched;
    for (enum ranking_status status = 0; count && status < RANKING_STATUSES; status++) {
        for (size_t i = 0; i < count; i++)
            update_status(listing, status, &touched[i]);
        for (size_t sort = 0; sort < LISTING_ORDERS; sort++)
            for (size_t i = 0; listing->orders[status][sort].last_read && i < count; i++)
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

static void make_room_for_index(struct listing *listing)
{
    struct listing_index *oldest = NULL;
    size_t count = 0;
    for (size_t status = 0; status < RANKING_STATUSES; status++)
        for (size_t sort = 0; sort < LISTING_ORDERS; sort++) {
            struct listing_index *order = &listing->orders[status][sort];
            count += order->last_read > 0;
            if (order->last_read && (!oldest || order->last_read < oldest->last_read))
                oldest = order;
        }
    if (count >= MAX_INDEXES)
        drop_index(oldest);
}

/* The index lasts until another is asked for. */
static const struct rank_index *index_for(struct listing *listing, struct listing_order order)
{
    assert(!listing->touched.length);
    struct listing_index *wanted = &listing->orders[order.status][order.sort];
    struct rank_index *index = &wanted->index;
    const bool is_built = wanted->last_read;
    if (!is_built)
        make_room_for_index(listing);
    wanted->last_read = ++listing->reads;
    if (is_built)
        return index;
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

static void count_matches(const struct listing *listing, const uint64_t *matches,
                          size_t counts[RANKING_STATUSES])
{
    memset(counts, 0, sizeof listing->counts);
    for (size_t block = 0; block * NAMES_PER_BLOCK < listing->rows.count; block++)
        for (size_t status = 0; matches[block] && status < RANKING_STATUSES; status++)
            counts[status] += count_bits(matches[block] & *status_bits(listing, block, status));
}

static struct listing_rows list_matches(const struct listing *listing, const uint64_t *matches,
                                        enum ranking_status status, struct arena *arena)
{
    struct listing_rows rows = {0};
    for (size_t block = 0; block * NAMES_PER_BLOCK < listing->rows.count; block++)
        for (uint64_t bits = matches[block] & *status_bits(listing, block, status); bits;
             bits &= bits - 1)
            *ARENA_PUSH(arena, rows) =
                listing->rows.items[block * NAMES_PER_BLOCK + (size_t)__builtin_ctzll(bits)];
    return rows;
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

/* With `matches`, which may be NULL, only the rows of a search count. */
static struct listing_rows page_of_index(struct listing *listing, const struct ranking_query *query,
                                         size_t sort, const uint64_t *matches, struct arena *arena)
{
    const struct rank_index *index =
        index_for(listing, (struct listing_order){query->status, sort});
    size_t place =
        query->below ? rank_index_place(index, (struct rank_entry){key_of(query->below - 1)}) : 0;
    size_t skip = matches ? query->skip : 0;
    place += MIN(query->skip - skip, index->count);

    struct listing_rows page = {0};
    while (place < index->count && page.count < query->limit) {
        struct rank_entry entries[ENTRIES_PER_READ];
        const size_t count = MIN(COUNT_OF(entries), index->count - place);
        rank_index_read(index, query->reversed ? index->count - place - count : place, count,
                        entries);
        for (size_t i = 0; i < count && page.count < query->limit; i++) {
            struct listing_row *row = row_of(entries[query->reversed ? count - 1 - i : i], sort);
            if (matches &&
                !(matches[row->number / NAMES_PER_BLOCK] >> row->number % NAMES_PER_BLOCK & 1))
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
        return page_of_index(listing, query, sort, NULL, arena);
    }
    while (listing->search.count < listing->rows.count)
        name_search_add(&listing->search, listing->rows.items[listing->search.count]->by_key.id);
    const uint64_t *matches = name_search_run(&listing->search, &words);
    count_matches(listing, matches, counts);
    if (counts[query->status] > MAX_SORTED_MATCHES)
        return page_of_index(listing, query, sort, matches, arena);
    return page_of_matches(listing, list_matches(listing, matches, query->status, arena), query,
                           sort, arena);
}

struct ranked_species listing_describe(struct listing *listing, const struct listing_row *row,
                                       size_t baseline, int64_t now, struct arena *arena)
{
    const struct row_figures *figures = &row->figures;
    struct ranked_species species = {
        .name = {arena_text(arena, row->by_key.id), arena_text(arena, row->by_key.name)},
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
