/* The front page. */
#include "handlers/portal/operations.h"
#include "handlers/portal/statistics/authors.h"
#include "handlers/portal/statistics/species_view.h"
#include "handlers/render/chart.h"

enum {
    LEADERS = 10,
    SHORT_LIST = 5,
};

static bool has_risen(const struct species_view *species_view UNUSED,
                      const struct ranked_species *one)
{
    return one->change.after > one->change.before;
}

static bool has_fallen(const struct species_view *species_view UNUSED,
                       const struct ranked_species *one)
{
    return one->change.after < one->change.before;
}

static bool is_new(const struct species_view *species_view, const struct ranked_species *one)
{
    return one->first_seen && one->first_seen >= species_view->timeline.buckets.from;
}

static bool died_lately(const struct species_view *species_view, const struct ranked_species *one)
{
    return one->last_seen && one->last_seen >= species_view->timeline.buckets.from;
}

static bool has_peak(const struct species_view *species_view UNUSED,
                     const struct ranked_species *one)
{
    return one->peak > 0;
}

static void show_short_lists(struct species_view *species_view, struct view view)
{
    const int64_t end = species_view->scope.past ? *species_view->filter->to : 0;
    const struct {
        const char *name;
        struct ranking_query query;
        bool (*belongs)(const struct species_view *, const struct ranked_species *);
    } lists[] = {
        {"risers", {RANKING_ALL, RANKING_BY_CHANGE}, has_risen},
        {"fallers", {RANKING_ALL, RANKING_BY_CHANGE, .reversed = true}, has_fallen},
        {"newcomers", {RANKING_ALL, RANKING_BY_FIRST_SEEN, .below = end}, is_new},
        {"extinctions", {RANKING_EXTINCT, RANKING_BY_LAST_SEEN, .below = end}, died_lately},
        {"records", {RANKING_ALL, RANKING_BY_PEAK}, has_peak},
    };
    for (size_t l = 0; l < COUNT_OF(lists); l++) {
        struct ranking_query query = lists[l].query;
        query.limit = SHORT_LIST;
        const struct ranking_page top = species_view_read(species_view, &query);
        const struct view list = view_list(view, lists[l].name);
        for (size_t i = 0; i < top.species.count; i++)
            if (lists[l].belongs(species_view, &top.species.items[i]))
                species_view_show(species_view, view_item(list), &top.species.items[i]);
    }
}

static void show_totals(const struct species_view *species_view, struct view view)
{
    struct call *call = species_view->call;
    const struct timeline *timeline = &species_view->timeline;
    const struct ranking_summary *summary = &species_view->summary;
    view_amount(view, "reporting", summary->peers, "world", "worlds");
    view_count(view, "creatures", summary->total);
    view_count(view, "species_alive", summary->living);
    view_count(view, "species_ever", summary->known);

    /* The first steps stay until a species is known, so that both of their commands can be copied.
     */
    view_flag(view, "is_empty", !summary->known && !filter_query(call)[0]);
    view_flag(view, "has_peers",
              peers_count(call->app->peers, &(struct slice){0}, call->caller->now));

    const struct series_row total = timeline_find(timeline, NULL);
    species_view_show_change(view, ranking_change(timeline, &total, summary->total_everywhere));
    species_view_show_record(view, "creatures_record", &total, summary->total_everywhere,
                             call->caller->now.wall);

    const struct series series = timeline_read(timeline, &total);
    struct chart chart = {"population_chart", "Population", timeline, SCALE_AMOUNT,
                          filter_data_link(call, species_view->filter, timeline, NULL, 0)};
    chart_add_population(&chart, "All creatures", &series);
    chart_show(view, &chart);
}

static struct problem get_overview(struct call *call, const void *input, void *output UNUSED)
{
    const struct filter *filter = input;
    struct species_view species_view;
    TRY(species_view_open(call, filter, &species_view));
    const struct view view = page_start(call, "overview", "Overview");
    filter_show(call, view, filter);
    TRY(species_view_show_peers(call, view, filter));

    const struct ranking_page largest =
        species_view_read(&species_view, &(struct ranking_query){.limit = LEADERS});
    const struct view leaders = view_list(view, "leaders");
    for (size_t i = 0; i < largest.species.count; i++)
        species_view_show_trend(&species_view, view_item(leaders), &largest.species.items[i]);
    view_flag(view, "has_leaders", largest.species.count);
    show_totals(&species_view, view);
    show_short_lists(&species_view, view);
    /* The top species of each kind are those of the whole world, now. */
    if (!filter_scope(call, &filter->slice) && !species_view.scope.past)
        authors_show_champions(call, view);
    return page_render(call, "overview", view);
}

const struct operation overview_operations[] = {
    {PAGE("/", "overview"), .input = &filter_type, .run = get_overview},
    OPERATIONS_END,
};
