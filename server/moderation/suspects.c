/* Distance is measured from the median, in median absolute deviations. Unlike a mean, those stay
 * where they are however large a minority's lies. One reading of the reports finds both, from how
 * often each value occurs, and a second finds who lies far out. */
#include "server/moderation/suspects.h"

#include "server/reports/latest.h"

#include <stdlib.h>

enum {
    FEWEST_PEERS = 3,
    /* A suspect lies this many deviations above the median, and has this many times as much. */
    MIN_SCORE = 8,
    MIN_FACTOR = 3,
    /* Where all agree, a deviation is still this many creatures. */
    MIN_DEVIATION = 5,
};

/* What the peers of a channel have of one species, or of all. */
struct measure {
    uint64_t key; /* the ids of the channel and of the species, which is 0 for all */
    int64_t peers;
    struct table peers_by_value;
    int64_t median;
    int64_t deviation;
};

struct survey {
    const struct report_log *log;
    struct db *db;
    struct arena *arena;
    int64_t fresh_since;
    struct table measures;
    void (*take)(struct survey *survey, uint64_t key, int64_t value);

    struct suspect peer;            /* whose report is being read */
    const struct measure *farthest; /* in which it lies farthest out, or NULL */
    struct suspects suspects;
};

static void count_value(struct survey *survey, uint64_t key, int64_t value)
{
    struct measure *measure = table_pointer(&survey->measures, key);
    if (!measure) {
        measure = memory_alloc(1, sizeof *measure);
        measure->key = key;
        table_set_pointer(&survey->measures, key, measure);
    }
    measure->peers++;
    table_add(&measure->peers_by_value, (uint64_t)value, 1);
}

static int by_key(const void *first, const void *second)
{
    return ORDER(((const struct table_slot *)first)->key, ((const struct table_slot *)second)->key);
}

static int64_t median_distance_from(const struct measure *measure, int64_t origin)
{
    struct table_slot *distances = memory_alloc(measure->peers_by_value.count, sizeof *distances);
    size_t count = 0;
    TABLE_EACH (slot, &measure->peers_by_value)
        distances[count++] =
            (struct table_slot){(uint64_t)llabs((int64_t)slot->key - origin), {slot->number}};
    memory_sort(distances, count, sizeof *distances, by_key);
    size_t at = 0;
    for (uint64_t nearer = (uint64_t)(measure->peers - 1) / 2; nearer >= distances[at].number; at++)
        nearer -= distances[at].number;
    const int64_t median = (int64_t)distances[at].key;
    free(distances);
    return median;
}

static void find_usual(struct measure *measure)
{
    measure->median = median_distance_from(measure, 0);
    const int64_t deviation = median_distance_from(measure, measure->median);
    measure->deviation = MAX(deviation, MAX(measure->median / 10, MIN_DEVIATION));
    table_free(&measure->peers_by_value);
}

static void judge_value(struct survey *survey, uint64_t key, int64_t value)
{
    const struct measure *measure = table_pointer(&survey->measures, key);
    const double score = (double)(value - measure->median) / (double)measure->deviation;
    if (measure->peers < FEWEST_PEERS || score < MIN_SCORE ||
        value < MIN_FACTOR * measure->median || score <= survey->peer.score)
        return;
    survey->farthest = measure;
    survey->peer.population = value;
    survey->peer.score = score;
}

static const char *shown(const struct survey *survey, uint64_t id)
{
    const struct name_row row = db_names_get(survey->db, (int64_t)id);
    return row.id ? arena_text(survey->arena, row.name.shown) : NULL;
}

static void add_suspect(struct survey *survey)
{
    struct suspect *suspect = ARENA_PUSH(survey->arena, survey->suspects);
    *suspect = survey->peer;
    suspect->channel = shown(survey, survey->farthest->key >> 32);
    suspect->species = shown(survey, survey->farthest->key & UINT32_MAX);
    suspect->median = survey->farthest->median;
    suspect->peers = survey->farthest->peers;
}

static void take_report(struct survey *survey, const struct stored_report *stored)
{
    const uint64_t channel = (uint64_t)stored->channel->id << 32;
    int64_t total = 0;
    for (size_t i = 0; i < stored->species.count; i++) {
        const struct species_count *species_count = &stored->species.items[i];
        total += (int64_t)species_count->population;
        if (species_count->population)
            survey->take(survey, channel | (uint64_t)species_count->species->id,
                         (int64_t)species_count->population);
    }
    if (total)
        survey->take(survey, channel, total);
}

static void take_row(void *context, const struct report_row *row)
{
    struct survey *survey = context;
    if (!row->body.data || row->at < survey->fresh_since)
        return;
    survey->peer = (struct suspect){row->peer, row->address, .reported_at = row->at};
    survey->farthest = NULL;
    struct arena arena = {0};
    struct stored_report stored;
    if (stored_report_unpack(row->body, NULL, NULL, &survey->log->counters, &arena, &stored))
        take_report(survey, &stored);
    arena_free(&arena);
    if (survey->farthest)
        add_suspect(survey);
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
    struct survey survey = {log, reader, arena,
                            clock_now(services->clock).wall -
                                settings_report_lifetime(services_settings(services)),
                            .take = count_value};
    const int64_t from = db_reports_marks(reader).replay_from;
    struct latest_rows latest = latest_choose(
        reader, &(struct latest_range){from, INT64_MAX, INT64_MAX, .leavings_replace = true});
    latest_each(&latest, reader, take_row, &survey);
    TABLE_EACH (slot, &survey.measures)
        find_usual(slot->pointer);
    survey.take = judge_value;
    latest_each(&latest, reader, take_row, &survey);
    latest_free(&latest);
    table_free_with_values(&survey.measures);

    memory_sort(survey.suspects.items, survey.suspects.count, sizeof *survey.suspects.items,
                farthest_first);
    return survey.suspects;
}
