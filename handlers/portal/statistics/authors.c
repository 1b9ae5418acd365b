/* Who made the species: the best of each kind, the list of authors, and a page for each. */
#include "handlers/portal/statistics/authors.h"

#include "base/text/match.h"
#include "server/species/catalog.h"

enum {
    PAGE_SIZE = 50,
    TOP_SPECIES_PER_KIND = 5,
    MAX_KINDS = 6,
};

static void show_credit(struct view view, const struct species_row *row)
{
    view_text(view, "kind", row->kind.shown);
    view_text(view, "author", row->author.shown);
    view_slug(view, "author_slug", row->author.shown);
    view_time(view, "added_at", row->added_at);
    view_time(view, "reintroduced_at", row->reintroduced_at);
}

void authors_show_credit(struct call *call, struct view view, const struct name *species)
{
    const struct species_row *row = species_catalog_row(call->reader, species, call->arena);
    if (row)
        show_credit(view_object(view, "credit"), row);
    else
        view_text(view, "credit", NULL);
}

static void show_species(struct view view, const struct species *species)
{
    view_text(view, "name", species->row.name.shown);
    view_slug(view, "slug", species->row.name.shown);
    view_count(view, "population", species->now.population);
    view_count(view, "peers", species->now.peers);
    view_time(view, "extinct_at", species->extinct ? *species->extinct_at : 0);
    show_credit(view, &species->row);
}

/* Leaves out a kind that has nothing alive. */
static void show_kind(struct view kinds, const struct species_list *top, const char *key,
                      const char *heading)
{
    struct view champions = {0};
    for (size_t i = 0, shown = 0; i < top->count && shown < TOP_SPECIES_PER_KIND; i++) {
        if (strcmp(top->items[i].row.kind.key, key) != 0)
            continue;
        if (!shown++) {
            const struct view kind = view_item(kinds);
            view_text(kind, "heading", heading);
            champions = view_list(kind, "champions");
        }
        show_species(view_item(champions), &top->items[i]);
    }
}

/* The food chain comes first, from the bottom up. A game's own kinds follow by their largest. */
void authors_show_champions(struct call *call, struct view view)
{
    static const char *const food_chain[] = {"plant", "herbivore", "carnivore"};
    const struct species_list top = species_catalog_top(call->app->catalog, call->reader,
                                                        &(struct species_filter){0}, call->arena);
    const struct view kinds = view_list(view, "kinds");
    const char *seen[MAX_KINDS + COUNT_OF(food_chain)];
    size_t count = 0;
    for (; count < COUNT_OF(food_chain); count++) {
        seen[count] = food_chain[count];
        show_kind(kinds, &top, seen[count], arena_format(call->arena, "Top %ss", seen[count]));
    }
    for (size_t i = 0; i < top.count && kinds.node->count < MAX_KINDS; i++) {
        const struct name *kind = &top.items[i].row.kind;
        size_t place = 0;
        while (place < count && strcmp(seen[place], kind->key) != 0)
            place++;
        if (place < count)
            continue;
        seen[count++] = kind->key;
        show_kind(kinds, &top, kind->key, arena_format(call->arena, "Top: %s", kind->shown));
    }
    view_flag(view, "has_champions", kinds.node->count);
}

struct author {
    struct name name; /* as on their first species */
    int64_t first_id;
    int64_t since;
    int64_t species;
    int64_t living;
    int64_t population;
};

static void add_to_author(struct author *author, const struct species *species)
{
    if (!author->species++ || species->row.id < author->first_id) {
        author->first_id = species->row.id;
        author->name = species->row.author;
        author->since = species->row.added_at;
    }
    author->living += !species->extinct;
    author->population += species->now.population;
}

static void show_author(struct view view, const struct author *author)
{
    view_text(view, "author", author->name.shown);
    view_slug(view, "author_slug", author->name.shown);
    view_time(view, "since", author->since);
    view_count(view, "introduced", author->species);
    view_count(view, "living", author->living);
    view_count(view, "creatures", author->population);
}

static int by_author(const void *first, const void *second)
{
    const struct species *a = first;
    const struct species *b = second;
    return strcmp(a->row.author.key, b->row.author.key);
}

static int most_creatures_first(const void *first, const void *second)
{
    const struct author *a = first;
    const struct author *b = second;
    return a->population != b->population ? ORDER(b->population, a->population)
                                          : strcmp(a->name.key, b->name.key);
}

struct author_query {
    struct species_filter filter;
    struct name q;
    int64_t page;
};

static const struct field list_fields[] = {
    FIELD(struct author_query, q, &type_name, OPTIONAL),
    PAGE_FIELD(struct author_query),
    FIELDS_END,
};
static const struct field author_fields[] = {
    FIELD_AS("name", struct author_query, filter.author, &type_name, REQUIRED | IN_PATH),
    PAGE_FIELD(struct author_query),
    FIELDS_END,
};

static struct problem get_authors(struct call *call, const void *input, void *output UNUSED)
{
    const struct author_query *query = input;
    const struct species_list all =
        species_catalog_list(call->app->catalog, call->reader, &query->filter, call->arena);
    memory_sort(all.items, all.count, sizeof *all.items, by_author);
    struct author *authors = arena_alloc(call->arena, all.count, sizeof *authors);
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++) {
        count += !i || by_author(&all.items[i - 1], &all.items[i]) != 0;
        add_to_author(&authors[count - 1], &all.items[i]);
    }
    const struct match_query words = match_parse(call->arena, query->q.shown);
    const size_t all_authors = count;
    count = 0;
    for (size_t i = 0; i < all_authors; i++)
        if (match_text(&words, authors[i].name.shown))
            authors[count++] = authors[i];
    memory_sort(authors, count, sizeof *authors, most_creatures_first);

    const struct view view = page_start(call, "authors", "Authors");
    view_text(view, "q", query->q.shown);
    if (!query->q.shown)
        authors_show_champions(call, view);
    view_flag(view, "has_rows", count);
    const size_t first = page_add_pager(call, view, query->page, count, PAGE_SIZE);
    const struct view rows = view_list(view, "rows");
    for (size_t i = first; i < MIN(count, first + PAGE_SIZE); i++)
        show_author(view_item(rows), &authors[i]);
    return page_render(call, "authors", view);
}

static int largest_then_newest(const void *first, const void *second)
{
    const struct species *a = first;
    const struct species *b = second;
    return a->now.population != b->now.population ? ORDER(b->now.population, a->now.population)
                                                  : ORDER(b->row.id, a->row.id);
}

static struct problem get_author(struct call *call, const void *input, void *output UNUSED)
{
    const struct author_query *query = input;
    const struct species_list own =
        species_catalog_list(call->app->catalog, call->reader, &query->filter, call->arena);
    if (!own.count)
        return problem_of(PROBLEM_NOT_FOUND, "nobody called “%s” has introduced a species.",
                          query->filter.author.shown);
    memory_sort(own.items, own.count, sizeof *own.items, largest_then_newest);
    struct author author = {0};
    for (size_t i = 0; i < own.count; i++)
        add_to_author(&author, &own.items[i]);

    const struct view view = page_start(call, "authors", author.name.shown);
    show_author(view, &author);
    const size_t first = page_add_pager(call, view, query->page, own.count, PAGE_SIZE);
    const struct view rows = view_list(view, "rows");
    for (size_t i = first; i < MIN(own.count, first + PAGE_SIZE); i++)
        show_species(view_item(rows), &own.items[i]);
    return page_render(call, "author", view);
}

const struct operation author_operations[] = {
    {
        PAGE("/authors", "authors"),
        .input = TYPE(OBJECT_OF(struct author_query, "query", list_fields)),
        .run = get_authors,
    },
    {
        PAGE("/authors/{name}", "author_page"),
        .input = TYPE(OBJECT_OF(struct author_query, "query", author_fields)),
        .run = get_author,
    },
    OPERATIONS_END,
};
