/* A report with its names turned into numbers: the form in which it is stored and counted. */
#pragma once

#include "base/types/version.h"
#include "server/reports/counters.h"
#include "server/reports/names.h"

struct resident {
    struct known_name *species;
    uint64_t population;
    uint64_t *counters;
    uint32_t used; /* a bit for each counter that is not 0 */
};

struct world {
    int64_t tick;
    uint64_t digest; /* equal for the same report again */
    struct known_name *channel;
    struct version version;
    struct known_name *line; /* NULL with no version. Not stored: it follows from the settings */
    ARRAY_OF(struct resident) residents;
    struct span packed; /* what world_pack_residents() would give, or NULL data if not known */
};

/* Gives it that many, with all counters at 0. */
void world_make_residents(struct world *world, size_t count, const struct counter_ids *counters,
                          struct arena *arena);

/* Also sets `packed`, in the arena. */
void world_pack(struct buffer *out, struct world *world, const struct counter_ids *counters,
                struct arena *arena);

/* For each its species' id, its population, `used`, and those counters. */
void world_pack_residents(struct buffer *out, const struct world *world);

/* Leaves `line` unset, and `packed` within the bytes. False if the bytes are damaged. With NULL for
 * `names`, any thread may call, and each name is a bare id. */
bool world_unpack(struct span bytes, struct names *names, struct db *db,
                  const struct counter_ids *counters, struct arena *arena, struct world *world);

/* The name of a version's line, or NULL if there is no version or all are one line. */
struct known_name *world_line(struct names *names, struct db *db, const struct settings *settings,
                              const struct version *version);

/* The key of that name, or NULL. */
const char *world_line_key(const struct settings *settings, const struct version *version,
                           char key[VERSION_TEXT_SIZE]);
