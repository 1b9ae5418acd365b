/* Up to eight species on one chart. */
#include "base/text/escape.h"
#include "handlers/portal/operations.h"
#include "handlers/portal/statistics/species_view.h"
#include "handlers/render/chart.h"

enum {
    SHOWN_UNASKED = 3,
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

struct lineup {
    struct ranked_species species[CHART_COLOURS];
    struct name names[CHART_COLOURS];
    size_t count;
};

static bool has(const struct lineup *lineup, const struct ranked_species *one)
{
    for (size_t i = 0; i < lineup->count; i++)
        if (strcmp(lineup->names[i].key, one->name.key) == 0)
            return true;
    return false;
}

static void add(struct lineup *lineup, const struct ranked_species *one)
{
    if (has(lineup, one))
        return;
    lineup->species[lineup->count] = *one;
    lineup->names[lineup->count++] = one->name;
}

static const char *query_without(struct call *call, const struct lineup *lineup, size_t dropped)
{
    struct buffer query = {0};
    buffer_add_text(&query, filter_query(call));
    for (size_t i = 0; i < lineup->count; i++)
        if (i != dropped) {
            buffer_add_text(&query, query.length ? "&species=" : "?species=");
            escape_url(&query, span_of(lineup->names[i].shown));
        }
    return view_take(call->arena, &query);
}

static void show_lineup(const struct species_view *species_view, struct view view,
                        const struct lineup *lineup)
{
    struct call *call = species_view->call;
    struct chart chart = {"population_chart", "Population", &species_view->timeline, SCALE_AMOUNT,
                          filter_data_link(call, species_view->filter, &species_view->timeline,
                                           lineup->names, lineup->count)};
    const struct view rows = view_list(view, "rows");
    for (size_t i = 0; i < lineup->count; i++) {
        const struct ranked_species *one = &lineup->species[i];
        const struct series series = timeline_read(&species_view->timeline, &one->series);
        chart_add_population(&chart, one->name.shown, &series);
        const struct view row = view_item(rows);
        species_view_show(species_view, row, one);
        species_view_show_change(row, species_view_change(species_view, one));
        view_format(row, "style", "s%zu", i);
        view_text(row, "without", query_without(call, lineup, i));
    }
    chart_show(view, &chart);
    view_flag(view, "has_rows", lineup->count);
    view_flag(view, "is_full", lineup->count == CHART_COLOURS);
    view_flag(view, "can_remove", lineup->count > 1);

    const struct view offers = view_list(view, "offers");
    for (size_t i = 0; i < MIN(species_view->ranking.species.count, MAX_OFFERED); i++)
        if (!has(lineup, &species_view->ranking.species.items[i]))
            view_text(offers, NULL, species_view->ranking.species.items[i].name.shown);
}

static struct problem get_comparison(struct call *call, const void *input, void *output UNUSED)
{
    const struct compare_query *query = input;
    struct species_view species_view;
    TRY(species_view_read(call, &query->filter, &species_view));
    struct lineup lineup = {0};
    for (size_t i = 0; i < query->species.count; i++) {
        const struct ranked_species *one =
            species_view_find(&species_view, &query->species.items[i]);
        if (!one)
            return NO_PROBLEM;
        add(&lineup, one);
    }
    for (int64_t i = 0;
         !query->species.count && i < MIN(species_view.ranking.living, SHOWN_UNASKED); i++)
        add(&lineup, &species_view.ranking.species.items[i]);

    const struct view view = page_start(call, "compare", "Compare species");
    filter_show(call, view, &query->filter);
    page_add_hidden(call, view, "species");
    show_lineup(&species_view, view, &lineup);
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
