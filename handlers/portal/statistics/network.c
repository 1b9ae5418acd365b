/* The peers: how many, in which countries, and on which versions. */
#include "handlers/portal/operations.h"
#include "handlers/portal/portal.h"
#include "handlers/portal/statistics/species_view.h"
#include "handlers/render/chart.h"
#include "handlers/site.h"

#include <math.h>

enum {
    MAX_VERSIONS_LISTED = 20,
};

static int oldest_first(const void *first, const void *second)
{
    struct version a;
    struct version b;
    version_parse(span_of(((const struct series_row *)first)->subject.key), &a);
    version_parse(span_of(((const struct series_row *)second)->subject.key), &b);
    return version_compare(&a, &b);
}

static void show_shares(struct view view, struct chart chart, const struct series *total)
{
    const struct series_rows versions = timeline_subjects(chart.timeline, MAX_VERSIONS);
    /* Of many, the newest matter: the chart is there to show how a release is taken up. */
    memory_sort(versions.items, versions.count, sizeof *versions.items, oldest_first);
    const size_t first = versions.count > CHART_COLOURS ? versions.count - (CHART_COLOURS - 1) : 0;

    const size_t count = total->points.count;
    double *rest = arena_alloc(view.arena, count, sizeof *rest);
    for (size_t i = 0; i < count; i++)
        rest[i] = total->points.items[i].population > 0 ? 100 : NAN;
    if (first)
        *ARENA_PUSH(view.arena, chart.series) =
            (struct chart_series){"Others", rest, .stacked = true, "s7"};
    for (size_t v = first; v < versions.count; v++) {
        const struct series series = timeline_read(chart.timeline, &versions.items[v]);
        double *shares = CHART_COLUMN(view.arena, &series, population);
        for (size_t i = 0; i < count; i++) {
            const double all = total->points.items[i].population;
            shares[i] = all > 0 ? 100 * fmax(shares[i], 0) / all : NAN;
            rest[i] = all > 0 ? fmax(rest[i] - shares[i], 0) : NAN;
        }
        *ARENA_PUSH(view.arena, chart.series) = (struct chart_series){
            series.name, shares, .stacked = true, arena_format(view.arena, "s%zu", v - first)};
    }
    chart_show(view, &chart);
}

static int by_version(const void *first, const void *second)
{
    return version_compare(&((const struct headcount *)second)->version,
                           &((const struct headcount *)first)->version);
}

static void show_live(struct call *call, struct view view, const struct slice *slice)
{
    const struct headcounts all =
        peers_headcounts(call->app->peers, slice, call->caller->now, call->arena);
    struct country_figures figures = {0};
    int64_t total = 0;
    for (const struct headcount *one = all.items; one < all.items + all.count; one++) {
        countries_add(view.arena, &figures,
                      (struct country_figure){one->country, one->peers, one->peers});
        total += one->peers;
    }
    view_count(view, "peers_online", total);
    view_flag(view, "has_peers", total);
    countries_show(&call->site->portal->countries, view, &figures, "Peers");

    memory_sort(all.items, all.count, sizeof *all.items, by_version);
    const struct view rows = view_list(view, "versions");
    int64_t versions = 0;
    for (size_t i = 0, end = 0; i < all.count; i = end) {
        int64_t peers = 0;
        for (; end < all.count && by_version(&all.items[i], &all.items[end]) == 0; end++)
            peers += all.items[end].peers;
        if (++versions > MAX_VERSIONS_LISTED)
            continue;
        char text[VERSION_TEXT_SIZE];
        const struct view row = view_item(rows);
        view_text(row, "version",
                  arena_text(view.arena, version_format(&all.items[i].version, text)));
        view_count(row, "peers", peers);
        view_format(row, "share", "%.1f", 100 * (double)peers / (double)MAX(total, 1));
    }
    view_count(view, "version_count", versions);
}

static struct problem get_network(struct call *call, const void *input, void *output UNUSED)
{
    const struct filter *filter = input;
    struct timeline timeline;
    TRY(filter_timeline(call, filter, SERIES_PEERS, &timeline));
    const struct view view = page_start(call, "network", "Network");
    filter_show(call, view, filter);
    show_live(call, view, &filter->slice);

    const struct series_row row = timeline_find(&timeline, NULL);
    const struct series total = timeline_read(&timeline, &row);
    const char *link = filter_data_link(call, filter, &timeline, NULL, 0);
    species_view_show_peers_record(call, view, &timeline, &filter->slice);
    struct chart peers = {"peers_chart", "Peers online", &timeline, SCALE_AMOUNT, link};
    chart_add_population(&peers, "Registered peers", &total);
    chart_show(view, &peers);
    show_shares(
        view,
        (struct chart){"versions_chart", "Share of each version", &timeline, SCALE_PERCENT, link},
        &total);
    return page_render(call, "network", view);
}

const struct operation network_operations[] = {
    {PAGE("/network", "network"), .input = &filter_type, .run = get_network},
    OPERATIONS_END,
};
