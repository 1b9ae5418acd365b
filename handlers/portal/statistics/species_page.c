/* One species: is it alive, is it winning, where has it spread, and what kills it? */
#include "handlers/portal/operations.h"
#include "handlers/portal/portal.h"
#include "handlers/portal/statistics/authors.h"
#include "handlers/portal/statistics/species_view.h"
#include "handlers/render/chart.h"
#include "handlers/site.h"
#include "handlers/wire/summary.h"

#include <math.h>

struct species_page_query {
    struct filter filter;
    struct name name;
};

static const struct field species_fields[] = {
    FILTER_FIELDS(struct species_page_query),
    FIELD(struct species_page_query, name, &type_name, REQUIRED | IN_PATH),
    FIELDS_END,
};

/* One counter over the range. */
struct counter_series {
    const char *label;
    double *values;
    int64_t sum;
    bool is_birth;
    bool is_death;
    const char *style;
};

static struct counter_series read_counter(const struct timeline *timeline,
                                          const struct series *series, size_t index)
{
    const struct settings *settings = timeline->settings;
    const char *name = settings->census.counters.items[index];
    struct counter_series counter = {
        summary_label(timeline->arena, name),
        arena_alloc(timeline->arena, series->points.count, sizeof(double)),
        .is_birth = strcmp(name, "births") == 0};
    for (size_t i = 0; i < settings->portal.deaths.count; i++)
        if (strcmp(name, settings->portal.deaths.items[i]) == 0) {
            counter.is_death = true;
            /* A cause has the same colour on every species' page. */
            counter.style = arena_format(timeline->arena, "s%zu", (i + 1) % CHART_COLOURS);
        }
    for (size_t i = 0; i < series->points.count; i++) {
        const struct point *point = &series->points.items[i];
        counter.values[i] =
            point->counters.count ? (double)point->counters.items[index].value : NAN;
        counter.sum += point->counters.count ? point->counters.items[index].value : 0;
    }
    return counter;
}

static int commonest_first(const void *first, const void *second)
{
    const struct counter_series *a = first;
    const struct counter_series *b = second;
    return a->sum != b->sum ? ORDER(b->sum, a->sum) : strcmp(a->label, b->label);
}

/* The sums include `unsampled`, the counters of the sample that is still open. */
static void show_counters(struct view view, struct chart chart, const struct series *series,
                          const int64_t *unsampled)
{
    const size_t count = chart.timeline->counters.count;
    struct counter_series *counters = arena_alloc(view.arena, count, sizeof *counters);
    int64_t deaths = 0;
    for (size_t i = 0; i < count; i++) {
        counters[i] = read_counter(chart.timeline, series, i);
        counters[i].sum += unsampled[i];
        deaths += counters[i].is_death ? counters[i].sum : 0;
    }
    memory_sort(counters, count, sizeof *counters, commonest_first);
    view_count(view, "deaths", deaths);

    const struct view causes = view_list(view, "causes");
    const struct view others = view_list(view, "other_events");
    const struct counter_series *births = NULL;
    for (const struct counter_series *counter = counters; counter < counters + count; counter++) {
        births = counter->is_birth ? counter : births;
        if (!counter->sum || counter->is_birth)
            continue;
        const struct view item = view_item(counter->is_death ? causes : others);
        view_text(item, "label", counter->label);
        view_count(item, "count", counter->sum);
        if (!counter->is_death)
            continue;
        view_text(item, "style", counter->style);
        view_flag(item, "commonest", causes.node->count == 1);
        view_format(item, "share", "%.1f", 100 * (double)counter->sum / (double)deaths);
        *ARENA_PUSH(view.arena, chart.series) =
            (struct chart_series){counter->label, counter->values, .stacked = true, counter->style};
    }
    view_count(view, "births", births ? births->sum : 0);
    if (births)
        *ARENA_PUSH(view.arena, chart.series) =
            (struct chart_series){births->label, births->values, .style = "ink"};
    chart_show(view, &chart);
}

static void show_history(const struct species_view *species_view, struct view view,
                         const struct species_details *details)
{
    const struct ranked_species *one = &details->species;
    const struct timeline *timeline = &species_view->timeline;
    const struct series series = timeline_read(timeline, &one->series);
    const char *link =
        filter_data_link(species_view->call, species_view->filter, timeline, &one->name, 1);

    struct chart population = {"population_chart", "Population", timeline, SCALE_AMOUNT, link};
    chart_add_population(&population, one->name.shown, &series);
    chart_show(view, &population);

    struct chart rank = {"rank_chart", "Rank", timeline, SCALE_RANK, link};
    *ARENA_PUSH(view.arena, rank.series) =
        (struct chart_series){"Place by population", CHART_COLUMN(view.arena, &series, rank)};
    chart_show(view, &rank);

    struct chart peers = {"peers_chart", "Spread", timeline, SCALE_AMOUNT, link};
    *ARENA_PUSH(view.arena, peers.series) =
        (struct chart_series){"Peers that it lives on", CHART_COLUMN(view.arena, &series, peers)};
    chart_show(view, &peers);

    show_counters(view,
                  (struct chart){"events_chart", "Births and deaths", timeline, SCALE_AMOUNT, link},
                  &series, details->unsampled);
}

static void show_countries(const struct species_view *species_view, struct view view,
                           const struct species_details *details)
{
    struct country_figures figures = {0};
    for (size_t i = 0; i < details->countries.count; i++) {
        const struct country_presence *each = &details->countries.items[i];
        *ARENA_PUSH(view.arena, figures) =
            (struct country_figure){each->country, each->population, each->peers};
    }
    countries_show(&species_view->call->site->portal->countries, view, &figures, "Creatures");
    view_amount(view, "on_peers", details->species.peers, "peer", "peers");
    view_count(view, "reporting", details->summary.peers);
    view_count(view, "living", details->summary.living);
}

static struct problem show_unknown(struct species_view *species_view, const struct name *name)
{
    struct call *call = species_view->call;
    const struct problem problem =
        problem_of(PROBLEM_NOT_FOUND, "no species called “%s” is known.", name->shown);
    const struct view view = page_start_error(call, &problem);
    view_text(view, "query", filter_query(call));
    species_view_suggest(species_view, view, name);
    return page_render(call, "species_unknown", view);
}

static struct problem get_species(struct call *call, const void *input, void *output UNUSED)
{
    const struct species_page_query *query = input;
    struct species_view species_view;
    TRY(species_view_open(call, &query->filter, &species_view));
    struct species_details details;
    if (!species_view_find(&species_view, &query->name, &details))
        return show_unknown(&species_view, &query->name);

    const struct name *name = &details.species.name;
    const struct view view = page_start(call, "species", name->shown);
    filter_show(call, view, &query->filter);
    species_view_show(&species_view, view, &details.species);
    authors_show_credit(call, view, name);
    show_history(&species_view, view, &details);
    show_countries(&species_view, view, &details);
    view_text(view, "compare_query", page_query(call, "species", "species", name->shown));
    return page_render(call, "species", view);
}

const struct operation species_page_operations[] = {
    {
        PAGE("/species/{name}", "species_page"),
        .input = TYPE(OBJECT_OF(struct species_page_query, "query", species_fields)),
        .run = get_species,
    },
    OPERATIONS_END,
};
