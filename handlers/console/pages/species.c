/* The blacklist, and the catalogue with its authors' e-mail addresses. */
#include "base/text/match.h"
#include "handlers/api/moderation.h"
#include "handlers/console/pages/pages.h"
#include "server/species/catalog.h"

struct species_query {
    struct species_filter filter;
    const char *search;
};

static const struct field fields[] = {
    FIELD_AS("author", struct species_query, filter.author, &type_name, OPTIONAL),
    FIELD_AS("kind", struct species_query, filter.kind, &type_name, OPTIONAL),
    FIELD(struct species_query, search, &type_text, OPTIONAL),
    FIELDS_END,
};
static const struct type query_type = {OBJECT_OF(struct species_query, "query", fields)};

static void show_species(struct view view, const struct species *species)
{
    const struct species_row *row = &species->row;
    view_text(view, "name", row->name.shown);
    view_text(view, "kind", row->kind.shown);
    view_text(view, "author", row->author.shown);
    view_text(view, "email", row->email);
    view_count(view, "population", species->now.population);
    view_flag(view, "is_blacklisted", species->blacklisted);
    view_text(view, "blacklist_link",
              CONSOLE_LINK(view.arena, "/do/blacklist", "value", row->name.shown));
    view_text(view, "delete_link",
              CONSOLE_LINK(view.arena, "/do/delete-species", "name", row->name.shown));
}

static void show_catalogue(struct call *call, struct view view, struct species_query query)
{
    query.filter.with_blacklisted = true;
    const struct species_list all =
        species_catalog_list(call->app->catalog, call->reader, &query.filter, call->arena);
    const struct match_query words = match_parse(call->arena, query.search);
    ARRAY_OF(const struct species *) found = {0};
    for (size_t i = 0; i < all.count; i++) {
        const struct species_row *row = &all.items[i].row;
        if (match_text(&words,
                       arena_format(call->arena, "%s %s %s %s", row->name.shown, row->kind.shown,
                                    row->author.shown, row->email ? row->email : "")))
            *ARENA_PUSH(call->arena, found) = &all.items[i];
    }
    const size_t first = console_add_pager(call, view, found.count, CONSOLE_PAGE_ROWS);
    const struct view rows = view_list(view, "catalogue");
    for (size_t i = first; i < MIN(found.count, first + CONSOLE_PAGE_ROWS); i++)
        show_species(view_item(rows), found.items[i]);
    view_flag(view, "has_catalogue", found.count);
}

CONSOLE_HANDLER(species_page)
{
    const struct view view = console_start(call, "blacklist", "Species");
    struct species_query query = {0};
    if (console_read_query(call, view, &query_type, &query))
        show_catalogue(call, view, query);
    const struct rule_list rules = rules_search(
        call_rules(call), &(enum rule_kind){RULE_DENY_SPECIES}, query.search, call->arena);
    show_rules(view, rules, 0);
    view_flag(view, "has_more_rules", rules.count > CONSOLE_PAGE_ROWS);
    return page_render(call, "console/species", view);
}
