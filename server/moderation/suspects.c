/* A peer's score is its distance from the median, in median absolute deviations. Unlike a mean,
 * these two figures do not move however large a minority's false values are. A first pass over the
 * reports counts how often each value occurs, which gives both. A second pass scores each peer. */
#include "server/moderation/suspects.h"

#include "server/reports/latest.h"

#include <stdlib.h>

enum {
    MIN_PEERS = 3,
    /* A suspect lies this many deviations above the median, and has this many times as much. */
    MIN_SCORE = 8,
    MIN_FACTOR = 3,
    /* A deviation is at least this many creatures, even if all peers report the same. */
    MIN_DEVIATION = 5,
};

/* The populations that the peers of one channel report for one species, or in total. */
struct peer_values {
    uint64_t key; /* the ids of the channel and of the species, which is 0 for all */
    int64_t peers;
    struct table peers_by_value;
    int64_t median;
    int64_t deviation;
};

struct suspect_scan {
    const struct report_log *log;
    struct db *db;
    struct arena *arena;
    int64_t fresh_since;
    struct table values_by_key;
    void (*take)(struct suspect_scan *scan, uint64_t key, int64_t value);

    struct suspect peer;                /* whose report is being read */
    const struct peer_values *farthest; /* in which it lies farthest out, or NULL */
    struct suspects suspects;
};

static void count_value(struct suspect_scan *scan, uint64_t key, int64_t value)
{
    struct peer_values *values = table_pointer(&scan->values_by_key, key);
    if (!values) {
        values = memory_alloc(1, sizeof *values);
        values->key = key;
        table_set_pointer(&scan->values_by_key, key, values);
    }
    values->peers++;
    table_add(&values->peers_by_value, (uint64_t)value, 1);
}

static int by_key(const void *first, const void *second)
{
    return ORDER(((const struct table_slot *)first)->key, ((const struct table_slot *)second)->key);
}

static int64_t median_distance_from(const struct peer_values *values, int64_t origin)
{
    struct table_slot *distances = memory_alloc(values->peers_by_value.count, sizeof *distances);
    size_t count = 0;
    TABLE_EACH (slot, &values->peers_by_value)
        distances[count++] =
            (struct table_slot){(uint64_t)llabs((int64_t)slot->key - origin), {slot->number}};
    memory_sort(distances, count, sizeof *distances, by_key);
    size_t at = 0;
    for (uint64_t nearer = (uint64_t)(values->peers - 1) / 2; nearer >= distances[at].number; at++)
        nearer -= distances[at].number;
    const int64_t median = (int64_t)distances[at].key;
    free(distances);
    return median;
}

static void find_median(struct peer_values *values)
{
    values->median = median_distance_from(values, 0);
    const int64_t deviation = median_distance_from(values, values->median);
    values->deviation = MAX(deviation, MAX(values->median / 10, MIN_DEVIATION));
    table_free(&values->peers_by_value);
}

static void score_value(struct suspect_scan *scan, uint64_t key, int64_t value)
{
    const struct peer_values *values = table_pointer(&scan->values_by_key, key);
    const double score = (double)(value - values->median) / (double)values->deviation;
    if (values->peers < MIN_PEERS || score < MIN_SCORE || value < MIN_FACTOR * values->median ||
        score <= scan->peer.score)
        return;
    scan->farthest = values;
    scan->peer.population = value;
    scan->peer.score = score;
}

static const char *name_of(const struct suspect_scan *scan, uint64_t id)
{
    const struct name_row row = db_names_get(scan->db, (int64_t)id);
    return row.id ? arena_text(scan->arena, row.name.shown) : NULL;
}

static void add_suspect(struct suspect_scan *scan)
{
    struct suspect *suspect = ARENA_PUSH(scan->arena, scan->suspects);
    *suspect = scan->peer;
    suspect->channel = name_of(scan, scan->farthest->key >> 32);
    suspect->species = name_of(scan, scan->farthest->key & UINT32_MAX);
    suspect->median = scan->farthest->median;
    suspect->peers = scan->farthest->peers;
}

static void take_report(struct suspect_scan *scan, const struct stored_report *stored)
{
    const uint64_t channel = (uint64_t)stored->channel->id << 32;
    int64_t total = 0;
    for (size_t i = 0; i < stored->species.count; i++) {
        const struct species_count *species_count = &stored->species.items[i];
        total += (int64_t)species_count->population;
        if (species_count->population)
            scan->take(scan, channel | (uint64_t)species_count->species->id,
                       (int64_t)species_count->population);
    }
    if (total)
        scan->take(scan, channel, total);
}

static void take_row(void *context, const struct report_row *row)
{
    struct suspect_scan *scan = context;
    if (!row->body.data || row->at < scan->fresh_since)
        return;
    scan->peer = (struct suspect){row->peer, row->address, .reported_at = row->at};
    scan->farthest = NULL;
    struct arena arena = {0};
    struct stored_report stored;
    if (stored_report_unpack(row->body, NULL, NULL, &scan->log->counters, &arena, &stored))
        take_report(scan, &stored);
    arena_free(&arena);
    if (scan->farthest)
        add_suspect(scan);
}

static int farthest_first(const void *first, const void *second)
{
    const struct suspect *a = first;
    const struct suspect *b = second;
    return a->score != b->score ? ORDER(b->score, a->score) : ORDER(a->handle, b->handle);
}

struct suspects moderation_suspects(const struct report_log *log, struct db *reader,
                                    struct arena *arena)
{
    const struct services *services = log->services;
    struct suspect_scan scan = {log, reader, arena,
                                clock_now(services->clock).wall -
                                    settings_report_lifetime(services_settings(services)),
                                .take = count_value};
    const int64_t from = db_reports_marks(reader).replay_from;
    struct latest_rows latest = latest_choose(
        reader, &(struct latest_range){from, INT64_MAX, INT64_MAX, .leavings_replace = true});
    latest_each(&latest, reader, take_row, &scan);
    TABLE_EACH (slot, &scan.values_by_key)
        find_median(slot->pointer);
    scan.take = score_value;
    latest_each(&latest, reader, take_row, &scan);
    latest_free(&latest);
    table_free_with_values(&scan.values_by_key);

    memory_sort(scan.suspects.items, scan.suspects.count, sizeof *scan.suspects.items,
                farthest_first);
    return scan.suspects;
}
