/* The peers: how many, in which countries, and on which versions. */
#include "handlers/portal/operations.h"
#include "handlers/portal/portal.h"
#include "handlers/portal/statistics/species_view.h"
#include "handlers/render/chart.h"
#include "handlers/site.h"

#include <math.h>

enum {
    MAX_VERSIONS_LISTED = 12,
    MAX_VERSIONS_DRAWN = CHART_COLOURS - 1, /* the last colour is for the rest */
};

/* The series of the rest, whose name is no version, comes first. */
static int oldest_first(const void *first, const void *second)
{
    struct version a;
    struct version b;
    const bool has_a = version_parse(span_of(((const struct series *)first)->name), &a);
    const bool has_b = version_parse(span_of(((const struct series *)second)->name), &b);
    return has_a && has_b ? version_compare(&a, &b) : ORDER(has_a, has_b);
}

static void show_shares(struct view view, struct chart chart, const struct series *total)
{
    const struct series_list versions = timeline_read_largest(chart.timeline, MAX_VERSIONS_DRAWN);
    memory_sort(versions.items, versions.count, sizeof *versions.items, oldest_first);
    for (size_t v = 0, colour = 0; v < versions.count; v++) {
        const struct series *series = &versions.items[v];
        double *shares = CHART_COLUMN(view.arena, series, population);
        for (size_t i = 0; i < total->points.count; i++) {
            const double all = total->points.items[i].population;
            shares[i] = all > 0 ? 100 * fmax(shares[i], 0) / all : NAN;
        }
        const bool is_rest = !version_parse(span_of(series->name), &(struct version){0});
        *ARENA_PUSH(view.arena, chart.series) = (struct chart_series){
            is_rest ? "Others" : series->name, shares, .stacked = true,
            arena_format(view.arena, "s%zu", is_rest ? MAX_VERSIONS_DRAWN : colour++)};
    }
    chart_show(view, &chart);
}

static int by_version(const void *first, const void *second)
{
    return version_compare(&((const struct headcount *)second)->version,
                           &((const struct headcount *)first)->version);
}

static int most_peers_first(const void *first, const void *second)
{
    const struct headcount *a = first;
    const struct headcount *b = second;
    return a->peers != b->peers ? ORDER(b->peers, a->peers) : by_version(a, b);
}

static void add_version_row(struct view rows, const char *label, int64_t peers, int64_t total)
{
    const struct view row = view_item(rows);
    view_text(row, "version", label);
    view_count(row, "peers", peers);
    view_format(row, "share", "%.1f", 100 * (double)peers / (double)total);
}

/* Lists the most used versions, and the rest in one row. It reorders and merges `all`. */
static void show_versions(struct view view, struct headcounts all, int64_t total)
{
    memory_sort(all.items, all.count, sizeof *all.items, by_version);
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++)
        if (count && by_version(&all.items[count - 1], &all.items[i]) == 0)
            all.items[count - 1].peers += all.items[i].peers;
        else
            all.items[count++] = all.items[i];
    memory_sort(all.items, count, sizeof *all.items, most_peers_first);
    view_count(view, "version_count", (int64_t)count);

    const struct view rows = view_list(view, "versions");
    const size_t listed = count > MAX_VERSIONS_LISTED ? MAX_VERSIONS_LISTED - 1 : count;
    int64_t rest = total;
    for (size_t i = 0; i < listed; i++) {
        char text[VERSION_TEXT_SIZE];
        add_version_row(rows, arena_text(view.arena, version_format(&all.items[i].version, text)),
                        all.items[i].peers, total);
        rest -= all.items[i].peers;
    }
    if (rest)
        add_version_row(rows,
                        arena_format(view.arena, "%s others",
                                     view_grouped(view.arena, (int64_t)(count - listed))),
                        rest, total);
}

static void show_live(struct call *call, struct view view, const struct slice *slice)
{
    const struct headcounts all =
        peers_by_version(call->app->peers, slice, call->caller->now, call->arena);
    struct country_figures figures = {0};
    int64_t total = 0;
    for (const struct headcount *one = all.items; one < all.items + all.count; one++) {
        countries_add(view.arena, &figures,
                      (struct country_figure){one->country, one->peers, one->peers});
        total += one->peers;
    }
    view_flag(view, "has_peers", total);
    countries_show(&call->site->portal->countries, view, &figures, "Peers");
    show_versions(view, all, total);
}

static struct problem get_network(struct call *call, const void *input, void *output UNUSED)
{
    const struct filter *filter = input;
    struct timeline timeline;
    TRY(filter_timeline(call, filter, SERIES_PEERS, &timeline));
    const struct view view = page_start(call, "network", "Network");
    filter_show(call, view, filter);
    TRY(species_view_show_peers(call, view, filter));
    show_live(call, view, &filter->slice);

    const struct series_row row = timeline_find(&timeline, NULL);
    const struct series total = timeline_read(&timeline, &row);
    const char *link = filter_data_link(call, filter, &timeline, NULL, 0);
    struct chart peers = {"peers_chart", "Peers online", &timeline, SCALE_AMOUNT,
                          arena_format(call->arena, "%s&versions=0", link)};
    chart_add_population(&peers, "Registered peers", &total);
    chart_show(view, &peers);
    const struct chart shares = {
        "versions_chart", "Share of each version", &timeline, SCALE_PERCENT,
        arena_format(call->arena, "%s&versions=%d", link, MAX_VERSIONS_DRAWN)};
    show_shares(view, shares, &total);
    return page_render(call, "network", view);
}

const struct operation network_operations[] = {
    {PAGE("/network", "network"), .input = &filter_type, .run = get_network},
    OPERATIONS_END,
};
