#include "server/history/sample.h"

#include <stdlib.h>

/* One series' part of the sample. */
struct series_sum {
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

static int64_t mark_used(struct known_name *name)
{
    if (!name)
        return 0;
    name->marked = true;
    return name->id;
}

static void add_to_series(struct sample *sample, struct series_key key, const struct amount *amount)
{
    const uint64_t hash = secret_hash(&sample->services->secret, &key, sizeof key);
    struct series_sum *sum = table_pointer(&sample->sums, hash);
    if (!sum) {
        sum = arena_alloc(&sample->arena, 1, sizeof *sum);
        sum->key = key;
        sum->counters = arena_alloc(&sample->arena, sample->counters->count, sizeof(uint64_t));
        table_set_pointer(&sample->sums, hash, sum);
    }
    sum->population += amount->population;
    sum->peers += amount->peers;
    for (size_t i = 0; amount->counters && i < sample->counters->count; i++)
        sum->counters[i] += amount->counters[i];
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
    struct series_key key = {SERIES_POPULATION, mark_used(partition->channel),
                             mark_used(partition->line), 0};
    uint64_t counters[MAX_COUNTERS] = {0};
    struct amount total = {0, partition->peers, counters};
    bool has_data = partition->peers > 0;
    TABLE_EACH (slot, &partition->tallies) {
        const struct tally *tally = slot->pointer;
        bool species_has_data = tally->peers > 0;
        total.population += tally->population;
        for (size_t i = 0; i < sample->counters->count; i++) {
            counters[i] += tally->counters[i];
            species_has_data |= tally->counters[i] > 0;
        }
        key.subject = mark_used(tally->species);
        has_data |= species_has_data;
        if (species_has_data)
            add_to_slices(sample, key,
                          &(struct amount){tally->population, tally->peers, tally->counters});
    }
    key.subject = 0;
    if (has_data)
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
        key.channel = mark_used(names_intern(names, transaction, NAME_CHANNEL, &count->channel));
        key.line = mark_used(stored_report_line(
            names, transaction, services_settings(sample->services), &count->version));
        add_to_slices(sample, key, &amount);
        key.subject = mark_used(names_intern(names, transaction, NAME_VERSION, &version));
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
    const struct series_sum *a = first;
    const struct series_sum *b = second;
    const int slices = order_slices(&a->key, &b->key);
    return slices ? slices : ORDER(b->population, a->population);
}

/* Ties go to the widest slice and then to the oldest name, so that the choice is stable. */
static int by_peers(const void *first, const void *second)
{
    const struct series_sum *a = first;
    const struct series_sum *b = second;
    const int slices = order_slices(&a->key, &b->key);
    return a->peers != b->peers ? ORDER(b->peers, a->peers)
           : slices             ? slices
                                : ORDER(a->key.subject, b->key.subject);
}

/* Equal populations share a rank. */
static void rank(struct series_sum *sums, size_t count)
{
    memory_sort(sums, count, sizeof *sums, by_slice_then_population);
    const struct series_sum *above = NULL;
    uint64_t place = 0;
    for (struct series_sum *sum = sums; sum < sums + count; sum++) {
        if (!sum->key.subject || !sum->population)
            continue;
        const bool same_slice = above && order_slices(&above->key, &sum->key) == 0;
        place = same_slice ? place + 1 : 1;
        sum->rank = same_slice && above->population == sum->population ? above->rank : place;
        above = sum;
    }
}

static bool is_grand_total(const struct series_sum *sum)
{
    return !sum->key.channel && !sum->key.line && !sum->key.subject;
}

/* census.max_series applies four times: to the series of species and to all others, each for the
 * whole game and for its slices. Otherwise one species' slices would displace the next species. */
static void apply_max_series(struct series_sum *sums, size_t count, int64_t max,
                             bool crowded[SERIES_KINDS])
{
    memory_sort(sums, count, sizeof *sums, by_peers);
    int64_t taken[2][2] = {0};
    for (struct series_sum *sum = sums; max && sum < sums + count; sum++) {
        const bool species = sum->key.kind == SERIES_POPULATION && sum->key.subject;
        const bool sliced = sum->key.channel || sum->key.line;
        sum->left_out = !is_grand_total(sum) && ++taken[species][sliced] > max;
        crowded[sum->key.kind] |= sum->left_out;
    }
}

struct sampled_list sample_finish(struct sample *sample)
{
    const struct settings *settings = services_settings(sample->services);
    struct series_sum *sums = arena_alloc(&sample->arena, sample->sums.count, sizeof *sums);
    size_t count = 0;
    TABLE_EACH (slot, &sample->sums)
        sums[count++] = *(const struct series_sum *)slot->pointer;
    bool crowded[SERIES_KINDS] = {false};
    rank(sums, count);
    apply_max_series(sums, count, settings->census.max_series, crowded);

    struct sampled_list sampled = {
        arena_alloc(&sample->arena, count, sizeof(struct sampled_series)), 0};
    for (const struct series_sum *sum = sums; sum < sums + count; sum++) {
        if (sum->left_out)
            continue;
        struct figures figures = {
            .samples = 1,
            .population = sum->population,
            .peers = sum->peers,
            .min = sum->population,
            .max = sum->population,
            .rank = sum->rank,
            .crowded = is_grand_total(sum) && crowded[sum->key.kind],
        };
        memcpy(figures.counters, sum->counters, sample->counters->count * sizeof(uint64_t));
        sampled.items[sampled.count++] = (struct sampled_series){sum->key, figures};
    }
    if (crowded[SERIES_POPULATION] || crowded[SERIES_PEERS])
        log_write(sample->services->log, LOG_WARNING,
                  "a sample had %zu series: those with the fewest peers get no history"
                  " (census.max_series)",
                  count);
    return sampled;
}

void sample_write(struct sample *sample, struct db *db, int64_t at)
{
    const struct sampled_list sampled = sample_finish(sample);
    for (size_t i = 0; i < sampled.count; i++) {
        const struct figures *figures = &sampled.items[i].figures;
        const int64_t series = db_series_sampled(
            db, &sampled.items[i].key, at, (int64_t)figures->population, (int64_t)figures->peers);
        points_add(db, services_settings(sample->services), sample->counters, series, at, figures);
    }
}

void sample_free(struct sample *sample)
{
    arena_free(&sample->arena);
    table_free(&sample->sums);
}
