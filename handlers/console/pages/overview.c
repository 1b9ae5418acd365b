/* The first page: what needs attention, the charts of the server's traffic, and its health. */
#include "handlers/console/pages/pages.h"
#include "server/activity/activity.h"
#include "server/health.h"

enum {
    LATEST_ACTIONS = 5,
};

static void show_health(struct view view, const struct health *health)
{
    view_count(view, "peers_online", health->peers);
    view_count(view, "reporting", health->reporters);
    view_text(view, "database_size", console_bytes(view.arena, health->database_bytes));
    view_text(view, "free_space",
              health->free_bytes ? console_bytes(view.arena, health->free_bytes) : NULL);

    const struct view facts = view_list(view_object(view, "health"), "facts");
    console_add_fact(facts, "Storage", health->can_store ? "Working" : "Cannot be written to");
    if (health->reports_since)
        console_add_time_fact(facts, "Reports are kept since", *health->reports_since);
    if (health->root_expires && health->targets_expires)
        console_add_time_fact(facts, "Release signatures last until",
                              MIN(*health->root_expires, *health->targets_expires));
    else
        console_add_fact(facts, "Releases", "Not set up");
    const struct link_stats *links = &health->links;
    console_add_fact(facts, "Links",
                     !links->listen
                         ? "Off"
                         : arena_format(view.arena,
                                        "UDP %s. Sessions: %s. Relayed: %s. Datagrams dropped: %s",
                                        links->listen, view_grouped(view.arena, links->sessions),
                                        console_bytes(view.arena, links->relayed_bytes),
                                        view_grouped(view.arena, links->dropped)));
    console_add_fact(facts, "Muster", health->version);
}

static void show_traffic(struct call *call, struct view view, const struct timeline *timeline)
{
    const struct buckets *steps = &timeline->buckets;
    const struct activity_rows rows =
        activity_read(call->reader, call->arena, steps->from,
                      steps->from + steps->width * (int64_t)steps->count, steps->width);
    double *reports = console_new_counts(timeline);
    double *refusals = console_new_counts(timeline);
    for (const struct activity_row *row = rows.items; row < rows.items + rows.count; row++) {
        console_add_count(timeline, reports, row->at, row->reports);
        console_add_count(timeline, refusals, row->at, row->refusals);
    }
    console_show_counts(view, (struct chart){"reports_chart", "Reports", timeline}, reports, "s2");
    console_show_counts(view, (struct chart){"refusals_chart", "Refusals", timeline}, refusals,
                        "s4");
}

static struct problem show_peers(struct call *call, struct view view, int64_t from)
{
    struct timeline timeline;
    TRY(console_open_timeline(call, SERIES_PEERS, from, &timeline));
    const struct series_row row = timeline_find(&timeline, NULL);
    const struct series series = timeline_read(&timeline, &row);
    struct chart chart = {"peers_chart", "Peers", &timeline, SCALE_AMOUNT};
    chart_add_population(&chart, "Registered peers", &series);
    chart_show(view, &chart);
    return NO_PROBLEM;
}

CONSOLE_HANDLER(overview_page)
{
    const struct view view = console_start(call, "overview", "Overview");
    const struct console_range *range = console_show_ranges(call, view);
    const int64_t from = call->caller->now.wall - range->length;
    const struct health health =
        health_check(call->app, call->reader, call->caller->now, call->arena);
    show_health(view, &health);

    struct timeline timeline;
    TRY(console_open_timeline(call, SERIES_POPULATION, from, &timeline));
    const struct spikes spikes = moderation_spikes(&timeline);
    show_attention(
        call, view,
        &(struct attention){health.warnings.items, health.warnings.count, range, spikes});
    console_show_population(view, &(struct population_chart){&timeline, range, .spikes = spikes});
    TRY(show_peers(call, view, from));
    show_traffic(call, view, &timeline);
    show_crashes_chart(call, view, &timeline);
    show_audit(call, view, 0, LATEST_ACTIONS);
    return page_render(call, "console/overview", view);
}
