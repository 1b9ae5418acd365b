/* /armorial: the lists, with search, rankings and the day's featured character. */
#include "base/random.h"
#include "handlers/api/armorial/common.h"
#include "handlers/portal/armorial/common.h"
#include "handlers/wire/summary.h"

enum {
    /* The featured character is one of this many at the top of the default ranking. */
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
    struct offered_rankings offered;
    struct property_names columns;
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

/* Returns the names, followed by the property that the list is sorted by if they lack it. */
static struct property_names with_sort(const struct object_list *list,
                                       const struct property_names *names)
{
    struct property_names all = {0};
    bool has_sort = !list->search.sort;
    for (size_t i = 0; i < names->count; i++) {
        *ARENA_PUSH(list->call->arena, all) = names->items[i];
        has_sort |= is_sorted_by(list, names->items[i]);
    }
    if (!has_sort)
        *ARENA_PUSH(list->call->arena, all) = list->search.sort;
    return all;
}

/* A narrow screen shows one column: the one that the list is sorted by, or else the first. */
static bool is_extra(const struct object_list *list, size_t column)
{
    return list->search.sort ? !is_sorted_by(list, list->columns.items[column]) : column > 0;
}

/* Adds the links of a column's heading or of a ranking. A NULL property stands for the name. */
static void add_order(const struct object_list *list, struct view view, const char *property)
{
    const bool current = is_sorted_by(list, property);
    const bool descending = list->search.descending;
    const char *name = property ? property : "name";
    const char *best_first = property ? armorial_best_first(list->call, property) : name;
    const char *reversed = descending ? name : arena_format(view.arena, "-%s", name);
    view_text(view, "label", summary_label(view.arena, name));
    view_text(view, "order", !current ? NULL : descending ? "descending" : "ascending");
    view_text(view, "best_first", page_query(list->call, "sort,page", "sort", best_first));
    view_text(view, "query",
              page_query(list->call, "sort,page", "sort", current ? reversed : best_first));
}

static void add_orders(const struct object_list *list, struct view view)
{
    add_order(list, view_object(view, "by_name"), NULL);
    const struct view columns = view_list(view, "columns");
    for (size_t i = 0; i < list->columns.count; i++) {
        const struct view column = view_item(columns);
        add_order(list, column, list->columns.items[i]);
        view_flag(column, "is_extra", is_extra(list, i));
    }
    const struct view rankings = view_list(view, "rankings");
    const struct property_names *offered = &list->offered.rankings;
    for (size_t i = 0; i < offered->count; i++)
        add_order(list, view_item(rankings), offered->items[i]);
    view_flag(view, "has_rankings", offered->count);
}

static void add_row(const struct object_list *list, struct view row, const struct object *object)
{
    struct armorial *armorial = list->call->app->armorial;
    armorial_add_object(list->call, row, object);
    const struct object_search *search = &list->search;
    const size_t rank =
        search->sort ? armorial_standing(armorial, object, search->sort, search->descending).rank
                     : 0;
    view_text(row, "rank", rank ? view_grouped(row.arena, (int64_t)rank) : NULL);
    if (object->kind == KIND_HOUSEHOLD)
        view_count(
            row, "members",
            (int64_t)armorial_members(armorial, row.arena, object, KIND_CHARACTER, 0, 0).total);
    const struct view cells = view_list(row, "cells");
    for (size_t i = 0; i < list->columns.count; i++) {
        const char *property = list->columns.items[i];
        const struct view cell = view_item(cells);
        view_text(cell, "value",
                  card_format_value(row.arena, properties_get(&object->properties, property)));
        view_flag(cell, "is_extra", is_extra(list, i));
    }
}

static void add_featured(const struct object_list *list, struct view view)
{
    struct call *call = list->call;
    struct armorial *armorial = call->app->armorial;
    const char *sort = list->offered.default_order;
    const size_t among =
        sort ? MIN(armorial_count_ranked(armorial, KIND_CHARACTER, sort), FEATURED_AMONG)
             : armorial_count(armorial, KIND_CHARACTER);
    const uint64_t day = (uint64_t)(call->caller->now.wall / DAY);
    const struct object_search search = {.sort = sort,
                                         .descending =
                                             !sort || armorial_more_is_better(armorial, sort),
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

/* A link to a ranking outlasts the ranking's last holder, and then lists the objects by name. */
static struct problem choose_order(struct object_list *list, struct view view,
                                   const struct object_list_query *query)
{
    struct call *call = list->call;
    struct object_search *search = &list->search;
    const char *default_order = query->q.key ? NULL : list->offered.default_order;
    const char *sort =
        !query->sort && default_order ? armorial_best_first(call, default_order) : query->sort;
    TRY(armorial_parse_sort(call->arena, sort, search));
    if (search->sort && !armorial_count_ranked(call->app->armorial, search->kind, search->sort)) {
        view_text(view, "empty_ranking", summary_label(call->arena, search->sort));
        search->sort = NULL;
        search->descending = false;
    }
    return NO_PROBLEM;
}

/* A page past the end stands for the last page. */
static struct problem find_page(struct object_list *list, struct view view, int64_t page,
                                struct object_page *listing)
{
    struct call *call = list->call;
    struct object_search *search = &list->search;
    search->skip = (size_t)(MAX(page, 1) - 1) * ROWS_PER_PAGE;
    TRY(armorial_search(call->app->armorial, call->arena, search, listing));
    const size_t skip = page_add_pager(call, view, page, listing->total, ROWS_PER_PAGE);
    if (skip == search->skip)
        return NO_PROBLEM;
    search->skip = skip;
    return armorial_search(call->app->armorial, call->arena, search, listing);
}

/* Offers the object that has exactly the name searched for, if it is on another page. */
static void add_exact_match(const struct object_list *list, struct view parent,
                            const struct name *name, const struct object_page *listing)
{
    struct call *call = list->call;
    const struct object *object =
        armorial_find(call->app->armorial, call->arena, list->search.kind, name);
    if (!object || strcmp(object->name.key, name->key) != 0)
        return;
    for (size_t i = 0; i < listing->objects.count; i++)
        if (strcmp(listing->objects.items[i].id, object->id) == 0)
            return;
    const struct view view = view_object(parent, "exact");
    view_text(view, "name", object->name.shown);
    view_text(view, "link", armorial_link(call->arena, object));
}

static struct problem show_list(struct call *call, const void *input, void *output UNUSED)
{
    const struct object_list_query *query = input;
    const enum object_kind kind = kind_of(call);
    const struct kind_words *words = armorial_words(kind);
    struct object_list list = {call,
                               {.kind = kind,
                                .text = query->q.shown,
                                .limit = ROWS_PER_PAGE,
                                .caller = call->token ? NULL : call->caller},
                               armorial_rankings(call->app->armorial, call->arena, kind)};
    const struct view view =
        armorial_start_page(call, kind ? summary_label(call->arena, words->plural) : "Armorial");
    TRY(choose_order(&list, view, query));
    struct object_page listing;
    TRY(find_page(&list, view, query->page, &listing));

    list.columns = with_sort(&list, &list.offered.columns);
    if (query->q.key)
        add_exact_match(&list, view, &query->q, &listing);
    view_flag(view, "is_estimate", listing.total_is_estimate);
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
    view_flag(view, "has_aside", list.offered.rankings.count || node_find(view.node, "featured"));
    return page_render(call, "armorial/roll", view);
}

#define LIST_PAGE(route, operation_name) \
    { \
        PAGE(route, operation_name), \
            .input = TYPE(OBJECT_OF(struct object_list_query, "query", query_fields)), \
            .run = show_list \
    }

const struct operation armorial_list_operations[] = {
    LIST_PAGE("/armorial", "armorial_page"),
    LIST_PAGE("/armorial/characters", "characters_page"),
    LIST_PAGE("/armorial/households", "households_page"),
    LIST_PAGE("/armorial/items", "items_page"),
    LIST_PAGE("/armorial/creatures", "creatures_page"),
    LIST_PAGE("/armorial/places", "places_page"),
    OPERATIONS_END,
};
