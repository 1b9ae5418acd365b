/* What players send: crashes by cause and by version, and the crash, bug and usage reports. */
#include "server/feedback/feedback.h"
#include "handlers/api/common.h"
#include "handlers/console/pages/pages.h"

enum {
    REPORTS_ON_A_PAGE = 20,
    MAX_VERSIONS_SHOWN = 8,
};

struct feedback_page_query {
    struct crash_filter only;
    int64_t cursor;
};

static const struct field fields[] = {
    FIELD_AS("cause", struct feedback_page_query, only.cause, &type_text, OPTIONAL),
    FIELD_AS("version", struct feedback_page_query, only.version, &type_text, OPTIONAL),
    FIELD(struct feedback_page_query, cursor, &type_cursor, OPTIONAL),
    FIELDS_END,
};
static const struct type query_type = {OBJECT_OF(struct feedback_page_query, "query", fields)};

static struct view start(struct call *call, const char *title, const char *tab,
                         struct feedback_page_query *query)
{
    const struct view view = console_start(call, "crashes", title);
    view_flag(view, arena_format(call->arena, "on_%s", tab), true);
    *query = (struct feedback_page_query){.cursor = 0};
    if (!console_read_query(call, view, &query_type, query))
        query->cursor = 0;
    return view;
}

/* Reads one page, and adds `more` if another follows. */
static struct feedback_rows read_page(struct call *call, struct view view, enum feedback_kind kind,
                                      const struct feedback_page_query *query)
{
    struct feedback_rows rows = feedback_list(call->reader, call->arena, kind, query->only,
                                              query->cursor, REPORTS_ON_A_PAGE + 1);
    console_show_more(call, view,
                      rows.count > REPORTS_ON_A_PAGE ? query->cursor + REPORTS_ON_A_PAGE : 0);
    rows.count = MIN(rows.count, REPORTS_ON_A_PAGE);
    return rows;
}

void show_crashes_chart(struct call *call, struct view view, const struct timeline *timeline)
{
    const struct buckets *steps = &timeline->buckets;
    const struct crash_counts found =
        feedback_crashes_by_time(call->reader, call->arena, steps->from,
                                 steps->from + steps->width * (int64_t)steps->count, steps->width);
    double *counts = console_new_counts(timeline);
    for (size_t i = 0; i < found.count; i++)
        console_add_count(timeline, counts, found.items[i].at, found.items[i].count);
    console_show_counts(view, (struct chart){"crashes_chart", "Crashes", timeline}, counts, "s1");
}

static void show_versions(struct call *call, struct view view)
{
    const struct crash_counts all = feedback_crashes_by_version(call->reader, call->arena);
    const struct view rows = view_list(view, "versions");
    for (size_t i = 0; i < MIN(all.count, MAX_VERSIONS_SHOWN); i++) {
        const struct crash_count *count = &all.items[i];
        const struct view row = view_item(rows);
        view_text(row, "version", count->version);
        view_count(row, "count", count->count);
        view_text(row, "link",
                  CONSOLE_LINK(call->arena, "/crash-reports", "version", count->version));
    }
}

CONSOLE_HANDLER(crashes_page)
{
    struct feedback_page_query query;
    const struct view view = start(call, "Crashes", "crashes", &query);
    const struct console_range *range = console_show_ranges(call, view);
    struct timeline timeline;
    TRY(console_open_timeline(call, SERIES_POPULATION, call->caller->now.wall - range->length,
                              &timeline));
    show_crashes_chart(call, view, &timeline);
    show_versions(call, view);

    const struct crash_groups groups =
        feedback_crash_groups(call->reader, call->arena, query.cursor, CONSOLE_PAGE_ROWS + 1);
    console_show_more(call, view,
                      groups.count > CONSOLE_PAGE_ROWS ? query.cursor + CONSOLE_PAGE_ROWS : 0);
    const struct view rows = view_list(view, "causes");
    for (size_t i = 0; i < MIN(groups.count, CONSOLE_PAGE_ROWS); i++) {
        const struct crash_group *group = &groups.items[i];
        const struct view row = view_item(rows);
        view_text(row, "cause", group->title);
        view_count(row, "count", group->count);
        view_text(row, "version", group->version);
        view_integer(row, "other_versions", MAX(group->versions - (group->version != NULL), 0));
        view_time(row, "first", group->first_at);
        view_time(row, "last", group->last_at);
        view_text(row, "link", CONSOLE_LINK(call->arena, "/crash-reports", "cause", group->cause));
    }
    view_flag(view, "has_causes", groups.count);
    return page_render(call, "console/crashes", view);
}

static void add_if_given(struct view facts, const char *label, const char *text)
{
    if (text && text[0])
        console_add_fact(facts, label, text);
}

static struct problem show_reports_of(struct call *call, struct view view, enum feedback_kind kind,
                                      const struct feedback_page_query *query)
{
    const struct feedback_rows rows = read_page(call, view, kind, query);
    const struct view list = view_list(view, "entries");
    for (const struct feedback_row *row = rows.items; row < rows.items + rows.count; row++) {
        const struct view entry = view_item(list);
        view_text(entry, "heading", row->title);
        view_time(entry, "time", row->at);
        view_text(entry, "body", row->text);
        const struct view facts = view_list(entry, "facts");
        add_if_given(facts, "Version", row->version);
        add_if_given(facts, "Platform", row->platform);
        add_if_given(facts, "Runtime", row->runtime);
        add_if_given(facts, kind == FEEDBACK_BUG ? "Area" : "Comment", row->comment);
        add_if_given(facts, "E-mail", row->contact);
    }
    view_flag(view, "is_filtered", query->only.cause || query->only.version);
    return page_render(call, "console/feedback", view);
}

CONSOLE_HANDLER(crash_reports_page)
{
    struct feedback_page_query query;
    const struct view view = start(call, "Crash reports", "crash_reports", &query);
    return show_reports_of(call, view, FEEDBACK_CRASH, &query);
}

CONSOLE_HANDLER(bugs_page)
{
    struct feedback_page_query query;
    const struct view view = start(call, "Bug reports", "bugs", &query);
    return show_reports_of(call, view, FEEDBACK_BUG, &query);
}

static void add_cell(struct view cells, const char *label, const char *text, int64_t wall)
{
    const struct view cell = view_item(cells);
    view_text(cell, "label", label);
    console_show_value(cell, text, wall);
}

/* It is a plain table, which templates/console/section.html draws. */
CONSOLE_HANDLER(usage_page)
{
    static const char *const labels[] = {"When",    "Version", "Platform",  "Runtime",
                                         "Channel", "Minutes", "Creatures", "Peers"};
    struct feedback_page_query query;
    const struct view view = start(call, "Usage reports", "usage", &query);
    view_text(view, "lead", "How long players have played, as their games tell it.");
    const struct view listing = view_item(view_list(view, "listings"));
    const struct feedback_rows rows = read_page(call, listing, FEEDBACK_USAGE, &query);
    const struct view columns = view_list(listing, "columns");
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        view_text(columns, NULL, labels[i]);
    const struct view list = view_list(listing, "rows");
    for (const struct feedback_row *row = rows.items; row < rows.items + rows.count; row++) {
        const char *const texts[COUNT_OF(labels)] = {NULL,
                                                     row->version,
                                                     row->platform,
                                                     row->runtime,
                                                     row->channel,
                                                     view_grouped(call->arena, row->minutes),
                                                     view_grouped(call->arena, row->creatures),
                                                     view_grouped(call->arena, row->peers)};
        const struct view cells = view_list(view_item(list), "cells");
        for (size_t i = 0; i < COUNT_OF(labels); i++)
            add_cell(cells, labels[i], texts[i], i ? 0 : row->at);
    }
    view_flag(listing, "has_rows", rows.count);
    view_text(listing, "empty", "No game has reported its use.");
    return page_render(call, "console/section", view);
}
