/* The front page. */
#include "handlers/portal/operations.h"
#include "handlers/portal/statistics/authors.h"
#include "handlers/portal/statistics/species_view.h"
#include "handlers/render/chart.h"

enum {
    LEADERS = 10,
    SHORT_LIST = 5,
};

struct scored {
    const struct ranked_species *species;
    int64_t score;
    struct population_change change;
};

static int highest_first(const void *first, const void *second)
{
    const struct scored *a = first;
    const struct scored *b = second;
    return a->score != b->score ? ORDER(b->score, a->score) : ORDER(a->species, b->species);
}

/* Each gives a species' score on one short list. Only those above 0 are on it. */
typedef int64_t scoring(const struct species_view *species_view, const struct scored *one);

static int64_t rise(const struct species_view *species_view UNUSED, const struct scored *one)
{
    return one->change.after - one->change.before;
}

static int64_t fall(const struct species_view *species_view, const struct scored *one)
{
    return -rise(species_view, one);
}

static int64_t if_in_range(const struct species_view *species_view, int64_t time)
{
    const bool before_end = filter_is_live(species_view->call, species_view->filter) ||
                            time < *species_view->filter->to;
    return time >= species_view->timeline.buckets.from && before_end ? time : 0;
}

static int64_t arrival(const struct species_view *species_view, const struct scored *one)
{
    return if_in_range(species_view, one->species->first_seen);
}

static int64_t extinction(const struct species_view *species_view, const struct scored *one)
{
    return one->species->everywhere ? 0 : if_in_range(species_view, one->species->last_seen);
}

static int64_t peak(const struct species_view *species_view UNUSED, const struct scored *one)
{
    return one->species->peak;
}

static void show_short_lists(const struct species_view *species_view, struct view view)
{
    static const struct {
        const char *name;
        scoring *score;
    } lists[] = {{"risers", rise},
                 {"fallers", fall},
                 {"newcomers", arrival},
                 {"extinctions", extinction},
                 {"records", peak}};
    const size_t count = species_view->ranking.species.count;
    struct scored *all = arena_alloc(view.arena, count, sizeof *all);
    for (size_t i = 0; i < count; i++) {
        all[i].species = &species_view->ranking.species.items[i];
        all[i].change = species_view_change(species_view, all[i].species);
    }
    for (size_t l = 0; l < COUNT_OF(lists); l++) {
        for (size_t i = 0; i < count; i++)
            all[i].score = lists[l].score(species_view, &all[i]);
        memory_sort(all, count, sizeof *all, highest_first);
        const struct view list = view_list(view, lists[l].name);
        for (size_t i = 0; i < MIN(count, SHORT_LIST) && all[i].score > 0; i++) {
            const struct view item = view_item(list);
            species_view_show(species_view, item, all[i].species);
            species_view_show_change(item, all[i].change);
        }
    }
}

static void show_totals(const struct species_view *species_view, struct view view)
{
    struct call *call = species_view->call;
    const struct slice *slice = &species_view->filter->slice;
    const struct instant now = call->caller->now;
    const int64_t peers = peers_count(call->app->peers, slice, now);
    view_count(view, "peers_online", peers);
    view_amount(view, "reporting", species_view->ranking.peers, "world", "worlds");
    view_count(view, "creatures", species_view->ranking.total);
    view_count(view, "species_alive", species_view->ranking.living);
    view_count(view, "species_ever", (int64_t)species_view->ranking.species.count);
    view_flag(view, "is_empty",
              !peers && !species_view->ranking.species.count && !filter_query(call)[0]);

    const struct series_row total = timeline_find(&species_view->timeline, NULL);
    const struct ranked_species whole = {.everywhere = species_view->ranking.total_everywhere,
                                         .series = total};
    species_view_show_change(view, species_view_change(species_view, &whole));
    species_view_show_record(view, "creatures_record", &total, whole.everywhere, now.wall);
    species_view_show_peers_record(call, view, &species_view->timeline, slice);

    const struct series series = timeline_read(&species_view->timeline, &total);
    struct chart chart = {
        "population_chart", "Population", &species_view->timeline, SCALE_AMOUNT,
        filter_data_link(call, species_view->filter, &species_view->timeline, NULL, 0)};
    chart_add_population(&chart, "All creatures", &series);
    chart_show(view, &chart);
}

static struct problem get_overview(struct call *call, const void *input, void *output UNUSED)
{
    struct species_view species_view;
    TRY(species_view_read(call, input, &species_view));
    const struct view view = page_start(call, "overview", "Overview");
    filter_show(call, view, species_view.filter);
    show_totals(&species_view, view);
    show_short_lists(&species_view, view);
    const struct view leaders = view_list(view, "leaders");
    for (int64_t i = 0; i < MIN(species_view.ranking.living, LEADERS); i++)
        species_view_show_trend(&species_view, view_item(leaders),
                                &species_view.ranking.species.items[i]);
    view_flag(view, "has_leaders", species_view.ranking.living);
    const struct slice *slice = &species_view.filter->slice;
    if (!slice->channel.key && !slice->version.count && !slice->country)
        authors_show_champions(call, view);
    return page_render(call, "overview", view);
}

const struct operation overview_operations[] = {
    {PAGE("/", "overview"), .input = &filter_type, .run = get_overview},
    OPERATIONS_END,
};
