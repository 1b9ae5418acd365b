/* Searching the kept reports. */
#include "handlers/api/moderation.h"
#include "handlers/console/pages/pages.h"
#include "handlers/console/species_names.h"

enum {
    MAX_SPECIES_SHOWN = 3,
};

void show_reports(struct view view, const struct found_reports *found)
{
    const struct view rows = view_list(view, "reports");
    for (size_t i = 0; i < found->reports.count; i++) {
        const struct found_report *report = &found->reports.items[i];
        const struct view row = view_item(rows);
        view_time(row, "time", report->at);
        console_show_address(row, &report->address);
        console_show_peer(row, report->peer);
        view_text(row, "channel", report->channel);
        view_text(row, "version", console_version(view.arena, &report->version));
        view_count(row, "population", report->population);
        const size_t shown = MIN(report->species.count, MAX_SPECIES_SHOWN);
        const struct view largest = view_list(row, "largest");
        for (size_t j = 0; j < shown; j++) {
            const struct view species = view_item(largest);
            view_text(species, "name", report->species.items[j].name);
            view_count(species, "population", report->species.items[j].population);
        }
        view_integer(row, "other_species", report->species_count - (int64_t)shown);
    }
    view_flag(view, "has_reports", found->reports.count);
}

CONSOLE_HANDLER(reports_page)
{
    const struct view view = console_start(call, "reports", "Reports");
    struct kept_report_query query = {0};
    if (console_read_query(call, view, &kept_report_query_type, &query)) {
        console_resolve_species(call, view, &query.search.species);
        const struct found_reports found =
            moderation_reports(call->app->report_log, call->reader, &query.search,
                               query.paging.cursor, CONSOLE_PAGE_ROWS, call->arena);
        show_reports(view, &found);
        console_show_more(call, view, found.next);
    }
    return page_render(call, "console/reports", view);
}
