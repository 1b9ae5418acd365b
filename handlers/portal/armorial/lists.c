/* /armorial: the lists, with search, rankings and the day's featured character. */
#include "base/random.h"
#include "handlers/api/armorial/common.h"
#include "handlers/portal/armorial/common.h"
#include "handlers/wire/summary.h"

#define DEFAULT_RANKING "level"

enum {
    MAX_COLUMNS = 3,
    MAX_RANKINGS_OFFERED = 40,
    /* The featured character is one of the best so many. */
    FEATURED_AMONG = 50,
};

struct object_list_query {
    struct name q;
    const char *sort;
    int64_t page;
};

static const struct field query_fields[] = {
    FIELD(struct object_list_query, q, &type_name, OPTIONAL),
    FIELD(struct object_list_query, sort, &type_text, OPTIONAL),
    PAGE_FIELD(struct object_list_query),
    FIELDS_END,
};

struct object_list {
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

static void add_tabs(const struct object_list *list, struct view view)
{
    const struct view tabs = view_list(view, "tabs");
    for (enum object_kind kind = 0; kind < OBJECT_KINDS; kind++) {
        const size_t count = armorial_count(list->call->app->armorial, kind);
        if (kind == KIND_PLACE && !count && kind != list->search.kind)
            continue;
        const char *plural = armorial_words(kind)->plural;
        const struct view tab = view_item(tabs);
        view_text(tab, "label", summary_label(view.arena, plural));
        view_text(tab, "path", kind == KIND_CHARACTER ? NULL : plural);
        view_count(tab, "count", (int64_t)count);
        view_flag(tab, "current", kind == list->search.kind);
    }
}

static bool is_sorted_by(const struct object_list *list, const char *property)
{
    const char *sort = list->search.sort;
    return sort && property ? strcmp(sort, property) == 0 : sort == property;
}

/* A position or a limit can be ranked by, but says little in a list. */
static bool is_telling(const char *property)
{
    const char *ending = strrchr(property, '_');
    return property[1] && !(ending && strcmp(ending, "_max") == 0);
}

/* The level, what the list is sorted by, and then other numbers while there is room. */
static void choose_columns(struct object_list *list)
{
    struct arena *arena = list->call->arena;
    if (properties_get(&list->rankings, DEFAULT_RANKING).kind)
        *ARENA_PUSH(arena, list->columns) = DEFAULT_RANKING;
    if (list->search.sort && !is_sorted_by(list, DEFAULT_RANKING))
        *ARENA_PUSH(arena, list->columns) = list->search.sort;
    for (size_t i = 0; i < list->rankings.count && list->columns.count < MAX_COLUMNS; i++) {
        const char *property = list->rankings.items[i].name;
        if (is_telling(property) && !is_sorted_by(list, property) &&
            strcmp(property, DEFAULT_RANKING) != 0)
            *ARENA_PUSH(arena, list->columns) = property;
    }
}

/* A column's head, or a ranking's link. With no property, the name's. */
static void add_order(const struct object_list *list, struct view view, const char *property)
{
    const bool current = is_sorted_by(list, property);
    const bool descending = list->search.descending;
    const char *name = property ? property : "name";
    const char *reversed = arena_format(view.arena, "-%s", name);
    view_text(view, "label", summary_label(view.arena, name));
    view_text(view, "order", !current ? NULL : descending ? "descending" : "ascending");
    view_text(view, "best_first", page_query(list->call, "sort,page", "sort", reversed));
    view_text(view, "query",
              page_query(list->call, "sort,page", "sort",
                         (current ? !descending : property != NULL) ? reversed : name));
}

static void add_orders(const struct object_list *list, struct view view)
{
    add_order(list, view_object(view, "by_name"), NULL);
    const struct view columns = view_list(view, "columns");
    for (size_t i = 0; i < list->columns.count; i++) {
        const struct view column = view_item(columns);
        add_order(list, column, list->columns.items[i]);
        view_flag(column, "is_extra", i && !is_sorted_by(list, list->columns.items[i]));
    }
    const struct view rankings = view_list(view, "rankings");
    for (size_t i = 0; i < MIN(list->rankings.count, MAX_RANKINGS_OFFERED); i++)
        add_order(list, view_item(rankings), list->rankings.items[i].name);
    view_flag(view, "has_rankings", list->rankings.count);
}

static void add_row(const struct object_list *list, struct view row, const struct object *object)
{
    struct armorial *armorial = list->call->app->armorial;
    armorial_add_object(list->call, row, object);
    const size_t rank = list->search.sort ? armorial_rank(armorial, object, list->search.sort) : 0;
    view_text(row, "rank", rank ? view_grouped(row.arena, (int64_t)rank) : NULL);
    if (object->kind == KIND_HOUSEHOLD)
        view_count(row, "members",
                   (int64_t)armorial_members(armorial, row.arena, object, 0, 0).total);
    const struct view cells = view_list(row, "cells");
    for (size_t i = 0; i < list->columns.count; i++) {
        const char *property = list->columns.items[i];
        const struct view cell = view_item(cells);
        view_text(cell, "value",
                  armorial_cell(row.arena, properties_get(&object->properties, property)));
        view_flag(cell, "is_extra", i && !is_sorted_by(list, property));
    }
}

static void add_featured(const struct object_list *list, struct view view)
{
    struct call *call = list->call;
    const struct value ranked = properties_get(&list->rankings, DEFAULT_RANKING);
    const size_t among = ranked.kind ? MIN((size_t)ranked.integer, FEATURED_AMONG)
                                     : armorial_count(call->app->armorial, KIND_CHARACTER);
    const uint64_t day = (uint64_t)(call->caller->now.wall / DAY);
    const struct object_search search = {.sort = ranked.kind ? DEFAULT_RANKING : NULL,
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
    view_text(
        featured, "description",
        card_format_value(call->arena, properties_get(&character->properties, "description")));
}

/* Counts first, because a page past the end is the last. */
static struct problem find_page(struct object_list *list, struct view view, int64_t page,
                                struct object_page *listing)
{
    struct call *call = list->call;
    TRY(armorial_search(call->app->armorial, call->arena, &list->search, listing));
    list->search.skip = page_add_pager(call, view, page, listing->total, ROWS_PER_PAGE);
    list->search.limit = ROWS_PER_PAGE;
    return armorial_search(call->app->armorial, call->arena, &list->search, listing);
}

static struct problem show_list(struct call *call, const void *input, void *output UNUSED)
{
    const struct object_list_query *query = input;
    const enum object_kind kind = kind_of(call);
    const struct kind_words *words = armorial_words(kind);
    struct object_list list = {call,
                               {.kind = kind, .prefix = query->q.key},
                               armorial_rankings(call->app->armorial, call->arena, kind)};
    const bool ranked_by_default =
        !query->q.key && properties_get(&list.rankings, DEFAULT_RANKING).kind;
    TRY(armorial_parse_sort(call->arena,
                            !query->sort && ranked_by_default ? "-" DEFAULT_RANKING : query->sort,
                            &list.search));
    const struct view view =
        armorial_start_page(call, kind ? summary_label(call->arena, words->plural) : "Armorial");
    struct object_page listing;
    TRY(find_page(&list, view, query->page, &listing));

    choose_columns(&list);
    add_tabs(&list, view);
    add_orders(&list, view);
    view_text(view, "q", query->q.shown);
    view_text(view, "sort", query->sort);
    view_text(view, "plural", words->plural);
    view_flag(view, arena_format(call->arena, "of_%s", words->plural), true);
    view_flag(view, "is_ranking", list.search.sort);
    view_flag(view, "has_rows", listing.objects.count);
    view_amount(view, "found", (int64_t)listing.total, words->singular, words->plural);
    const struct view rows = view_list(view, "rows");
    for (size_t i = 0; i < listing.objects.count; i++)
        add_row(&list, view_item(rows), &listing.objects.items[i]);
    if (kind == KIND_CHARACTER && !query->q.key)
        add_featured(&list, view);
    view_flag(view, "has_aside", list.rankings.count || node_find(view.node, "featured"));
    return page_render(call, "armorial/roll", view);
}

#define LIST_PAGE(route, operation_name) \
    { \
        PAGE(route, operation_name), \
            .input = TYPE(OBJECT_OF(struct object_list_query, "query", query_fields)), \
            .run = show_list \
    }

const struct operation roll_operations[] = {
    LIST_PAGE("/armorial", "armorial_page"),
    LIST_PAGE("/armorial/characters", "characters_page"),
    LIST_PAGE("/armorial/households", "households_page"),
    LIST_PAGE("/armorial/items", "items_page"),
    LIST_PAGE("/armorial/creatures", "creatures_page"),
    LIST_PAGE("/armorial/places", "places_page"),
    OPERATIONS_END,
};
