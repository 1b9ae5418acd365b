/* Distance is measured from the median, in median absolute deviations. Unlike a mean, those stay
 * where they are however large a minority's lies. */
#include "server/census/suspects.h"

#include "server/census/state.h"

#include <stdlib.h>

enum {
    FEWEST_PEERS = 3,
    /* A suspect lies this many deviations above the median, and has this many times as much. */
    LEAST_SCORE = 8,
    LEAST_FACTOR = 3,
    /* Where all agree, a deviation is still this many creatures. */
    LEAST_DEVIATION = 5,
};

struct figure {
    uint64_t measure; /* the ids of the channel and of the species, which is 0 for all */
    int64_t value;
    struct suspect *peer;
};

struct survey {
    const struct census *census;
    struct db *db;
    struct arena *arena;
    int64_t fresh_since;
    struct table latest; /* by peer, the position of its last row plus one */
    ARRAY_OF(struct figure) figures;
    ARRAY_OF(struct suspect *) flagged;
};

static bool note_latest(void *context, const struct report_row *row)
{
    table_set_number(&((struct survey *)context)->latest, row->peer, (uint64_t)row->position + 1);
    return true;
}

static void add_figures(struct survey *survey, const struct report_row *row,
                        const struct world *world)
{
    struct suspect *peer = arena_alloc(survey->arena, 1, sizeof *peer);
    *peer = (struct suspect){row->peer, row->address, .reported_at = row->at};
    struct figure total = {(uint64_t)world->channel->id << 32, 0, peer};
    for (size_t i = 0; i < world->residents.count; i++) {
        const struct resident *resident = &world->residents.items[i];
        total.value += (int64_t)resident->population;
        if (resident->population)
            *ARENA_PUSH(survey->arena, survey->figures) =
                (struct figure){total.measure | (uint64_t)resident->species->id,
                                (int64_t)resident->population, peer};
    }
    if (total.value)
        *ARENA_PUSH(survey->arena, survey->figures) = total;
}

static bool take_row(void *context, const struct report_row *row)
{
    struct survey *survey = context;
    if (!row->world.data || row->at < survey->fresh_since ||
        table_number(&survey->latest, row->peer) != (uint64_t)row->position + 1)
        return true;
    struct arena arena = {0};
    struct world world;
    if (world_unpack(row->world, NULL, NULL, &survey->census->counters, &arena, &world))
        add_figures(survey, row, &world);
    arena_free(&arena);
    return true;
}

/* The median distance from the middle one, found by walking outwards from it. */
static int64_t deviation_of(const struct figure *sorted, size_t count, size_t middle)
{
    const int64_t median = sorted[middle].value;
    int64_t distance = 0;
    for (size_t low = middle, high = middle; high - low < middle;) {
        const int64_t below = low ? median - sorted[low - 1].value : INT64_MAX;
        const int64_t above = high + 1 < count ? sorted[high + 1].value - median : INT64_MAX;
        distance = MIN(below, above);
        low -= below <= above;
        high += below > above;
    }
    return MAX(distance, MAX(median / 10, LEAST_DEVIATION));
}

static const char *shown(const struct survey *survey, uint64_t id)
{
    const struct name_row row = db_names_get(survey->db, (int64_t)id);
    return row.id ? arena_text(survey->arena, row.name.shown) : NULL;
}

static void judge(struct survey *survey, const struct figure *sorted, size_t count)
{
    const size_t middle = (count - 1) / 2;
    const int64_t median = sorted[middle].value;
    const double deviation = (double)deviation_of(sorted, count, middle);
    for (const struct figure *figure = sorted + middle; figure < sorted + count; figure++) {
        const double score = (double)(figure->value - median) / deviation;
        struct suspect *peer = figure->peer;
        if (score < LEAST_SCORE || figure->value < LEAST_FACTOR * median || score < peer->score)
            continue;
        if (!peer->peers)
            *ARENA_PUSH(survey->arena, survey->flagged) = peer;
        peer->channel = shown(survey, figure->measure >> 32);
        peer->species = shown(survey, figure->measure & UINT32_MAX);
        peer->population = figure->value;
        peer->median = median;
        peer->peers = (int64_t)count;
        peer->score = score;
    }
}

static int by_measure_then_value(const void *first, const void *second)
{
    const struct figure *a = first;
    const struct figure *b = second;
    return a->measure != b->measure ? ORDER(a->measure, b->measure) : ORDER(a->value, b->value);
}

static int farthest_first(const void *first, const void *second)
{
    const struct suspect *a = first;
    const struct suspect *b = second;
    return a->score != b->score ? ORDER(b->score, a->score) : ORDER(a->handle, b->handle);
}

struct suspects census_suspects(const struct census *census, struct db *reader, struct arena *arena)
{
    const struct parts *parts = census->parts;
    struct survey survey = {census, reader, arena,
                            clock_now(parts->clock).wall - census_fresh_for(parts->settings)};
    const int64_t from = db_reports_marks(reader).replay_from;
    db_reports_each(reader, from, note_latest, &survey);
    db_reports_each(reader, from, take_row, &survey);
    table_free(&survey.latest);

    struct figure *figures = survey.figures.items;
    memory_sort(figures, survey.figures.count, sizeof *figures, by_measure_then_value);
    for (size_t start = 0, end = 0; start < survey.figures.count; start = end) {
        while (end < survey.figures.count && figures[end].measure == figures[start].measure)
            end++;
        if (end - start >= FEWEST_PEERS)
            judge(&survey, figures + start, end - start);
    }

    struct suspects suspects = {0};
    for (size_t i = 0; i < survey.flagged.count; i++)
        *ARENA_PUSH(arena, suspects) = *survey.flagged.items[i];
    memory_sort(suspects.items, suspects.count, sizeof *suspects.items, farthest_first);
    return suspects;
}
