/* The catalogue: the species that players have uploaded, each with its author, kind and code. The
 * code is opaque bytes, which Muster never runs.
 *
 * The catalogue lives in the database, and has no lock. Whether a species is extinct is not stored.
 * It is worked out on each call (extinction.h), so a retraction changes it too.
 *
 * Call these functions on a worker thread: `db` is the worker's connection, and a change waits for
 * its commit. Results are in the arena. */
#pragma once

#include "db/species.h"
#include "server/species/ranking.h"

enum {
    MAX_CODE_NAME_BYTES = 1000,
};

struct species_catalog;

struct species {
    struct species_row row;
    struct presence now;
    bool blacklisted;
    bool extinct;
    const int64_t *extinct_at;      /* NULL while it lives */
    const int64_t *reintroduced_at; /* NULL if it never was */
};

struct species_list {
    struct species *items;
    size_t count;
};

/* A member that is not given selects all. */
struct species_filter {
    struct name name;
    struct name kind;
    struct name author;
    struct version version; /* stands for its line */
    const bool *extinct;
    int64_t max_extinct_for; /* leaves out those that died out longer ago */
    bool with_blacklisted;
};

struct species_catalog *species_catalog_open(const struct services *services, struct rules *rules,
                                             struct census *census);
void species_catalog_close(struct species_catalog *catalog);

/* Returns the ranking of all species, introduced or not, which the catalogue owns. */
struct ranking *species_catalog_ranking(const struct species_catalog *catalog);

/* Returns the species that match the filter, in the order of their names. */
struct species_list species_catalog_list(const struct species_catalog *catalog, struct db *db,
                                         const struct species_filter *filter, struct arena *arena);

/* Returns the living species that match and report no security violations, largest first. */
struct species_list species_catalog_top(const struct species_catalog *catalog, struct db *db,
                                        const struct species_filter *filter, struct arena *arena);

/* Finds the species that the filter names, or returns PROBLEM_NOT_FOUND. */
struct problem species_catalog_find(const struct species_catalog *catalog, struct db *db,
                                    const struct species_filter *filter, struct arena *arena,
                                    struct species *species);

/* Like species_catalog_find(), but gives the species' code. */
struct problem species_catalog_code(const struct species_catalog *catalog, struct db *db,
                                    const struct species_filter *filter, struct arena *arena,
                                    struct span *code);

/* Like species_catalog_find(), but a living species that nobody has introduced is found too, with
 * only its name and its presence. */
struct problem species_catalog_find_any(const struct species_catalog *catalog, struct db *db,
                                        const struct name *name, struct arena *arena,
                                        struct species *species);

/* Returns the species' row alone, blacklisted or not, or NULL if it is not in the catalogue. */
const struct species_row *species_catalog_row(struct db *db, const struct name *name,
                                              struct arena *arena);

/* Returns one of a species' counters, or 0 for one that is not in census.counters. */
int64_t species_catalog_counter(const struct species_catalog *catalog,
                                const struct species *species, const char *counter);

/* Returns the name that a game loads the species' code by: its code_name, or else its name. */
const char *species_code_name(const struct species_row *row);

/* Gives the code of an extinct species to one caller, after which it counts as alive. For one that
 * lives, the problem is PROBLEM_ALREADY_EXISTS, and past species.max_per_day PROBLEM_RATE_LIMITED.
 */
struct problem species_catalog_reintroduce(struct species_catalog *catalog, struct db *db,
                                           const struct species_filter *filter,
                                           const struct caller *caller, struct arena *arena,
                                           struct span *code);

struct introduction {
    struct species_row row; /* its names, code_name, e-mail address and version */
    struct span code;
};

/* A refusal by species.min_gap is PROBLEM_TOO_SOON, and by species.max_per_day or the address's
 * share PROBLEM_RATE_LIMITED. A denied word is PROBLEM_RULE_FAILED in its field. */
struct problem species_catalog_introduce(const struct species_catalog *catalog,
                                         const struct introduction *introduction,
                                         const struct caller *caller, struct arena *arena);

/* Deletes a species, which frees its name and its storage. The census is not touched. */
struct problem species_catalog_delete(const struct species_catalog *catalog,
                                      const struct name *name);
