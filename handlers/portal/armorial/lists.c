/* /armorial: the lists, with search, rankings and the day's featured character. */
#include "base/random.h"
#include "handlers/api/armorial/common.h"
#include "handlers/portal/armorial/common.h"
#include "handlers/wire/summary.h"

#define USUAL_RANKING "level"

enum {
    MAX_COLUMNS = 3,
    MAX_RANKINGS_OFFERED = 40,
    /* The featured character is one of the best so many. */
    FEATURED_AMONG = 50,
};

struct roll_query {
    struct name q;
    const char *sort;
    int64_t page;
};

static const struct field query_fields[] = {
    FIELD(struct roll_query, q, &type_name, OPTIONAL),
    FIELD(struct roll_query, sort, &type_text, OPTIONAL),
    PAGE_FIELD(struct roll_query),
    FIELDS_END,
};

struct roll {
    struct call *call;
    struct object_search search;
    struct properties rankings;
    ARRAY_OF(const char *) columns;
};

static enum object_kind kind_of(const struct call *call)
{
    enum object_kind kind = OBJECT_KINDS - 1;
    while (kind != KIND_CHARACTER && !strstr(call->operation->path, armorial_words(kind)->plural))
        kind--;
    return kind;
}

static void add_tabs(const struct roll *roll, struct view view)
{
    const struct view tabs = view_list(view, "tabs");
    for (enum object_kind kind = 0; kind < OBJECT_KINDS; kind++) {
        const size_t count = armorial_count(roll->call->app->armorial, kind);
        if (kind == KIND_PLACE && !count && kind != roll->search.kind)
            continue;
        const char *plural = armorial_words(kind)->plural;
        const struct view tab = view_item(tabs);
        view_text(tab, "label", summary_label(view.arena, plural));
        view_text(tab, "path", kind == KIND_CHARACTER ? NULL : plural);
        view_count(tab, "count", (int64_t)count);
        view_flag(tab, "current", kind == roll->search.kind);
    }
}

static bool is_sorted_by(const struct roll *roll, const char *property)
{
    const char *sort = roll->search.sort;
    return sort && property ? strcmp(sort, property) == 0 : sort == property;
}

/* A position or a limit can be ranked by, but says little in a list. */
static bool is_telling(const char *property)
{
    const char *ending = strrchr(property, '_');
    return property[1] && !(ending && strcmp(ending, "_max") == 0);
}

/* The level, what the list is sorted by, and then other numbers while there is room. */
static void choose_columns(struct roll *roll)
{
    struct arena *arena = roll->call->arena;
    if (properties_get(&roll->rankings, USUAL_RANKING).kind)
        *ARENA_PUSH(arena, roll->columns) = USUAL_RANKING;
    if (roll->search.sort && !is_sorted_by(roll, USUAL_RANKING))
        *ARENA_PUSH(arena, roll->columns) = roll->search.sort;
    for (size_t i = 0; i < roll->rankings.count && roll->columns.count < MAX_COLUMNS; i++) {
        const char *property = roll->rankings.items[i].name;
        if (is_telling(property) && !is_sorted_by(roll, property) &&
            strcmp(property, USUAL_RANKING) != 0)
            *ARENA_PUSH(arena, roll->columns) = property;
    }
}

/* A column's head, or a ranking's link. With no property, the name's. */
static void add_order(const struct roll *roll, struct view view, const char *property)
{
    const bool current = is_sorted_by(roll, property);
    const bool descending = roll->search.descending;
    const char *name = property ? property : "name";
    const char *reversed = arena_format(view.arena, "-%s", name);
    view_text(view, "label", summary_label(view.arena, name));
    view_text(view, "order", !current ? NULL : descending ? "descending" : "ascending");
    view_text(view, "best_first", page_query(roll->call, "sort,page", "sort", reversed));
    view_text(view, "query",
              page_query(roll->call, "sort,page", "sort",
                         (current ? !descending : property != NULL) ? reversed : name));
}

static void add_orders(const struct roll *roll, struct view view)
{
    add_order(roll, view_object(view, "by_name"), NULL);
    const struct view columns = view_list(view, "columns");
    for (size_t i = 0; i < roll->columns.count; i++) {
        const struct view column = view_item(columns);
        add_order(roll, column, roll->columns.items[i]);
        view_flag(column, "is_extra", i && !is_sorted_by(roll, roll->columns.items[i]));
    }
    const struct view rankings = view_list(view, "rankings");
    for (size_t i = 0; i < MIN(roll->rankings.count, MAX_RANKINGS_OFFERED); i++)
        add_order(roll, view_item(rankings), roll->rankings.items[i].name);
    view_flag(view, "has_rankings", roll->rankings.count);
}

static void add_row(const struct roll *roll, struct view row, const struct object *object)
{
    struct armorial *armorial = roll->call->app->armorial;
    armorial_add_object(roll->call, row, object);
    const size_t rank = roll->search.sort ? armorial_rank(armorial, object, roll->search.sort) : 0;
    view_text(row, "rank", rank ? view_grouped(row.arena, (int64_t)rank) : NULL);
    if (object->kind == KIND_HOUSEHOLD)
        view_count(row, "members",
                   (int64_t)armorial_members(armorial, row.arena, object, 0, 0).total);
    const struct view cells = view_list(row, "cells");
    for (size_t i = 0; i < roll->columns.count; i++) {
        const char *property = roll->columns.items[i];
        const struct view cell = view_item(cells);
        view_text(cell, "value",
                  armorial_cell(row.arena, properties_get(&object->properties, property)));
        view_flag(cell, "is_extra", i && !is_sorted_by(roll, property));
    }
}

static void add_featured(const struct roll *roll, struct view view)
{
    struct call *call = roll->call;
    const struct value ranked = properties_get(&roll->rankings, USUAL_RANKING);
    const size_t among = ranked.kind ? MIN((size_t)ranked.integer, FEATURED_AMONG)
                                     : armorial_count(call->app->armorial, KIND_CHARACTER);
    const uint64_t day = (uint64_t)(call->caller->now.wall / DAY);
    const struct object_search search = {.sort = ranked.kind ? USUAL_RANKING : NULL,
                                         .descending = true,
                                         .skip = random_mix(day) % MAX(among, 1),
                                         .limit = 1};
    struct object_page found;
    if (armorial_search(call->app->armorial, call->arena, &search, &found).code ||
        !found.objects.count)
        return;
    const struct object *character = &found.objects.items[0];
    const struct view featured = view_object(view, "featured");
    const struct card card = armorial_add_object(call, featured, character);
    view_text(featured, "summary", card_summary(call->arena, &card));
    view_text(featured, "description",
              card_word(call->arena, properties_get(&character->properties, "description")));
}

/* Counts first, because a page past the end is the last. */
static struct problem find_page(struct roll *roll, struct view view, int64_t page,
                                struct object_page *listing)
{
    struct call *call = roll->call;
    TRY(armorial_search(call->app->armorial, call->arena, &roll->search, listing));
    roll->search.skip = page_add_pager(call, view, page, listing->total, ROWS_ON_A_PAGE);
    roll->search.limit = ROWS_ON_A_PAGE;
    return armorial_search(call->app->armorial, call->arena, &roll->search, listing);
}

static struct problem show_roll(struct call *call, const void *input, void *output UNUSED)
{
    const struct roll_query *query = input;
    const enum object_kind kind = kind_of(call);
    const struct kind_words *words = armorial_words(kind);
    struct roll roll = {call,
                        {.kind = kind, .prefix = query->q.key},
                        armorial_rankings(call->app->armorial, call->arena, kind)};
    const bool usually_ranked = !query->q.key && properties_get(&roll.rankings, USUAL_RANKING).kind;
    TRY(armorial_parse_sort(call->arena,
                            !query->sort && usually_ranked ? "-" USUAL_RANKING : query->sort,
                            &roll.search));
    const struct view view =
        armorial_start_page(call, kind ? summary_label(call->arena, words->plural) : "Armorial");
    struct object_page listing;
    TRY(find_page(&roll, view, query->page, &listing));

    choose_columns(&roll);
    add_tabs(&roll, view);
    add_orders(&roll, view);
    view_text(view, "q", query->q.shown);
    view_text(view, "sort", query->sort);
    view_text(view, "plural", words->plural);
    view_flag(view, arena_format(call->arena, "of_%s", words->plural), true);
    view_flag(view, "is_ranking", roll.search.sort);
    view_flag(view, "has_rows", listing.objects.count);
    view_amount(view, "found", (int64_t)listing.total, words->singular, words->plural);
    const struct view rows = view_list(view, "rows");
    for (size_t i = 0; i < listing.objects.count; i++)
        add_row(&roll, view_item(rows), &listing.objects.items[i]);
    if (kind == KIND_CHARACTER && !query->q.key)
        add_featured(&roll, view);
    view_flag(view, "has_aside", roll.rankings.count || node_find(view.node, "featured"));
    return page_render(call, "armorial/roll", view);
}

#define ROLL(route, operation_name) \
    { \
        PAGE(route, operation_name), \
            .input = TYPE(OBJECT_OF(struct roll_query, "query", query_fields)), .run = show_roll \
    }

const struct operation roll_operations[] = {
    ROLL("/armorial", "armorial_page"),
    ROLL("/armorial/characters", "characters_page"),
    ROLL("/armorial/households", "households_page"),
    ROLL("/armorial/items", "items_page"),
    ROLL("/armorial/creatures", "creatures_page"),
    ROLL("/armorial/places", "places_page"),
    OPERATIONS_END,
};
