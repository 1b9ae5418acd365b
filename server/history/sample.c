#include "server/history/sample.h"

#include <stdlib.h>

enum {
    /* The registry does not count by network, so each peer has the share that it would have among
     * as many as one network may register by default. */
    PEER_VOTE = NETWORK_VOTE / 32,
    /* A species' history in the whole game is worth this many times any other series. */
    SPECIES_PRIORITY = 1024,
};

/* A partition or a headcount, as a part of one of the slices that it belongs to. */
struct slice_part {
    struct series_key slice; /* its subject is a headcount's version, or 0 */
    const void *part;
};

struct slice_parts {
    struct slice_part *items;
    size_t count;
};

/* The series of the slice that is being summed. */
struct slice_sums {
    const struct sample *sample;
    struct series_key slice;
    struct arena arena;
    struct table by_subject;
};

struct amount {
    uint64_t population;
    uint64_t peers;
    uint64_t support;
    const uint64_t *counters; /* or NULL */
};

struct sample sample_start(const struct services *services, const struct counter_ids *counters)
{
    struct sample sample = {services, counters};
    const size_t max = (size_t)services_settings(services)->census.max_series;
    for (enum series_group group = 0; group < SERIES_GROUPS; group++)
        sample.groups[group] =
            (struct selection){group == GROUP_GRAND_TOTALS ? 0 : max,
                               sizeof(struct series_sum) + counters->count * sizeof(uint64_t)};
    return sample;
}

static enum series_group group_of(const struct series_key *key)
{
    const bool is_species = key->kind == SERIES_POPULATION && key->subject;
    if (key->channel || key->line)
        return is_species ? GROUP_SPECIES_IN_SLICES : GROUP_OTHERS_IN_SLICES;
    return is_species ? GROUP_SPECIES : key->subject ? GROUP_VERSIONS : GROUP_GRAND_TOTALS;
}

static int64_t mark_used(struct known_name *name)
{
    if (!name)
        return 0;
    name->marked = true;
    return name->id;
}

static void add_amount(struct slice_sums *sums, int64_t subject, const struct amount *amount)
{
    struct series_sum *sum = table_pointer(&sums->by_subject, (uint64_t)subject);
    if (!sum) {
        sum = arena_alloc(&sums->arena, 1, sums->sample->groups[0].sum_size);
        sum->key = sums->slice;
        sum->key.subject = subject;
        table_set_pointer(&sums->by_subject, (uint64_t)subject, sum);
    }
    sum->population += amount->population;
    sum->peers += amount->peers;
    sum->support += amount->support;
    for (size_t i = 0; amount->counters && i < sums->sample->counters->count; i++)
        sum->counters[i] += amount->counters[i];
}

static int largest_first(const void *first, const void *second)
{
    const struct series_sum *a = *(struct series_sum *const *)first;
    const struct series_sum *b = *(struct series_sum *const *)second;
    return ORDER(b->population, a->population);
}

/* Ranks the slice's series, and offers them to their groups. Equal populations share a rank. */
static void finish_slice(struct sample *sample, struct slice_sums *sums)
{
    struct series_sum **ordered =
        arena_alloc(&sums->arena, sums->by_subject.count, sizeof(struct series_sum *));
    size_t count = 0;
    TABLE_EACH (slot, &sums->by_subject)
        ordered[count++] = slot->pointer;
    memory_sort(ordered, count, sizeof(struct series_sum *), largest_first);

    const struct series_sum *above = NULL;
    uint64_t ranked = 0;
    for (size_t i = 0; i < count; i++) {
        struct series_sum *sum = ordered[i];
        if (sum->key.subject && sum->population) {
            ranked++;
            sum->rank = above && above->population == sum->population ? above->rank : ranked;
            above = sum;
        }
        selection_offer(&sample->groups[group_of(&sum->key)], sum);
    }
    table_free(&sums->by_subject);
    arena_free(&sums->arena);
}

static struct slice_parts make_parts(size_t count)
{
    return (struct slice_parts){memory_resize(NULL, 4 * count + 1, sizeof(struct slice_part))};
}

/* Lists a part under each of its slices. */
static void list_part(struct slice_parts *parts, struct series_key key, const void *part)
{
    for (unsigned narrowed = 0; narrowed < (key.line ? 4 : 2); narrowed++)
        parts->items[parts->count++] = (struct slice_part){
            {key.kind, narrowed & 1 ? key.channel : 0, narrowed & 2 ? key.line : 0, key.subject},
            part};
}

static int by_slice(const void *first, const void *second)
{
    return selection_order_slices(&((const struct slice_part *)first)->slice,
                                  &((const struct slice_part *)second)->slice);
}

/* Sums each slice, and frees the list. */
static void sum_slices(struct sample *sample, enum series_kind kind, struct slice_parts parts,
                       void (*add_part)(struct slice_sums *sums, const struct slice_part *part))
{
    memory_sort(parts.items, parts.count, sizeof *parts.items, by_slice);
    /* The grand total is there even when it is 0: that is what tells a zero from a gap. */
    struct slice_sums sums = {sample, {.kind = kind}};
    add_amount(&sums, 0, &(struct amount){0});
    for (size_t i = 0; i < parts.count; i++) {
        if (selection_order_slices(&sums.slice, &parts.items[i].slice) != 0) {
            finish_slice(sample, &sums);
            sums = (struct slice_sums){sample, parts.items[i].slice};
        }
        add_part(&sums, &parts.items[i]);
    }
    finish_slice(sample, &sums);
    free(parts.items);
}

static void add_partition(struct slice_sums *sums, const struct slice_part *part)
{
    const struct partition *partition = part->part;
    uint64_t counters[MAX_COUNTERS] = {0};
    struct amount total = {0, partition->peers, support_of(&partition->support), counters};
    bool has_data = partition->peers > 0;
    TABLE_EACH (slot, &partition->tallies) {
        const struct tally *tally = slot->pointer;
        bool species_has_data = tally->peers > 0 || tally->was_alive;
        total.population += tally->population;
        for (size_t i = 0; i < partition->counter_count; i++) {
            counters[i] += tally->counters[i];
            species_has_data |= tally->counters[i] > 0;
        }
        const int64_t species = mark_used(tally->species);
        has_data |= species_has_data;
        if (species_has_data)
            add_amount(sums, species,
                       &(struct amount){tally->population, tally->peers,
                                        support_of(&tally->support), tally->counters});
    }
    if (has_data)
        add_amount(sums, 0, &total);
}

void sample_add_totals(struct sample *sample, const struct totals *totals)
{
    struct slice_parts parts = make_parts(totals->partitions.count);
    TABLE_EACH (slot, &totals->partitions) {
        const struct partition *partition = slot->pointer;
        const struct series_key key = {SERIES_POPULATION, mark_used(partition->channel),
                                       mark_used(partition->line), 0};
        list_part(&parts, key, partition);
    }
    sum_slices(sample, SERIES_POPULATION, parts, add_partition);
}

static void add_headcount(struct slice_sums *sums, const struct slice_part *part)
{
    const uint64_t peers = (uint64_t)((const struct headcount *)part->part)->peers;
    const struct amount amount = {peers, peers, peers * PEER_VOTE, NULL};
    add_amount(sums, 0, &amount);
    add_amount(sums, part->slice.subject, &amount);
}

void sample_add_peers(struct sample *sample, const struct headcounts *peers, struct names *names,
                      struct transaction *transaction)
{
    struct slice_parts parts = make_parts(peers->count);
    for (size_t i = 0; i < peers->count; i++) {
        const struct headcount *count = &peers->items[i];
        char shown[VERSION_TEXT_SIZE];
        char exact[VERSION_TEXT_SIZE];
        const struct name version = {version_format(&count->version, shown),
                                     version_key(&count->version, exact)};
        struct series_key key = {.kind = SERIES_PEERS};
        key.channel = mark_used(names_intern(names, transaction, NAME_CHANNEL, &count->channel));
        key.line = mark_used(stored_report_line(
            names, transaction, services_settings(sample->services), &count->version));
        key.subject = mark_used(names_intern(names, transaction, NAME_VERSION, &version));
        list_part(&parts, key, count);
    }
    sum_slices(sample, SERIES_PEERS, parts, add_headcount);
}

static struct sampled_series series_of(const struct sample *sample, const struct series_sum *sum,
                                       const bool crowded[SERIES_KINDS])
{
    const enum series_group group = group_of(&sum->key);
    struct sampled_series series = {
        sum->key,
        {.samples = 1,
         .population = sum->population,
         .peers = sum->peers,
         .min = sum->population,
         .max = sum->population,
         .rank = sum->rank,
         .crowded = group == GROUP_GRAND_TOTALS && crowded[sum->key.kind]},
        (int64_t)sum->support * (group == GROUP_SPECIES ? SPECIES_PRIORITY : 1),
    };
    memcpy(series.figures.counters, sum->counters, sample->counters->count * sizeof(uint64_t));
    return series;
}

static int by_key(const void *first, const void *second)
{
    const struct series_key *a = &(*(struct series_sum *const *)first)->key;
    const struct series_key *b = &(*(struct series_sum *const *)second)->key;
    const int slices = selection_order_slices(a, b);
    return slices ? slices : ORDER(a->subject, b->subject);
}

void sample_each(struct sample *sample,
                 void (*visit)(void *context, const struct sampled_series *series), void *context)
{
    bool crowded[SERIES_KINDS] = {false};
    for (enum series_group group = 0; group < SERIES_GROUPS; group++) {
        selection_finish(&sample->groups[group]);
        for (enum series_kind kind = 0; kind < SERIES_KINDS; kind++)
            crowded[kind] |= sample->groups[group].left_out[kind];
    }
    if (crowded[SERIES_POPULATION] || crowded[SERIES_PEERS])
        log_write(sample->services->log, LOG_WARNING,
                  "a sample had too many series: those that the fewest addresses report get no"
                  " history (census.max_series)");

    for (enum series_group group = 0; group < SERIES_GROUPS; group++) {
        const struct selection *chosen = &sample->groups[group];
        /* In this order, one series' rows lie near those of the next. */
        memory_sort(chosen->sums, chosen->count, sizeof(struct series_sum *), by_key);
        for (size_t i = 0; i < chosen->count; i++) {
            const struct sampled_series series = series_of(sample, chosen->sums[i], crowded);
            visit(context, &series);
        }
    }
}

struct sample_writer {
    const struct sample *sample;
    struct db *db;
    int64_t at;
    int64_t bytes_added;
};

static void write_series(void *context, const struct sampled_series *series)
{
    struct sample_writer *writer = context;
    const struct figures *figures = &series->figures;
    const int64_t id =
        db_series_sampled(writer->db, &series->key, writer->at, (int64_t)figures->population,
                          (int64_t)figures->peers, series->priority);
    writer->bytes_added += points_add(writer->db, services_settings(writer->sample->services),
                                      writer->sample->counters, id, writer->at, figures);
}

void sample_write(struct sample *sample, struct db *db, int64_t at)
{
    struct sample_writer writer = {sample, db, at};
    sample_each(sample, write_series, &writer);
    db_history_add_bytes(db, writer.bytes_added);
}

void sample_free(struct sample *sample)
{
    for (enum series_group group = 0; group < SERIES_GROUPS; group++)
        selection_free(&sample->groups[group]);
}
