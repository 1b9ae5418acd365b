#include "handlers/console/species_names.h"

#include "handlers/console/charts.h"
#include "server/reports/report_log.h"
#include "server/species/catalog.h"
#include "server/species/ranking.h"

enum {
    MAX_NAMES_COMPARED = 2000,
};

bool console_species_is_known(struct call *call, const struct name *name)
{
    return report_log_name_id(call->reader, NAME_SPECIES, name->key) > 0 ||
           species_catalog_row(call->reader, name, call->arena);
}

/* Lists the largest species. `search` may be NULL. */
static struct ranking_page largest_species(struct call *call, const char *search, size_t limit)
{
    struct timeline timeline;
    if (console_open_timeline(call, SERIES_POPULATION, call->caller->now.wall - DAY, &timeline)
            .code)
        return (struct ranking_page){0};
    return ranking_read(species_catalog_ranking(call->app->catalog),
                        &(struct ranking_scope){.arena = call->arena, .timeline = &timeline},
                        &(struct ranking_query){RANKING_ALL, .search = search, .limit = limit});
}

const char *console_similar_species(struct call *call, const struct name *name)
{
    const struct ranking_page known = largest_species(call, NULL, MAX_NAMES_COMPARED);
    struct nearest nearest = {name->key};
    const char *shown = NULL;
    for (size_t i = 0; i < known.species.count; i++) {
        const struct name *each = &known.species.items[i].name;
        nearest_offer(&nearest, each->key);
        shown = nearest.best == each->key ? each->shown : shown;
    }
    return nearest.distance <= MAX(strlen(name->key) / 2, 2) ? shown : NULL;
}

void console_resolve_species(struct call *call, struct view view, struct name *name)
{
    if (!name->key || console_species_is_known(call, name))
        return;
    const struct ranking_page found = largest_species(call, name->shown, 1);
    const char *typed = name->shown;
    const char *advice = "";
    if (found.species.count) {
        *name = found.species.items[0].name;
        advice = arena_format(call->arena, " This shows “%s”.", name->shown);
    } else {
        const char *similar = console_similar_species(call, name);
        advice = similar ? arena_format(call->arena, " Did you mean “%s”?", similar) : advice;
    }
    view_format(view, "species_note", "No species is called “%s”.%s", typed, advice);
}
