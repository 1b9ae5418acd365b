/* A report with its names replaced by numbers: the form in which it is stored and counted. */
#pragma once

#include "base/types/version.h"
#include "server/reports/counters.h"
#include "server/reports/names.h"

/* When there is not room for the history of every species, each network has one vote. It is divided
 * equally among the network's reporters, and among the species of each report. The sum of a
 * species' shares is its support. So more ids or more names give an address no more weight. */
#define NETWORK_VOTE (UINT32_C(1) << 24)

/* One species in one report. */
struct species_count {
    struct known_name *species;
    uint64_t population;
    uint64_t *counters; /* in the order of census.counters */
    uint32_t used;      /* a bit for each counter that is not 0 */
};

struct stored_report {
    int64_t tick;
    uint64_t digest; /* a hash of the content, by which a repeated report is recognised */
    struct known_name *channel;
    struct version version;
    /* NULL if there is no version. It is not stored, since it depends on peers.version_parts. */
    struct known_name *line;
    uint32_t vote; /* its share of NETWORK_VOTE. It is not stored, but set before it is counted */
    ARRAY_OF(struct species_count) species;
    /* What stored_report_pack_species() would write, or NULL data if that is not at hand. */
    struct span packed;
};

/* Allocates `count` species with all counters at 0. */
void stored_report_make_species(struct stored_report *stored, size_t count,
                                const struct counter_ids *counters, struct arena *arena);

void stored_report_pack(struct buffer *out, const struct stored_report *stored,
                        const struct counter_ids *counters);

/* Writes, for each species, its id, its population, `used`, and the counters that are not 0. */
void stored_report_pack_species(struct buffer *out, const struct stored_report *stored);

/* Returns about what stored_report_pack_species() writes for one species, whose name may be unset.
 */
int64_t stored_report_species_bytes(const struct species_count *species_count);

/* Returns false if the bytes are damaged. It leaves `line` unset, and `packed` points into the
 * bytes. Names are found as names_by_id() finds them. With NULL for `names`, any thread may call,
 * and each name has only its id. */
bool stored_report_unpack(struct span bytes, struct names *names, struct transaction *transaction,
                          const struct counter_ids *counters, struct arena *arena,
                          struct stored_report *stored);

/* Interns the name of a version's line. Returns NULL where settings_line_key() does. */
struct known_name *stored_report_line(struct names *names, struct transaction *transaction,
                                      const struct settings *settings,
                                      const struct version *version);
