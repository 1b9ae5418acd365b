/* Up to eight species on one chart. */
#include "base/text/escape.h"
#include "handlers/portal/operations.h"
#include "handlers/portal/statistics/species_view.h"
#include "handlers/render/chart.h"

enum {
    DEFAULT_SPECIES = 3,
    MAX_OFFERED = 200,
};

struct compare_query {
    struct filter filter;
    ARRAY_OF(struct name) species;
};

static const struct field compare_fields[] = {
    FILTER_FIELDS(struct compare_query),
    FIELD(struct compare_query, species, TYPE(LIST_OF(&type_name), .max = CHART_COLOURS), OPTIONAL),
    FIELDS_END,
};

struct comparison {
    struct ranked_species species[CHART_COLOURS];
    struct name names[CHART_COLOURS];
    size_t count;
};

static bool is_compared(const struct comparison *comparison, const struct ranked_species *one)
{
    for (size_t i = 0; i < comparison->count; i++)
        if (strcmp(comparison->names[i].key, one->name.key) == 0)
            return true;
    return false;
}

static void add_species(struct comparison *comparison, const struct ranked_species *one)
{
    if (is_compared(comparison, one))
        return;
    comparison->species[comparison->count] = *one;
    comparison->names[comparison->count++] = one->name;
}

/* Returns the query of the comparison without its species number `dropped`, which may be none. */
static const char *query_without(struct call *call, const struct comparison *comparison,
                                 size_t dropped)
{
    struct buffer query = {0};
    buffer_add_text(&query, filter_query(call));
    for (size_t i = 0; i < comparison->count; i++)
        if (i != dropped) {
            buffer_add_text(&query, query.length ? "&species=" : "?species=");
            escape_url(&query, span_of(comparison->names[i].shown));
        }
    return view_take(call->arena, &query);
}

static void show_comparison(struct species_view *species_view, struct view view,
                            const struct comparison *comparison)
{
    struct call *call = species_view->call;
    struct chart chart = {"population_chart", "Population", &species_view->timeline, SCALE_AMOUNT,
                          filter_data_link(call, species_view->filter, &species_view->timeline,
                                           comparison->names, comparison->count)};
    const struct view rows = view_list(view, "rows");
    for (size_t i = 0; i < comparison->count; i++) {
        const struct ranked_species *one = &comparison->species[i];
        const struct series series = timeline_read(&species_view->timeline, &one->series);
        chart_add_population(&chart, one->name.shown, &series);
        const struct view row = view_item(rows);
        species_view_show(species_view, row, one);
        view_format(row, "style", "s%zu", i);
        view_text(row, "without", query_without(call, comparison, i));
    }
    chart_show(view, &chart);
    view_flag(view, "has_rows", comparison->count);
    view_flag(view, "is_full", comparison->count == CHART_COLOURS);
    view_flag(view, "can_remove", comparison->count > 1);

    const struct view offers = view_list(view, "offers");
    const struct ranking_page largest =
        species_view_read(species_view, &(struct ranking_query){RANKING_ALL, .limit = MAX_OFFERED});
    for (size_t i = 0; i < largest.species.count; i++)
        if (!is_compared(comparison, &largest.species.items[i]))
            view_text(offers, NULL, largest.species.items[i].name.shown);
}

/* Sends the reader on to an address that names the largest species, so that a link to what they see
 * keeps its meaning. Returns false if none is alive. */
static bool redirect_to_largest(struct species_view *species_view)
{
    struct call *call = species_view->call;
    const struct ranking_page largest =
        species_view_read(species_view, &(struct ranking_query){.limit = DEFAULT_SPECIES});
    if (!largest.species.count)
        return false;
    struct comparison comparison = {0};
    for (size_t i = 0; i < largest.species.count; i++)
        add_species(&comparison, &largest.species.items[i]);
    call->request->reply.status = 302;
    request_reply_header(call->request, "Location",
                         arena_format(call->arena, "%s/compare%s",
                                      app_settings(call->app)->server.public_url.path,
                                      query_without(call, &comparison, SIZE_MAX)));
    return true;
}

static struct problem get_comparison(struct call *call, const void *input, void *output UNUSED)
{
    const struct compare_query *query = input;
    struct species_view species_view;
    TRY(species_view_open(call, &query->filter, &species_view));
    if (!query->species.count && redirect_to_largest(&species_view))
        return NO_PROBLEM;

    const struct view view = page_start(call, "compare", "Compare species");
    const struct view unknown = view_list(view, "unknown");
    struct comparison comparison = {0};
    for (size_t i = 0; i < query->species.count; i++) {
        struct species_details details;
        if (species_view_find(&species_view, &query->species.items[i], &details)) {
            add_species(&comparison, &details.species);
            continue;
        }
        const struct view item = view_item(unknown);
        view_text(item, "typed", query->species.items[i].shown);
        species_view_suggest(&species_view, item, &query->species.items[i]);
    }
    const char *known = query_without(call, &comparison, SIZE_MAX);
    view_format(view, "with", "%s%cspecies=", known, known[0] ? '&' : '?');
    filter_show(call, view, &query->filter);
    page_add_hidden(call, view, "species");
    show_comparison(&species_view, view, &comparison);
    return page_render(call, "compare", view);
}

const struct operation compare_operations[] = {
    {
        PAGE("/compare", "compare"),
        .input = TYPE(OBJECT_OF(struct compare_query, "query", compare_fields)),
        .run = get_comparison,
    },
    OPERATIONS_END,
};
