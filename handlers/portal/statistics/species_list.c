/* The list of species: search, sort and paging. */
#include "handlers/portal/operations.h"
#include "handlers/portal/statistics/authors.h"
#include "handlers/portal/statistics/species_view.h"

enum {
    PAGE_SIZE = 50,
};

struct species_list_query {
    struct filter filter;
    struct name q;
    const int64_t *status;
    int64_t sort;
    const int64_t *order;
    int64_t page;
};

/* In the order of enum ranking_status and enum ranking_sort. */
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

static void show_columns(struct call *call, struct view view, int64_t sorted, bool ascending)
{
    const struct view columns = view_object(view, "by");
    for (int64_t sort = 0; sort < RANKING_SORTS; sort++) {
        const struct view column = view_object(columns, sort_type.choices[sort]);
        const bool next_ascending = sort == sorted ? !ascending : sort == RANKING_BY_NAME;
        view_format(column, "link", "%s&order=%s",
                    page_query(call, "page,sort,order", "sort", sort_type.choices[sort]),
                    next_ascending ? "asc" : "desc");
        view_text(column, "sorted", sort != sorted ? NULL : ascending ? "ascending" : "descending");
    }
}

static void show_statuses(struct call *call, struct view view, int64_t chosen,
                          const size_t counts[RANKING_STATUSES])
{
    static const char *const labels[] = {"Living", "Extinct", "All"};
    const struct view tabs = view_list(view, "statuses");
    for (int64_t status = 0; status < RANKING_STATUSES; status++) {
        const struct view tab = view_item(tabs);
        view_text(tab, "label", labels[status]);
        view_count(tab, "count", (int64_t)counts[status]);
        view_text(tab, "link",
                  page_query(call, "page,status", "status", status_type.choices[status]));
        view_flag(tab, "current", status == chosen);
    }
}

/* Reads the page that was asked for, or the last one if there are fewer. A search that finds
 * nothing under its tab goes on to all species. */
static struct ranking_page read_page(struct species_view *species_view,
                                     struct ranking_query *wanted)
{
    struct ranking_page page = species_view_read(species_view, wanted);
    if (page.species.count || !page.counts[RANKING_ALL])
        return page;
    if (wanted->search && !page.counts[wanted->status])
        wanted->status = RANKING_ALL;
    const size_t last_page = (MAX(page.counts[wanted->status], 1) - 1) / PAGE_SIZE;
    wanted->skip = MIN(wanted->skip, last_page * PAGE_SIZE);
    return species_view_read(species_view, wanted);
}

/* Returns how many species match the search when no filter is set. */
static size_t count_everywhere(const struct species_view *species_view, const char *search)
{
    struct call *call = species_view->call;
    struct timeline unfiltered = species_view->timeline;
    unfiltered.slice = (struct series_key){.kind = SERIES_POPULATION};
    return ranking_read(species_catalog_ranking(call->app->catalog),
                        &(struct ranking_scope){.arena = call->arena, &unfiltered},
                        &(struct ranking_query){RANKING_ALL, .search = search})
        .counts[RANKING_ALL];
}

static struct problem get_list(struct call *call, const void *input, void *output UNUSED)
{
    const struct species_list_query *query = input;
    struct species_view species_view;
    TRY(species_view_open(call, &query->filter, &species_view));
    const bool by_name = query->sort == RANKING_BY_NAME;
    const bool ascending = query->order ? *query->order : by_name;
    struct ranking_query wanted = {
        /* Whoever searches wants to know what became of a species, even if it died out. */
        .status = query->status  ? (enum ranking_status) * query->status
                  : query->q.key ? RANKING_ALL
                                 : RANKING_LIVING,
        .sort = (enum ranking_sort)query->sort,
        .reversed = ascending != by_name,
        .search = query->q.shown,
        .skip = (size_t)(MAX(query->page, 1) - 1) * PAGE_SIZE,
        .limit = PAGE_SIZE,
    };
    const struct ranking_page page = read_page(&species_view, &wanted);

    const struct view view = page_start(call, "species", "Species");
    filter_show(call, view, &query->filter);
    view_text(view, "q", query->q.shown);
    view_flag(view, "only_extinct", wanted.status == RANKING_EXTINCT);
    view_flag(view, "has_rows", page.species.count);
    const size_t elsewhere =
        wanted.search && filter_query(call)[0] ? count_everywhere(&species_view, wanted.search) : 0;
    if (elsewhere > page.counts[RANKING_ALL]) {
        view_amount(view, "elsewhere", (int64_t)elsewhere, "species matches", "species match");
        view_text(view, "search_query", page_query_of(call, "q"));
    }
    page_add_hidden(call, view, "q,page,status");
    show_statuses(call, view, wanted.status, page.counts);
    show_columns(call, view, query->sort, ascending);
    page_add_pager(call, view, query->page, page.counts[wanted.status], PAGE_SIZE);
    const struct view list = view_list(view, "rows");
    for (size_t i = 0; i < page.species.count; i++) {
        const struct view item = view_item(list);
        species_view_show_trend(&species_view, item, &page.species.items[i]);
        authors_show_credit(call, item, &page.species.items[i].name);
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
