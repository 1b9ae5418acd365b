#include "server/history/ranking.h"

#include <math.h>
#include <stdlib.h>

static int by_key(const void *first, const void *second)
{
    /* Both kinds of struct start with their name. */
    return strcmp(((const struct name *)first)->key, ((const struct name *)second)->key);
}

static int by_rank(const void *first, const void *second)
{
    const struct ranked_species *a = first;
    const struct ranked_species *b = second;
    return a->population != b->population ? ORDER(b->population, a->population)
           : a->last_seen != b->last_seen ? ORDER(b->last_seen, a->last_seen)
                                          : by_key(a, b);
}

/* Among the first `sorted`, or a new one. */
static struct ranked_species *entry_for(struct species_ranking *ranking, size_t sorted,
                                        struct arena *arena, const struct name *name)
{
    struct ranked_species *found =
        sorted ? bsearch(name, ranking->species.items, sorted, sizeof *found, by_key) : NULL;
    if (!found)
        found = ARENA_PUSH(arena, ranking->species);
    found->name = *name;
    return found;
}

static size_t sort_by_key(struct species_ranking *ranking)
{
    memory_sort(ranking->species.items, ranking->species.count, sizeof(struct ranked_species),
                by_key);
    return ranking->species.count;
}

static void add_history(struct species_ranking *ranking, const struct census *census,
                        const struct timeline *timeline)
{
    const struct series_rows rows = db_series_of_slice(
        timeline->db, timeline->arena, &timeline->slice, INT64_MIN, INT64_MAX, MAX_RANKED);
    for (const struct series_row *row = rows.items; row < rows.items + rows.count; row++)
        if (!census_is_blacklisted(census, &row->subject))
            *ARENA_PUSH(timeline->arena, ranking->species) = (struct ranked_species){
                .name = row->subject,
                .first_seen = row->first_at,
                /* A sample is taken at the end of the period that it stands for. */
                .last_seen = (row->alive_at ? row->alive_at : row->last_at) +
                             timeline->settings->census.interval,
                .peak = row->peak,
                .peak_at = row->peak_at,
                .series = *row,
            };
}

static void add_living(struct species_ranking *ranking, const struct population *live,
                       struct arena *arena)
{
    const size_t sorted = sort_by_key(ranking);
    for (size_t i = 0; i < live->species.count; i++) {
        struct ranked_species *one =
            entry_for(ranking, sorted, arena, &live->species.items[i].name);
        one->everywhere = live->species.items[i].population;
        one->last_seen = live->as_of;
        if (!one->series.id)
            one->first_seen = live->as_of;
        if (one->everywhere > one->peak) {
            one->peak = one->everywhere;
            one->peak_at = live->as_of;
        }
    }
}

struct species_ranking ranking_read(struct census *census, const struct timeline *timeline,
                                    const struct slice *slice)
{
    struct arena *arena = timeline->arena;
    const struct population everywhere =
        census_population(census, &(struct slice){slice->channel, slice->version, 0}, arena);
    const struct population here =
        slice->country ? census_population(census, slice, arena) : everywhere;
    struct species_ranking ranking = {.living = (int64_t)here.species.count,
                                      .total = here.total,
                                      .total_everywhere = everywhere.total,
                                      .peers = here.peers};
    add_history(&ranking, census, timeline);
    add_living(&ranking, &everywhere, arena);

    const size_t sorted = sort_by_key(&ranking);
    int64_t rank = 0;
    for (size_t i = 0; i < here.species.count; i++) {
        const struct species_total *live = &here.species.items[i];
        rank = i && live->population == live[-1].population ? rank : (int64_t)i + 1;
        struct ranked_species *one = entry_for(&ranking, sorted, arena, &live->name);
        one->population = live->population;
        one->peers = live->peers;
        one->rank = rank;
    }
    memory_sort(ranking.species.items, ranking.species.count, sizeof(struct ranked_species),
                by_rank);
    return ranking;
}

const struct ranked_species *ranking_find(const struct species_ranking *ranking,
                                          const struct name *name)
{
    for (size_t i = 0; i < ranking->species.count; i++)
        if (by_key(name, &ranking->species.items[i].name) == 0)
            return &ranking->species.items[i];
    return NULL;
}

struct population_change ranking_change(const struct timeline *timeline,
                                        const struct series_row *series, int64_t live)
{
    size_t first = 0;
    size_t end = timeline->buckets.count;
    while (first < end && !timeline->uptime[first].samples)
        first++;
    while (first < end && !timeline->uptime[end - 1].samples)
        end--;
    if (first == end)
        return (struct population_change){0};
    const double before = timeline_read_step(timeline, series, first);
    const double after = live < 0 ? timeline_read_step(timeline, series, end - 1) : (double)live;
    if (isnan(before) || isnan(after))
        return (struct population_change){0};
    return (struct population_change){true, llround(before), llround(after)};
}
