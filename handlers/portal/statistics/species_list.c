/* The list of species: search, sort and paging. */
#include "handlers/portal/operations.h"
#include "handlers/portal/statistics/authors.h"
#include "handlers/portal/statistics/species_view.h"

enum {
    PAGE_SIZE = 50,
};

enum status {
    STATUS_LIVING,
    STATUS_EXTINCT,
    STATUS_ALL,
};

enum sort {
    SORT_POPULATION,
    SORT_NAME,
    SORT_PEERS,
    SORT_CHANGE,
    SORT_PEAK,
    SORT_FIRST_SEEN,
    SORT_LAST_SEEN,
    SORTS,
};

struct species_list_query {
    struct filter filter;
    struct name q;
    const int64_t *status;
    int64_t sort;
    const int64_t *order;
    int64_t page;
};

static const struct type status_type = {ONE_OF("living", "extinct", "all")};
static const struct type sort_type = {
    ONE_OF("population", "name", "peers", "change", "peak", "first_seen", "last_seen")};

static const struct field list_fields[] = {
    FILTER_FIELDS(struct species_list_query),
    FIELD(struct species_list_query, q, &type_name, OPTIONAL),
    FIELD(struct species_list_query, status, &status_type, OPTIONAL | BY_POINTER),
    FIELD(struct species_list_query, sort, &sort_type, OPTIONAL),
    FIELD(struct species_list_query, order, TYPE(ONE_OF("desc", "asc")), OPTIONAL | BY_POINTER),
    PAGE_FIELD(struct species_list_query),
    FIELDS_END,
};

struct sorted_species {
    const struct ranked_species *species;
    int64_t value;
    const char *key; /* when sorting by name */
    int sign;
};

static int in_order(const void *first, const void *second)
{
    const struct sorted_species *a = first;
    const struct sorted_species *b = second;
    const int order = a->key ? ORDER(strverscmp(a->key, b->key), 0) : ORDER(a->value, b->value);
    return order ? order * a->sign : ORDER(a->species, b->species);
}

static int64_t value_of(const struct species_view *species_view, const struct ranked_species *one,
                        int64_t sort)
{
    if (sort == SORT_CHANGE) {
        const struct population_change change = species_view_change(species_view, one);
        return change.after - change.before;
    }
    const int64_t values[SORTS] = {[SORT_POPULATION] = one->population,
                                   [SORT_PEERS] = one->peers,
                                   [SORT_PEAK] = one->peak,
                                   [SORT_FIRST_SEEN] = one->first_seen,
                                   [SORT_LAST_SEEN] = one->last_seen};
    return values[sort];
}

static bool has_status(const struct ranked_species *one, int64_t status)
{
    return status == STATUS_ALL ||
           (status == STATUS_LIVING ? one->population > 0 : !one->everywhere);
}

static void show_columns(struct call *call, struct view view, int64_t sorted, bool ascending)
{
    const struct view columns = view_object(view, "by");
    for (int64_t sort = 0; sort < SORTS; sort++) {
        const struct view column = view_object(columns, sort_type.choices[sort]);
        const bool next_ascending = sort == sorted ? !ascending : sort == SORT_NAME;
        view_format(column, "link", "%s&order=%s",
                    page_query(call, "page,sort,order", "sort", sort_type.choices[sort]),
                    next_ascending ? "asc" : "desc");
        view_text(column, "sorted", sort != sorted ? NULL : ascending ? "ascending" : "descending");
    }
}

static void show_statuses(struct call *call, struct view view, int64_t chosen,
                          const int64_t counts[STATUS_ALL + 1])
{
    static const char *const labels[] = {"Living", "Extinct", "All"};
    const struct view tabs = view_list(view, "statuses");
    for (int64_t status = 0; status <= STATUS_ALL; status++) {
        const struct view tab = view_item(tabs);
        view_text(tab, "label", labels[status]);
        view_count(tab, "count", counts[status]);
        view_text(tab, "link",
                  page_query(call, "page,status", "status", status_type.choices[status]));
        view_flag(tab, "current", status == chosen);
    }
}

static struct problem get_list(struct call *call, const void *input, void *output UNUSED)
{
    const struct species_list_query *query = input;
    struct species_view species_view;
    TRY(species_view_read(call, &query->filter, &species_view));
    /* Whoever searches wants to know what became of a species, even if it died out. */
    const int64_t status = query->status  ? *query->status
                           : query->q.key ? STATUS_ALL
                                          : STATUS_LIVING;
    const bool ascending = query->order ? *query->order : query->sort == SORT_NAME;

    ARRAY_OF(struct sorted_species) rows = {0};
    int64_t counts[STATUS_ALL + 1] = {0};
    for (size_t i = 0; i < species_view.ranking.species.count; i++) {
        const struct ranked_species *one = &species_view.ranking.species.items[i];
        if (query->q.key && !strstr(one->name.key, query->q.key))
            continue;
        for (int64_t each = 0; each <= STATUS_ALL; each++)
            counts[each] += has_status(one, each);
        if (has_status(one, status))
            *ARENA_PUSH(call->arena, rows) = (struct sorted_species){
                one, value_of(&species_view, one, query->sort),
                query->sort == SORT_NAME ? one->name.key : NULL, ascending ? 1 : -1};
    }
    memory_sort(rows.items, rows.count, sizeof *rows.items, in_order);

    const struct view view = page_start(call, "species", "Species");
    filter_show(call, view, &query->filter);
    view_text(view, "q", query->q.shown);
    view_flag(view, "only_extinct", status == STATUS_EXTINCT);
    view_flag(view, "has_rows", rows.count);
    page_add_hidden(call, view, "q,page");
    show_statuses(call, view, status, counts);
    show_columns(call, view, query->sort, ascending);
    const size_t first = page_add_pager(call, view, query->page, rows.count, PAGE_SIZE);
    const struct view list = view_list(view, "rows");
    for (size_t i = first; i < MIN(rows.count, first + PAGE_SIZE); i++) {
        const struct view item = view_item(list);
        species_view_show_trend(&species_view, item, rows.items[i].species);
        authors_show_credit(call, item, &rows.items[i].species->name);
    }
    return page_render(call, "species_list", view);
}

const struct operation species_list_operations[] = {
    {
        PAGE("/species", "species_list"),
        .input = TYPE(OBJECT_OF(struct species_list_query, "query", list_fields)),
        .run = get_list,
    },
    OPERATIONS_END,
};
