/* Reading the catalogue. */
#include "db/names.h"
#include "server/reports/counters.h"
#include "server/species/state.h"

#include <stdlib.h>

struct species_catalog *species_catalog_open(const struct services *services, struct rules *rules,
                                             struct census *census)
{
    struct species_catalog *catalog = memory_alloc(1, sizeof *catalog);
    *catalog = (struct species_catalog){services, rules, ranking_open(services, rules, census)};
    return catalog;
}

struct ranking *species_catalog_ranking(const struct species_catalog *catalog)
{
    return catalog->ranking;
}

const struct species_row *species_catalog_row(struct db *db, const struct name *name,
                                              struct arena *arena)
{
    const struct species_rows rows = db_species_list(db, arena, name->key);
    return rows.count ? rows.items : NULL;
}

void species_catalog_close(struct species_catalog *catalog)
{
    if (!catalog)
        return;
    ranking_close(catalog->ranking);
    network_quota_free(&catalog->reintroductions);
    free(catalog);
}

static void set_extinction(const struct species_catalog *catalog, struct species *species,
                           struct instant now, struct arena *arena)
{
    const struct species_row *row = &species->row;
    const struct life_signs signs = {species->now.population, row->alive_at,
                                     MAX(row->added_at, row->reintroduced_at)};
    int64_t *times = arena_alloc(arena, 2, sizeof *times);
    const struct extinction verdict =
        extinction_judge(ranking_extinction_rule(catalog->ranking), &signs, now);
    species->extinct = verdict.extinct;
    times[0] = verdict.since;
    times[1] = row->reintroduced_at;
    species->extinct_at = species->extinct ? &times[0] : NULL;
    species->reintroduced_at = row->reintroduced_at ? &times[1] : NULL;
}

static bool matches_name(const struct name *name, const struct name *wanted)
{
    return !wanted->key || strcmp(name->key, wanted->key) == 0;
}

static bool matches_row(const struct species_row *row, const struct species_filter *filter,
                        size_t parts)
{
    const struct version line = version_line(&row->version, parts);
    const struct version wanted = version_line(&filter->version, parts);
    return matches_name(&row->kind, &filter->kind) && matches_name(&row->author, &filter->author) &&
           (!filter->version.count || version_compare(&line, &wanted) == 0);
}

static bool matches_extinction(const struct species *species, const struct species_filter *filter,
                               int64_t wall)
{
    if (filter->extinct && *filter->extinct != species->extinct)
        return false;
    return !species->extinct || !filter->max_extinct_for ||
           wall - *species->extinct_at <= filter->max_extinct_for;
}

static struct species_list select_rows(const struct species_catalog *catalog,
                                       const struct species_rows *rows,
                                       const struct species_filter *filter, struct arena *arena)
{
    struct species_list list = {arena_alloc(arena, rows->count, sizeof *list.items), 0};
    for (size_t i = 0; i < rows->count; i++) {
        const struct species_row *row = &rows->items[i];
        const bool blacklisted = rules_is_blacklisted(catalog->rules, &row->name);
        if (matches_row(row, filter,
                        (size_t)services_settings(catalog->services)->peers.version_parts) &&
            (!blacklisted || filter->with_blacklisted))
            list.items[list.count++] = (struct species){*row, .blacklisted = blacklisted};
    }
    return list;
}

static void add_presence(const struct species_catalog *catalog, struct db *db,
                         struct species_list list, struct arena *arena)
{
    struct name *names = arena_alloc(arena, list.count, sizeof *names);
    for (size_t i = 0; i < list.count; i++)
        names[i] = list.items[i].row.name;
    const struct presence *presence =
        ranking_presence(catalog->ranking, db, names, list.count, arena);
    for (size_t i = 0; i < list.count; i++)
        list.items[i].now = presence[i];
}

struct species_list species_catalog_list(const struct species_catalog *catalog, struct db *db,
                                         const struct species_filter *filter, struct arena *arena)
{
    const struct services *services = catalog->services;
    const struct species_rows rows = db_species_list(db, arena, filter->name.key);
    struct species_list list = select_rows(catalog, &rows, filter, arena);
    add_presence(catalog, db, list, arena);

    const struct instant now = clock_now(services->clock);
    size_t kept = 0;
    for (size_t i = 0; i < list.count; i++) {
        set_extinction(catalog, &list.items[i], now, arena);
        if (matches_extinction(&list.items[i], filter, now.wall))
            list.items[kept++] = list.items[i];
    }
    list.count = kept;
    return list;
}

const char *species_code_name(const struct species_row *row)
{
    return row->code_name ? row->code_name : row->name.shown;
}

int64_t species_catalog_counter(const struct species_catalog *catalog,
                                const struct species *species, const char *counter)
{
    const int index = settings_counter_index(services_settings(catalog->services), counter);
    return index < 0 ? 0 : species->now.counters[index];
}

static int largest_first(const void *first, const void *second)
{
    const struct species *a = first;
    const struct species *b = second;
    return a->now.population != b->now.population ? ORDER(b->now.population, a->now.population)
                                                  : strcmp(a->row.name.key, b->row.name.key);
}

struct species_list species_catalog_top(const struct species_catalog *catalog, struct db *db,
                                        const struct species_filter *filter, struct arena *arena)
{
    struct species_list list = species_catalog_list(catalog, db, filter, arena);
    size_t kept = 0;
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i].now.population &&
            !species_catalog_counter(catalog, &list.items[i], "security_violations"))
            list.items[kept++] = list.items[i];
    list.count = kept;
    memory_sort(list.items, list.count, sizeof *list.items, largest_first);
    return list;
}

struct problem species_catalog_find(const struct species_catalog *catalog, struct db *db,
                                    const struct species_filter *filter, struct arena *arena,
                                    struct species *species)
{
    const struct species_list list = species_catalog_list(catalog, db, filter, arena);
    if (!list.count)
        return problem_of(PROBLEM_NOT_FOUND, "the catalogue has no species \"%s\"%s",
                          filter->name.shown, filter->version.count ? " for this version" : "");
    *species = list.items[0];
    return NO_PROBLEM;
}

struct problem species_catalog_code(const struct species_catalog *catalog, struct db *db,
                                    const struct species_filter *filter, struct arena *arena,
                                    struct span *code)
{
    struct species species = {0};
    TRY(species_catalog_find(catalog, db, filter, arena, &species));
    *code = db_species_code(db, arena, species.row.id);
    return NO_PROBLEM;
}

struct problem species_catalog_find_any(const struct species_catalog *catalog, struct db *db,
                                        const struct name *name, struct arena *arena,
                                        struct species *species)
{
    const struct problem problem =
        species_catalog_find(catalog, db, &(struct species_filter){*name}, arena, species);
    const struct name_row known = db_names_find(db, NAME_SPECIES, name->key);
    if (!problem.code || !known.id)
        return problem;
    *species = (struct species){
        {.name = {arena_text(arena, known.name.shown), name->key}, .name_id = known.id}};
    add_presence(catalog, db, (struct species_list){species, 1}, arena);
    return species->now.population ? NO_PROBLEM : problem;
}
