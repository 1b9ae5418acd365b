/* A report with its names turned into numbers: the form in which it is stored and counted. */
#pragma once

#include "base/types/version.h"
#include "server/reports/counters.h"
#include "server/reports/names.h"

struct species_count {
    struct known_name *species;
    uint64_t population;
    uint64_t *counters;
    uint32_t used; /* a bit for each counter that is not 0 */
};

struct stored_report {
    int64_t tick;
    uint64_t digest; /* equal for the same report again */
    struct known_name *channel;
    struct version version;
    struct known_name *line; /* NULL with no version. Not stored: it follows from the settings */
    ARRAY_OF(struct species_count) species;
    struct span
        packed; /* what stored_report_pack_species() would give, or NULL data if not known */
};

/* Gives it that many, with all counters at 0. */
void stored_report_make_species(struct stored_report *stored, size_t count,
                                const struct counter_ids *counters, struct arena *arena);

/* Also sets `packed`, in the arena. */
void stored_report_pack(struct buffer *out, struct stored_report *stored,
                        const struct counter_ids *counters, struct arena *arena);

/* For each its species' id, its population, `used`, and those counters. */
void stored_report_pack_species(struct buffer *out, const struct stored_report *stored);

/* Leaves `line` unset, and `packed` within the bytes. False if the bytes are damaged. With NULL for
 * `names`, any thread may call, and each name is a bare id. */
bool stored_report_unpack(struct span bytes, struct names *names, struct db *db,
                          const struct counter_ids *counters, struct arena *arena,
                          struct stored_report *stored);

/* The name of a version's line, or NULL if there is no version or all are one line. */
struct known_name *stored_report_line(struct names *names, struct db *db,
                                      const struct settings *settings,
                                      const struct version *version);

/* The key of that name, or NULL. */
const char *stored_report_line_key(const struct settings *settings, const struct version *version,
                                   char key[VERSION_TEXT_SIZE]);
