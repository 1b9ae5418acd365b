/* The catalogue of species, and their code. */
#pragma once

#include "base/types/name.h"
#include "base/types/version.h"
#include "db/db.h"

struct species_row {
    int64_t id;
    struct name name;
    struct name kind;
    struct name author;
    const char *email; /* or NULL */
    struct version version;
    const char *code_name; /* or NULL */
    int64_t code_size;
    int64_t added_at;
    int64_t reintroduced_at; /* or 0 */
    int64_t reintroductions;

    /* From the census, each 0 where it has none. */
    int64_t name_id;
    int64_t alive_at; /* the last sample with a population */
};

struct species_rows {
    struct species_row *items;
    size_t count;
};

/* Returns the species with that key. With a NULL key, returns all, in the order of their keys. */
struct species_rows db_species_list(struct db *db, struct arena *arena, const char *key);
bool db_species_exists(struct db *db, const char *key);

/* Returns a span with NULL data if there is no such species. */
struct span db_species_code(struct db *db, struct arena *arena, int64_t id);

/* Keyed hashes of the uploader's network and wide network (base/types/networks.h). */
struct species_origin {
    uint64_t narrow;
    uint64_t wide;
};

/* `bytes` counts towards the limits. */
void db_species_add(struct db *db, const struct species_row *row, struct span code,
                    struct species_origin origin, int64_t bytes);
/* Returns false if the species is gone, or has been reintroduced since the row was read. */
bool db_species_is_as_read(struct db *db, const struct species_row *row);
void db_species_reintroduce(struct db *db, int64_t id, int64_t wall);
bool db_species_delete(struct db *db, const char *key);

struct species_usage {
    int64_t count;
    int64_t bytes;
};

struct species_usage db_species_usage(struct db *db);
struct species_usage db_species_usage_of(struct db *db, uint64_t wide_origin);

/* Returns when the narrow origin added its nth latest species, counting from 1, or 0 if it has
 * fewer. */
int64_t db_species_added_at(struct db *db, uint64_t origin, int64_t nth);
