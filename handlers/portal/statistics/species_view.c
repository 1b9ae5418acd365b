#include "handlers/portal/statistics/species_view.h"

#include "handlers/render/chart.h"
#include "server/species/catalog.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_SUGGESTIONS = 6,
};

struct problem species_view_read(struct call *call, const struct filter *filter,
                                 struct species_view *species_view)
{
    *species_view = (struct species_view){.call = call, .filter = filter};
    TRY(filter_timeline(call, filter, SERIES_POPULATION, &species_view->timeline));
    species_view->ranking =
        ranking_read(call->app->census, &species_view->timeline, &filter->slice);
    return NO_PROBLEM;
}

struct population_change species_view_change(const struct species_view *species_view,
                                             const struct ranked_species *one)
{
    return ranking_change(&species_view->timeline, &one->series,
                          filter_is_live(species_view->call, species_view->filter) ? one->everywhere
                                                                                   : -1);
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

void species_view_show(const struct species_view *species_view, struct view view,
                       const struct ranked_species *one)
{
    view_text(view, "name", one->name.shown);
    view_slug(view, "slug", one->name.shown);
    view_flag(view, "alive", one->everywhere > 0);
    view_integer(view, "rank", one->rank);
    view_count(view, "population", one->population);
    view_count(view, "peers", one->peers);
    view_format(view, "share", "%.1f",
                100 * (double)one->population / (double)MAX(species_view->ranking.total, 1));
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
    species_view_show_change(view, species_view_change(species_view, one));
}

void species_view_show_record(struct view view, const char *name, const struct series_row *series,
                              int64_t live, int64_t now)
{
    const struct view record = view_object(view, name);
    view_count(record, "peak", MAX(series->peak, live));
    view_time(record, "peak_at", live > series->peak ? now : series->peak ? series->peak_at : 0);
}

void species_view_show_peers_record(struct call *call, struct view view,
                                    const struct timeline *timeline, const struct slice *slice)
{
    const struct series_row registered = timeline_find_peers(timeline);
    const struct slice everywhere = {slice->channel, slice->version, 0};
    species_view_show_record(view, "peers_record", &registered,
                             peers_count(call->app->peers, &everywhere, call->caller->now),
                             call->caller->now.wall);
}

struct suggestion {
    const struct ranked_species *species;
    size_t distance;
};

static int nearest_first(const void *first, const void *second)
{
    const struct suggestion *a = first;
    const struct suggestion *b = second;
    return a->distance != b->distance ? ORDER(a->distance, b->distance)
                                      : ORDER(a->species, b->species);
}

static void suggest(struct call *call, const struct species_ranking *all, const struct name *name)
{
    ARRAY_OF(struct suggestion) near = {0};
    for (size_t i = 0; i < all->species.count; i++) {
        struct nearest nearest = {.wanted = name->key};
        nearest_offer(&nearest, all->species.items[i].name.key);
        if (nearest.distance <= MAX(strlen(name->key) / 2, 2))
            *ARENA_PUSH(call->arena, near) =
                (struct suggestion){&all->species.items[i], nearest.distance};
    }
    memory_sort(near.items, near.count, sizeof *near.items, nearest_first);

    const struct problem problem =
        problem_of(PROBLEM_NOT_FOUND, "no species called “%s” has been reported.", name->shown);
    const struct view view = page_start_error(call, &problem);
    view_text(view, "query", filter_query(call));
    view_flag(view, "has_suggestions", near.count);
    const struct view list = view_list(view, "suggestions");
    for (size_t i = 0; i < MIN(near.count, MAX_SUGGESTIONS); i++) {
        const struct view item = view_item(list);
        view_text(item, "name", near.items[i].species->name.shown);
        view_slug(item, "slug", near.items[i].species->name.shown);
    }
    page_render(call, "species_unknown", view);
}

const struct ranked_species *species_view_find(struct species_view *species_view,
                                               const struct name *name)
{
    const struct ranked_species *found = ranking_find(&species_view->ranking, name);
    if (found)
        return found;
    struct timeline unfiltered = species_view->timeline;
    unfiltered.slice = (struct series_key){.kind = SERIES_POPULATION};
    const struct species_ranking all =
        ranking_read(species_view->call->app->census, &unfiltered, &(struct slice){0});
    found = ranking_find(&all, name);
    struct call *call = species_view->call;
    struct species unreported = {0};
    if (!found && species_catalog_find(call->app->catalog, call->reader,
                                       &(struct species_filter){*name}, call->arena, &unreported)
                      .code) {
        suggest(call, &all, name);
        return NULL;
    }
    struct ranked_species *absent = arena_alloc(species_view->call->arena, 1, sizeof *absent);
    absent->name = found ? found->name : unreported.row.name;
    return absent;
}
