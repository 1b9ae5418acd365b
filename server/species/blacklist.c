#include "server/species/blacklist.h"

#include "server/species/state.h"

#include <string.h>
#include <utf8proc.h>

/* Whether an entry of the list, in lower case and up to its first comma, is this key. */
static bool names_file(const char *entry, const char *key)
{
    while (*entry && *entry != ',') {
        utf8proc_int32_t letter;
        utf8proc_uint8_t lower[4];
        const utf8proc_ssize_t read = utf8proc_iterate((const void *)entry, -1, &letter);
        if (read < 0)
            return false;
        const size_t length = (size_t)utf8proc_encode_char(utf8proc_tolower(letter), lower);
        if (strncmp(key, (const char *)lower, length) != 0)
            return false;
        entry += read;
        key += length;
    }
    return !*key;
}

bool blacklist_affects(const struct report *report, const struct receipt *receipt)
{
    /* The receipt lists the denied species in the order of the report. */
    size_t next = 0;
    for (size_t i = 0; i < report->species.count && next < receipt->blacklisted.count; i++) {
        const struct reported_species *species = &report->species.items[i];
        if (strcmp(species->name.shown, receipt->blacklisted.items[next]) != 0)
            continue;
        next++;
        if (species->population && names_file(species->name.shown, species->name.key))
            return true;
    }
    return false;
}

/* Whether a species was uploaded with the assembly name of another one in the catalogue. Listing
 * that name would remove the other from players' worlds. */
static bool is_borrowed(struct db *db, const struct species_row *row, struct arena *arena)
{
    struct name name;
    return !name_parse(arena, (struct span){row->code_name, strcspn(row->code_name, ",")}, &name) &&
           strcmp(name.key, row->name.key) != 0 && db_species_exists(db, name.key);
}

static void add_species(struct db *db, const struct rule *rule, struct arena *arena,
                        struct code_names *names)
{
    const char *key = arena_text(arena, rule->species);
    const struct species_row *row = species_catalog_row(db, &(struct name){key, key}, arena);
    if (row && row->code_name && !is_borrowed(db, row, arena)) {
        *ARENA_PUSH(arena, *names) = row->code_name;
        if (names_file(row->code_name, key))
            return;
    }
    const struct span value = span_trim(span_of(rule->row.value));
    const char *shown = row ? row->name.shown : arena_copy(arena, value.data, value.length);
    if (!strchr(key, ','))
        *ARENA_PUSH(arena, *names) = names_file(shown, key) ? shown : key;
}

struct code_names blacklist_code_names(const struct species_catalog *catalog, struct db *db,
                                       struct arena *arena)
{
    struct code_names names = {0};
    struct table listed = {0};
    const struct rule_set *rule_set = rules_hold(catalog->rules);
    for (size_t i = 0; i < rule_set->rules.count; i++) {
        const struct rule *rule = rule_set->rules.items[i];
        if (rule->kind != RULE_DENY_SPECIES)
            continue;
        const uint64_t hash = secret_hash_text(&catalog->services->secret, rule->species);
        if (!table_number(&listed, hash))
            add_species(db, rule, arena, &names);
        table_set_number(&listed, hash, 1);
    }
    snapshot_release(rule_set);
    table_free(&listed);
    return names;
}
