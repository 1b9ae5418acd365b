#include "handlers/portal/statistics/species_view.h"

#include "handlers/render/chart.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_SUGGESTIONS = 6,
    /* Suggestions come from this many of the largest species, and from those that contain the name.
     */
    SUGGESTION_CANDIDATES = 1000,
};

struct problem species_view_open(struct call *call, const struct filter *filter,
                                 struct species_view *species_view)
{
    *species_view =
        (struct species_view){call, filter,
                              .scope = {filter->slice, call->arena, &species_view->timeline,
                                        !filter_is_live(call, filter)}};
    if (species_view->scope.past)
        species_view->scope.slice.country = 0;
    return filter_timeline(call, filter, SERIES_POPULATION, &species_view->timeline);
}

struct ranking_page species_view_read(struct species_view *species_view,
                                      const struct ranking_query *query)
{
    const struct ranking_page page = ranking_read(
        species_catalog_ranking(species_view->call->app->catalog), &species_view->scope, query);
    species_view->summary = page.summary;
    return page;
}

bool species_view_find(struct species_view *species_view, const struct name *name,
                       struct species_details *details)
{
    if (!ranking_find(species_catalog_ranking(species_view->call->app->catalog),
                      &species_view->scope, name, details))
        return false;
    species_view->summary = details->summary;
    return true;
}

void species_view_show_change(struct view view, struct population_change change)
{
    if (!change.known) {
        view_text(view, "change", NULL);
        return;
    }
    const int64_t difference = change.after - change.before;
    const struct view shown = view_object(view, "change");
    view_flag(shown, "up", difference > 0);
    view_flag(shown, "down", difference < 0);
    view_flag(shown, "is_new", change.before == 0 && difference > 0);
    view_count(shown, "amount", llabs(difference));
    const double percent =
        change.before ? fabs(100 * (double)difference / (double)change.before) : 0;
    if (percent > 0 && percent < 1)
        view_text(shown, "percent", "<1");
    else
        view_count(shown, "percent", llround(percent));
}

/* The ranking knows only whether a species is extinct now. For a past range that holds if it had
 * been seen for the last time by the range's end. A species that had a population then is shown as
 * having died out since. */
static bool is_shown_extinct(const struct species_view *species_view,
                             const struct ranked_species *one)
{
    if (!one->extinct || one->population || !species_view->scope.past)
        return one->extinct;
    /* Under a filter, `last_seen` does not tell whether it lived on elsewhere. */
    const struct slice *slice = &species_view->scope.slice;
    return !slice->channel.key && !slice->version.count && one->last_seen &&
           one->last_seen <= *species_view->filter->to;
}

static const char *absence_of(const struct species_view *species_view,
                              const struct ranked_species *one)
{
    struct call *call = species_view->call;
    const char *scope = filter_scope(call, &species_view->scope.slice);
    if (one->population || is_shown_extinct(species_view, one))
        return NULL;
    if (species_view->scope.past)
        return arena_format(call->arena, "None %s%sthen", scope ? scope : "", scope ? " " : "");
    return scope ? arena_format(call->arena, "None %s", scope) : "Awaiting reports";
}

void species_view_show(const struct species_view *species_view, struct view view,
                       const struct ranked_species *one)
{
    view_text(view, "name", one->name.shown);
    view_slug(view, "slug", one->name.shown);
    view_flag(view, "alive", !is_shown_extinct(species_view, one));
    view_flag(view, "died_since", one->extinct && one->population);
    view_flag(view, "everywhere", one->everywhere > 0);
    view_text(view, "absence", absence_of(species_view, one));
    species_view_show_change(view, one->change);
    view_integer(view, "rank", one->rank);
    view_count(view, "population", one->population);
    view_count(view, "peers", one->peers);
    view_format(view, "share", "%.1f",
                100 * (double)one->population / (double)MAX(species_view->summary.total, 1));
    view_count(view, "peak", one->peak);
    view_time(view, "peak_at", one->peak_at);
    view_time(view, "first_seen", one->first_seen);
    view_time(view, "last_seen", one->last_seen);
}

void species_view_show_trend(const struct species_view *species_view, struct view view,
                             const struct ranked_species *one)
{
    struct timeline timeline = species_view->timeline;
    timeline.counters.count = 0;
    const struct series series = timeline_read(&timeline, &one->series);
    species_view_show(species_view, view, one);
    view_text(view, "trend", chart_trend(view.arena, &series));
}

void species_view_show_record(struct view view, const char *name, const struct series_row *series,
                              int64_t live, int64_t now)
{
    const struct view record = view_object(view, name);
    view_count(record, "peak", MAX(series->peak, live));
    view_time(record, "peak_at", live > series->peak ? now : series->peak ? series->peak_at : 0);
}

struct problem species_view_show_peers(struct call *call, struct view view,
                                       const struct filter *filter)
{
    const struct slice *slice = &filter->slice;
    const struct instant now = call->caller->now;
    struct timeline timeline;
    TRY(filter_timeline(call, filter, SERIES_PEERS, &timeline));
    const struct series_row registered = timeline_find(&timeline, NULL);
    const struct slice everywhere = {slice->channel, slice->version, 0};
    species_view_show_record(view, "peers_record", &registered,
                             peers_count(call->app->peers, &everywhere, now), now.wall);

    size_t last;
    if (filter_is_live(call, filter))
        view_count(view, "peers_online", peers_count(call->app->peers, slice, now));
    else if (timeline_find_step(&timeline, true, &last))
        view_count(view, "peers_online",
                   llround(fmax(timeline_read_step(&timeline, &registered, last).population, 0)));
    else
        view_text(view, "peers_online", "–");
    return NO_PROBLEM;
}

struct suggestion {
    const struct name *name;
    size_t distance;
    size_t place;
};

struct suggestions {
    struct suggestion *items;
    size_t count;
};

static int nearest_first(const void *first, const void *second)
{
    const struct suggestion *a = first;
    const struct suggestion *b = second;
    return a->distance != b->distance ? ORDER(a->distance, b->distance) : ORDER(a->place, b->place);
}

static bool is_suggested(const struct suggestions *near, const struct name *name)
{
    for (size_t i = 0; i < MIN(near->count, MAX_SUGGESTIONS); i++)
        if (strcmp(near->items[i].name->key, name->key) == 0)
            return true;
    return false;
}

void species_view_suggest(struct species_view *species_view, struct view view,
                          const struct name *name)
{
    struct ranking *ranking = species_catalog_ranking(species_view->call->app->catalog);
    struct timeline unfiltered = species_view->timeline;
    unfiltered.slice = (struct series_key){.kind = SERIES_POPULATION};
    const struct ranking_scope world = {.arena = view.arena, .timeline = &unfiltered};

    struct suggestions near = {0};
    const struct ranking_page matches = ranking_read(
        ranking, &world,
        &(struct ranking_query){RANKING_ALL, .search = name->shown, .limit = MAX_SUGGESTIONS});
    for (size_t i = 0; i < matches.species.count; i++)
        *ARENA_PUSH(view.arena, near) = (struct suggestion){&matches.species.items[i].name, 0, i};
    const struct ranking_page largest = ranking_read(
        ranking, &world, &(struct ranking_query){RANKING_ALL, .limit = SUGGESTION_CANDIDATES});
    for (size_t i = 0; i < largest.species.count; i++) {
        const struct name *candidate = &largest.species.items[i].name;
        struct nearest nearest = {.wanted = name->key};
        nearest_offer(&nearest, candidate->key);
        if (nearest.distance <= MAX(strlen(name->key) / 2, 2) && !is_suggested(&near, candidate))
            *ARENA_PUSH(view.arena, near) = (struct suggestion){candidate, nearest.distance, i};
    }
    memory_sort(near.items, near.count, sizeof *near.items, nearest_first);

    view_flag(view, "has_suggestions", near.count);
    const struct view list = view_list(view, "suggestions");
    for (size_t i = 0; i < MIN(near.count, MAX_SUGGESTIONS); i++) {
        const struct view item = view_item(list);
        view_text(item, "name", near.items[i].name->shown);
        view_slug(item, "slug", near.items[i].name->shown);
    }
}
