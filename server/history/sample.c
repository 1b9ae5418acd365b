#include "server/history/sample.h"

#include <stdlib.h>

/* One series' part of the sample. */
struct entry {
    struct series_key key;
    uint64_t population;
    uint64_t peers;
    uint64_t rank;
    bool left_out;
    uint64_t *counters;
};

struct amount {
    uint64_t population;
    uint64_t peers;
    const uint64_t *counters; /* or NULL */
};

static int64_t use(struct known_name *name)
{
    if (!name)
        return 0;
    name->marked = true;
    return name->id;
}

static void add_to_series(struct sample *sample, struct series_key key, const struct amount *amount)
{
    const uint64_t hash = secret_hash(&sample->services->secret, &key, sizeof key);
    struct entry *entry = table_pointer(&sample->entries, hash);
    if (!entry) {
        entry = arena_alloc(&sample->arena, 1, sizeof *entry);
        entry->key = key;
        entry->counters = arena_alloc(&sample->arena, sample->counters->count, sizeof(uint64_t));
        table_set_pointer(&sample->entries, hash, entry);
    }
    entry->population += amount->population;
    entry->peers += amount->peers;
    for (size_t i = 0; amount->counters && i < sample->counters->count; i++)
        entry->counters[i] += amount->counters[i];
}

static void add_to_slices(struct sample *sample, struct series_key key, const struct amount *amount)
{
    add_to_series(sample, (struct series_key){key.kind, 0, 0, key.subject}, amount);
    add_to_series(sample, (struct series_key){key.kind, key.channel, 0, key.subject}, amount);
    if (!key.line)
        return;
    add_to_series(sample, (struct series_key){key.kind, 0, key.line, key.subject}, amount);
    add_to_series(sample, key, amount);
}

static void add_partition(struct sample *sample, const struct partition *partition)
{
    struct series_key key = {SERIES_POPULATION, use(partition->channel), use(partition->line), 0};
    uint64_t counters[MAX_COUNTERS] = {0};
    struct amount total = {0, partition->peers, counters};
    bool inhabited = partition->peers > 0;
    TABLE_EACH (slot, &partition->tallies) {
        const struct tally *tally = slot->pointer;
        bool eventful = tally->peers > 0;
        total.population += tally->population;
        for (size_t i = 0; i < sample->counters->count; i++) {
            counters[i] += tally->counters[i];
            eventful |= tally->counters[i] > 0;
        }
        key.subject = use(tally->species);
        inhabited |= eventful;
        if (eventful)
            add_to_slices(sample, key,
                          &(struct amount){tally->population, tally->peers, tally->counters});
    }
    key.subject = 0;
    if (inhabited)
        add_to_slices(sample, key, &total);
}

void sample_add_totals(struct sample *sample, const struct totals *totals)
{
    /* The grand total is there even when it is 0: that is what tells a zero from a gap. */
    add_to_series(sample, (struct series_key){.kind = SERIES_POPULATION}, &(struct amount){0});
    TABLE_EACH (slot, &totals->partitions)
        add_partition(sample, slot->pointer);
}

void sample_add_peers(struct sample *sample, const struct headcounts *peers, struct names *names,
                      struct transaction *transaction)
{
    add_to_series(sample, (struct series_key){.kind = SERIES_PEERS}, &(struct amount){0});
    for (size_t i = 0; i < peers->count; i++) {
        const struct headcount *count = &peers->items[i];
        char shown[VERSION_TEXT_SIZE];
        char exact[VERSION_TEXT_SIZE];
        const struct name version = {version_format(&count->version, shown),
                                     version_key(&count->version, exact)};
        const struct amount amount = {(uint64_t)count->peers, (uint64_t)count->peers, NULL};
        struct series_key key = {.kind = SERIES_PEERS};
        key.channel = use(names_intern(names, transaction, NAME_CHANNEL, &count->channel));
        key.line = use(stored_report_line(names, transaction, services_settings(sample->services),
                                          &count->version));
        add_to_slices(sample, key, &amount);
        key.subject = use(names_intern(names, transaction, NAME_VERSION, &version));
        add_to_slices(sample, key, &amount);
    }
}

static int order_slices(const struct series_key *a, const struct series_key *b)
{
    return a->kind != b->kind         ? ORDER(a->kind, b->kind)
           : a->channel != b->channel ? ORDER(a->channel, b->channel)
                                      : ORDER(a->line, b->line);
}

static int by_slice_then_population(const void *first, const void *second)
{
    const struct entry *a = first;
    const struct entry *b = second;
    const int slices = order_slices(&a->key, &b->key);
    return slices ? slices : ORDER(b->population, a->population);
}

/* Among equals, the widest slice and then the oldest name, so that the choice is stable. */
static int by_peers(const void *first, const void *second)
{
    const struct entry *a = first;
    const struct entry *b = second;
    const int slices = order_slices(&a->key, &b->key);
    return a->peers != b->peers ? ORDER(b->peers, a->peers)
           : slices             ? slices
                                : ORDER(a->key.subject, b->key.subject);
}

/* Equal populations share a rank. */
static void rank(struct entry *entries, size_t count)
{
    memory_sort(entries, count, sizeof *entries, by_slice_then_population);
    const struct entry *above = NULL;
    uint64_t place = 0;
    for (struct entry *entry = entries; entry < entries + count; entry++) {
        if (!entry->key.subject || !entry->population)
            continue;
        const bool same_slice = above && order_slices(&above->key, &entry->key) == 0;
        place = same_slice ? place + 1 : 1;
        entry->rank = same_slice && above->population == entry->population ? above->rank : place;
        above = entry;
    }
}

static bool is_grand_total(const struct entry *entry)
{
    return !entry->key.channel && !entry->key.line && !entry->key.subject;
}

/* Species have census.max_series to themselves, and all other series as much again. So have the
 * slices of each, or one species' slices would take the room of the next species. */
static void leave_out_surplus(struct entry *entries, size_t count, int64_t max,
                              bool crowded[SERIES_KINDS])
{
    memory_sort(entries, count, sizeof *entries, by_peers);
    int64_t taken[2][2] = {0};
    for (struct entry *entry = entries; max && entry < entries + count; entry++) {
        const bool species = entry->key.kind == SERIES_POPULATION && entry->key.subject;
        const bool sliced = entry->key.channel || entry->key.line;
        entry->left_out = !is_grand_total(entry) && ++taken[species][sliced] > max;
        crowded[entry->key.kind] |= entry->left_out;
    }
}

struct readings sample_finish(struct sample *sample)
{
    const struct settings *settings = services_settings(sample->services);
    struct entry *entries = arena_alloc(&sample->arena, sample->entries.count, sizeof *entries);
    size_t count = 0;
    TABLE_EACH (slot, &sample->entries)
        entries[count++] = *(const struct entry *)slot->pointer;
    bool crowded[SERIES_KINDS] = {false};
    rank(entries, count);
    leave_out_surplus(entries, count, settings->census.max_series, crowded);

    struct readings readings = {arena_alloc(&sample->arena, count, sizeof(struct reading)), 0};
    for (const struct entry *entry = entries; entry < entries + count; entry++) {
        if (entry->left_out)
            continue;
        struct figures figures = {
            .samples = 1,
            .population = entry->population,
            .peers = entry->peers,
            .min = entry->population,
            .max = entry->population,
            .rank = entry->rank,
            .crowded = is_grand_total(entry) && crowded[entry->key.kind],
        };
        memcpy(figures.counters, entry->counters, sample->counters->count * sizeof(uint64_t));
        readings.items[readings.count++] = (struct reading){entry->key, figures};
    }
    if (crowded[SERIES_POPULATION] || crowded[SERIES_PEERS])
        log_write(sample->services->log, LOG_WARNING,
                  "a sample had %zu series: those with the fewest peers get no history"
                  " (census.max_series)",
                  count);
    return readings;
}

void sample_write(struct sample *sample, struct db *db, int64_t at)
{
    const struct readings readings = sample_finish(sample);
    for (size_t i = 0; i < readings.count; i++) {
        const struct figures *figures = &readings.items[i].figures;
        const int64_t series = db_series_sampled(
            db, &readings.items[i].key, at, (int64_t)figures->population, (int64_t)figures->peers);
        points_add(db, services_settings(sample->services), sample->counters, series, at, figures);
    }
}

void sample_free(struct sample *sample)
{
    arena_free(&sample->arena);
    table_free(&sample->entries);
}
