#include "server/moderation/spikes.h"

#include <math.h>

enum {
    MAX_SPECIES_CONSIDERED = 2000,
    MAX_SPECIES_READ = 40, /* of the most reported, and as many of the record holders */
    MAX_SPIKES = 5,
    MIN_EXCESS = 100, /* creatures above the usual level */
};

/* How many times its usual level a spike reaches, both in all and for each peer. */
#define SPECIES_FACTOR 3.0
#define TOTAL_FACTOR 1.5

static int ascending(const void *a, const void *b)
{
    return ORDER(*(const double *)a, *(const double *)b);
}

/* Returns the lower quartile of the population, or of the population for each peer. Unlike the
 * median, it stays low when a spike lasts for most of the range. NAN if there are no values. */
static double usual_level(struct arena *arena, const struct series *series, bool per_peer)
{
    double *values = arena_alloc(arena, series->points.count, sizeof *values);
    size_t count = 0;
    for (size_t i = 0; i < series->points.count; i++) {
        const struct point *point = &series->points.items[i];
        if (point->peers > 0)
            values[count++] = point->population / (per_peer ? point->peers : 1);
        else if (point->peers == 0 && !per_peer)
            values[count++] = 0;
    }
    memory_sort(values, count, sizeof *values, ascending);
    return count ? values[count / 4] : NAN;
}

static bool find_spike(const struct timeline *timeline, const struct series *series, double factor,
                       double total_per_peer, struct spike *spike)
{
    const struct point *points = series->points.items;
    const size_t count = series->points.count;
    size_t top = 0;
    for (size_t i = 1; i < count; i++)
        if (isnan(points[top].max) || points[i].max > points[top].max)
            top = i;
    if (!count || !(points[top].peers > 0))
        return false;

    const double usual = usual_level(timeline->arena, series, false);
    /* A species that is mostly absent has no level of its own, and is held against whole worlds. */
    const double per_peer = usual > 0 ? usual_level(timeline->arena, series, true) : total_per_peer;
    const double peak = points[top].max;
    const double excess = peak - usual;
    if (excess < MIN_EXCESS || peak < factor * usual ||
        peak / fmax(points[top].peers, 1) < factor * per_peer)
        return false;

    size_t first = top;
    size_t last = top;
    while (first > 0 && points[first - 1].max >= usual + excess / 2)
        first--;
    while (last + 1 < count && points[last + 1].max >= usual + excess / 2)
        last++;
    /* A population that grows and declines by itself takes several steps to do so. */
    const double rise = first > 0 ? points[first].max - points[first - 1].max : 0;
    const double fall = last + 1 < count ? points[last].max - points[last + 1].max : 0;
    if (!(fmax(rise, fall) >= excess / 2))
        return false;
    *spike = (struct spike){.from = points[first].at,
                            .to = points[last].at + timeline->buckets.width,
                            .peak = llround(peak),
                            .usual = llround(usual)};
    return true;
}

static int highest_record_first(const void *a, const void *b)
{
    return ORDER(((const struct series_row *)b)->peak, ((const struct series_row *)a)->peak);
}

/* Returns the species whose series are worth reading. A cheat's own species has few peers, so it is
 * not among the most reported, but it holds a recent record. */
static struct series_rows choose_species(const struct timeline *timeline)
{
    struct series_rows rows = timeline_subjects(timeline, MAX_SPECIES_CONSIDERED);
    if (rows.count <= MAX_SPECIES_READ)
        return rows;
    size_t kept = MAX_SPECIES_READ;
    for (size_t i = kept; i < rows.count; i++)
        if (rows.items[i].peak_at >= timeline->buckets.from)
            rows.items[kept++] = rows.items[i];
    memory_sort(rows.items + MAX_SPECIES_READ, kept - MAX_SPECIES_READ, sizeof *rows.items,
                highest_record_first);
    rows.count = MIN(kept, (size_t)2 * MAX_SPECIES_READ);
    return rows;
}

static int largest_first(const void *first, const void *second)
{
    const struct spike *a = first;
    const struct spike *b = second;
    return ORDER(b->peak - b->usual, a->peak - a->usual);
}

static bool overlaps_any(const struct spikes *spikes, const struct spike *spike)
{
    for (size_t i = 0; i < spikes->count; i++)
        if (spikes->items[i].from < spike->to && spike->from < spikes->items[i].to)
            return true;
    return false;
}

struct spikes moderation_spikes(const struct timeline *timeline)
{
    const struct series_row total_row = timeline_find(timeline, NULL);
    const struct series total = timeline_read(timeline, &total_row);
    const double total_per_peer = usual_level(timeline->arena, &total, true);

    struct spikes spikes = {0};
    struct spike spike;
    const struct series_rows species = choose_species(timeline);
    for (size_t i = 0; i < species.count; i++) {
        const struct series series = timeline_read(timeline, &species.items[i]);
        if (!find_spike(timeline, &series, SPECIES_FACTOR, total_per_peer, &spike))
            continue;
        spike.species = species.items[i].subject;
        *ARENA_PUSH(timeline->arena, spikes) = spike;
    }
    if (find_spike(timeline, &total, TOTAL_FACTOR, total_per_peer, &spike) &&
        !overlaps_any(&spikes, &spike))
        *ARENA_PUSH(timeline->arena, spikes) = spike;
    memory_sort(spikes.items, spikes.count, sizeof *spikes.items, largest_first);
    spikes.count = MIN(spikes.count, MAX_SPIKES);
    return spikes;
}
