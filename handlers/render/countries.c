#include "handlers/render/countries.h"

#include "base/types/place.h"

#include <math.h>

enum {
    SHADES = 5,
};

struct countries countries_read(struct arena *arena, struct span lines)
{
    struct countries countries = {0};
    for (struct span line; span_split(&lines, '\n', &line);) {
        struct span code;
        struct span name;
        struct span kind;
        if (!span_split(&line, '\t', &code) || !place_country(code) ||
            !span_split(&line, '\t', &name) || !span_split(&line, '\t', &kind))
            continue;
        *ARENA_PUSH(arena, countries) =
            (struct country){place_country(code), arena_copy(arena, name.data, name.length),
                             arena_copy(arena, line.data, line.length), span_is(kind, "dot")};
    }
    return countries;
}

const char *countries_name(const struct countries *countries, struct arena *arena, uint16_t code)
{
    for (size_t i = 0; i < countries->count; i++)
        if (countries->items[i].code == code)
            return countries->items[i].name;
    char letters[PLACE_COUNTRY_SIZE];
    return code ? arena_text(arena, place_country_code(code, letters)) : "Unknown";
}

static struct country_figure *figure_of(const struct country_figures *figures, uint16_t code)
{
    for (size_t i = 0; i < figures->count; i++)
        if (figures->items[i].code == code)
            return &figures->items[i];
    return NULL;
}

void countries_add(struct arena *arena, struct country_figures *figures,
                   struct country_figure figure)
{
    struct country_figure *sum = figure_of(figures, figure.code);
    if (!sum)
        sum = ARENA_PUSH(arena, *figures);
    *sum = (struct country_figure){figure.code, sum->amount + figure.amount,
                                   sum->peers + figure.peers};
}

static int largest_first(const void *first, const void *second)
{
    const struct country_figure *a = first;
    const struct country_figure *b = second;
    return a->amount != b->amount ? ORDER(b->amount, a->amount) : ORDER(a->code, b->code);
}

static void add_shapes(const struct countries *countries, struct view map,
                       const struct country_figures *figures)
{
    int64_t max = 0;
    for (size_t i = 0; i < figures->count; i++)
        max = figures->items[i].code ? MAX(max, figures->items[i].amount) : max;
    view_text(map, "most", max ? view_grouped(map.arena, max) : NULL);

    const struct view shapes = view_list(map, "shapes");
    for (const struct country *country = countries->items;
         country < countries->items + countries->count; country++) {
        const struct country_figure *figure = figure_of(figures, country->code);
        if (!country->outline[0] || (country->is_dot && !figure))
            continue;
        const struct view shape = view_item(shapes);
        view_text(shape, "name", country->name);
        view_text(shape, "outline", country->outline);
        view_text(shape, "amount", figure ? view_grouped(map.arena, figure->amount) : NULL);
        /* The shade follows the square root of the amount. On a linear scale, one large country
         * would put all the others in the lightest shade. */
        view_integer(shape, "shade",
                     figure ? (int64_t)ceil(SHADES * sqrt((double)figure->amount / (double)max))
                            : 0);
    }
}

void countries_show(const struct countries *countries, struct view view,
                    struct country_figures *figures, const char *unit)
{
    memory_sort(figures->items, figures->count, sizeof *figures->items, largest_first);
    const struct view map = view_object(view, "map");
    view_text(map, "unit", unit);
    add_shapes(countries, map, figures);

    int64_t total = 0;
    int64_t known = 0;
    for (size_t i = 0; i < figures->count; i++) {
        total += figures->items[i].amount;
        known += figures->items[i].code != 0;
    }
    view_integer(map, "known", known);
    view_amount(map, "countries", known, "country", "countries");
    const struct view rows = view_list(map, "rows");
    for (size_t i = 0; i < figures->count; i++) {
        const struct country_figure *figure = &figures->items[i];
        const struct view row = view_item(rows);
        view_text(row, "name", countries_name(countries, view.arena, figure->code));
        view_count(row, "amount", figure->amount);
        view_count(row, "peers", figure->peers);
        view_format(row, "share", "%.1f", 100 * (double)figure->amount / (double)total);
    }
}
