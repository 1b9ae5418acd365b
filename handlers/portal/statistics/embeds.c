/* Pictures for other sites to embed. Each stands alone, with its styles inside it. */

#include "base/text/utf8.h"
#include "handlers/portal/operations.h"
#include "handlers/portal/picture.h"
#include "handlers/portal/statistics/species_view.h"
#include "handlers/render/chart.h"
#include "handlers/wire/summary.h"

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

static struct problem get_chart(struct call *call, const void *input, void *output UNUSED)
{
    const struct chart_query *query = input;
    /* History is not kept by country, and the figure must be of the same scope as the line. */
    struct filter filter = query->filter;
    filter.slice.country = 0;
    struct species_view species_view;
    TRY(species_view_open(call, &filter, &species_view));
    struct species_details details;
    /* An unknown species still gets a picture, since a forum would show a broken image otherwise.
     */
    const bool known = species_view_find(&species_view, &query->name, &details);
    if (!known)
        call->request->reply.status = 404;

    const char *name = known ? details.species.name.shown : query->name.shown;
    const char *notice = app_settings(call->app)->portal.notice;
    const char *scope = filter_scope(call, &filter.slice);
    const struct view view = page_start(call, "embed", name);
    view_text(view, "short_title", summary_of_text(call->arena, name, MAX_TITLE_CHARACTERS));
    view_text(view, "short_notice",
              notice ? summary_of_text(call->arena, notice, MAX_NOTICE_CHARACTERS) : NULL);
    view_flag(view, "known", known);
    view_flag(view, "past", species_view.scope.past);
    view_count(view, "population", details.species.population);
    view_text(view, "period", filter_period(call->arena, &filter));
    view_flag(view, "dated", filter.from || filter.to);
    view_text(view, "scope", scope);
    const struct series series = timeline_read(&species_view.timeline, &details.species.series);
    struct chart chart = {"chart", "Population", &species_view.timeline, SCALE_AMOUNT};
    if (known)
        chart_add_population(&chart, name, &series);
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

/* Adds a third part to the badge, from `left` on, that names what was counted. */
static void show_badge_scope(struct view view, const char *scope, int64_t left)
{
    int64_t width = 0;
    for (struct span rest = span_of(scope ? scope : ""); rest.length;) {
        uint32_t character;
        const size_t step = utf8_next(rest, &character);
        width += step > 2 ? 11 : 6; /* East Asian characters are about twice as wide */
        rest = (struct span){rest.data + step, rest.length - step};
    }
    view_text(view, "scope", scope);
    view_integer(view, "scope_x", left - 2);
    view_integer(view, "scope_width", width);
    view_integer(view, "full_width", scope ? left + width + BADGE_PADDING : left);
}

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
    show_badge_scope(view, filter_scope(call, &query->slice),
                     BADGE_LABEL_WIDTH + width + 2 * BADGE_PADDING);
    return page_render(call, "embeds/badge.svg", view);
}

const struct operation embed_operations[] = {
    {
        PICTURE("/charts/species/{name}.svg", "species_chart"),
        .summary = "Get a species' population as a chart",
        .example = "/charts/species/Mossback.svg?range=week",
        .media_type = MEDIA_SVG,
        .input = TYPE(OBJECT_OF(struct chart_query, "query", chart_fields)),
        .run = get_chart,
    },
    {
        PICTURE("/badges/peers.svg", "peers_badge"),
        .summary = "Get the number of peers online as a badge",
        .media_type = MEDIA_SVG,
        .input = TYPE(OBJECT_OF(struct badge_query, "query", badge_fields)),
        .run = get_badge,
    },
    OPERATIONS_END,
};
