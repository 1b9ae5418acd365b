/* Pictures for other sites to embed. Each stands alone, with its styles inside it. */

#include "handlers/portal/operations.h"
#include "handlers/portal/statistics/filter.h"
#include "handlers/render/chart.h"
#include "handlers/wire/summary.h"
#include "server/census/distribution.h"

enum {
    MAX_TITLE_CHARACTERS = 40,
    MAX_NOTICE_CHARACTERS = 100,
    BADGE_LABEL_WIDTH = 82,
    BADGE_PADDING = 7,
};

struct chart_query {
    struct filter filter;
    struct name name;
};

static const struct field chart_fields[] = {
    FIELD(struct chart_query, name, &type_name, REQUIRED | IN_PATH, "The species."),
    FILTER_FIELDS(struct chart_query),
    FIELDS_END,
};

static const char *shortened(struct arena *arena, const char *text, size_t max)
{
    return summary_of(arena, &(struct node){NODE_TEXT, .text = span_of(text)}, max);
}

static struct problem get_chart(struct call *call, const void *input, void *output UNUSED)
{
    const struct chart_query *query = input;
    struct timeline timeline;
    TRY(filter_timeline(call, &query->filter, SERIES_POPULATION, &timeline));
    const struct series_row row = timeline_find(&timeline, &query->name);
    const struct distribution distribution =
        census_distribution(call->app->census, &query->filter.slice, &query->name, call->arena);
    int64_t population = 0;
    for (size_t i = 0; i < distribution.count; i++)
        population += distribution.items[i].population;
    /* An unknown species still gets a picture, since a forum would show a broken image otherwise.
     */
    const bool known = census_knows_species(call->app->census, call->reader, &query->name);
    if (!known)
        call->request->reply.status = 404;

    const struct view view = page_start(call, "embed", row.subject.shown);
    view_text(view, "short_title", shortened(call->arena, row.subject.shown, MAX_TITLE_CHARACTERS));
    const char *notice = app_settings(call->app)->portal.notice;
    view_text(view, "short_notice",
              notice ? shortened(call->arena, notice, MAX_NOTICE_CHARACTERS) : NULL);
    view_flag(view, "known", known);
    view_count(view, "population", population);
    view_text(view, "period", filter_period(call->arena, &query->filter));
    const struct series series = timeline_read(&timeline, &row);
    struct chart chart = {"chart", "Population", &timeline, SCALE_AMOUNT};
    if (known)
        chart_add_population(&chart, row.subject.shown, &series);
    chart_show(view, &chart);
    return page_render(call, "embeds/chart.svg", view);
}

struct badge_query {
    struct slice slice;
};

static const struct field badge_fields[] = {
    SLICE_FIELDS(struct badge_query),
    COUNTRY_FIELD(struct badge_query),
    FIELDS_END,
};

static struct problem get_badge(struct call *call, const void *input, void *output UNUSED)
{
    const struct badge_query *query = input;
    const char *count =
        view_grouped(call->arena, peers_count(call->app->peers, &query->slice, call->caller->now));
    int64_t width = 0;
    for (const char *character = count; *character; character++)
        width += *character == ',' ? 4 : 7;

    const struct view view = page_start(call, "embed", "Peers online");
    view_text(view, "count", count);
    view_integer(view, "count_x", BADGE_LABEL_WIDTH + BADGE_PADDING);
    view_integer(view, "count_width", width);
    view_integer(view, "width", BADGE_LABEL_WIDTH + width + 2 * BADGE_PADDING);
    return page_render(call, "embeds/badge.svg", view);
}

const struct operation embed_operations[] = {
    {
        PAGE("/charts/species/{name}.svg", "species_chart"),
        .summary = "Get a species' population as a chart",
        .example = "/charts/species/Mossback.svg?range=week",
        .media_type = MEDIA_SVG,
        .input = TYPE(OBJECT_OF(struct chart_query, "query", chart_fields)),
        .run = get_chart,
    },
    {
        PAGE("/badges/peers.svg", "peers_badge"),
        .summary = "Get the number of peers online as a badge",
        .media_type = MEDIA_SVG,
        .input = TYPE(OBJECT_OF(struct badge_query, "query", badge_fields)),
        .run = get_badge,
    },
    OPERATIONS_END,
};
