#include "server/species/blacklist.h"

#include "server/rules/describe.h"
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

/* Whether the list has an entry for a denied species that was reported under this name. */
static bool is_listed(const struct name *name, const char *denied_as)
{
    return names_file(name->shown, name->key) ||
           (!strchr(denied_as, ',') && span_is(span_of(name->shown), denied_as));
}

bool blacklist_affects(const struct report *report, const struct receipt *receipt)
{
    /* The receipt lists the denied species in the order of the report. */
    size_t next = 0;
    for (size_t i = 0; i < report->species.count && next < receipt->blacklisted.count; i++) {
        const struct reported_species *species = &report->species.items[i];
        if (strcmp(species->name.shown, receipt->blacklisted.items[next]) != 0)
            continue;
        if (species->population && is_listed(&species->name, receipt->denied_as.items[next]))
            return true;
        next++;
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
    const char *shown = row ? row->name.shown : rule_species_shown(arena, rule);
    if (!strchr(key, ','))
        *ARENA_PUSH(arena, *names) = names_file(shown, key) ? shown : key;
}

/* Adds the text to the set. Returns whether it is new there. */
static bool add_once(struct table *seen, const struct secret *secret, const char *text)
{
    const uint64_t hash = secret_hash_text(secret, text);
    const bool is_new = !table_number(seen, hash);
    table_set_number(seen, hash, 1);
    return is_new;
}

struct code_names blacklist_code_names(const struct species_catalog *catalog, struct db *db,
                                       struct arena *arena)
{
    struct code_names names = {0};
    struct table listed = {0};
    const struct secret *secret = &catalog->services->secret;
    const struct rule_set *rule_set = rules_hold(catalog->rules);
    for (size_t i = 0; i < rule_set->rules.count; i++) {
        const struct rule *rule = rule_set->rules.items[i];
        if (rule->kind != RULE_DENY_SPECIES)
            continue;
        if (add_once(&listed, secret, rule->species))
            add_species(db, rule, arena, &names);
        /* Lower case keeps a ß, where the key has ss. So such a spelling needs its own entry. */
        const char *spelling = rule_species_shown(arena, rule);
        if (!strchr(spelling, ',') && !names_file(spelling, rule->species) &&
            add_once(&listed, secret, spelling))
            *ARENA_PUSH(arena, names) = spelling;
    }
    snapshot_release(rule_set);
    table_free(&listed);
    return names;
}
