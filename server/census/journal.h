/* The journal: what has changed in the live totals since the feed (feed.h) last took it.
 *
 * It is written only while the feed follows the totals, and costs a report two short copies. The
 * census's lock guards it. Each record is a kind, followed by packed numbers and texts:
 *
 *     PARTITION   its key, the channel's spelling and key, the line's spelling and key or ""
 *     SPECIES     the id of its name, its spelling, its key, the time of its first report
 *     ADDED       a partition's key, a country, a length, and that many bytes of a report's species
 *     REMOVED     the same, for a report that no longer counts
 *     COUNTRY     a partition's key, a country, its peers, then id, population and peers of each
 *                 species, and a 0
 *     TALLY       a partition's key, a species' id, and the tally's two sets of counters
 *
 * COUNTRY and TALLY hold whole figures. They are written only by journal_describe(). */
#pragma once

#include "base/buffer.h"
#include "server/reports/names.h"

enum journal_record {
    JOURNAL_PARTITION,
    JOURNAL_SPECIES,
    JOURNAL_ADDED,
    JOURNAL_REMOVED,
    JOURNAL_COUNTRY,
    JOURNAL_TALLY,
};

struct journal {
    /* 0 while nothing follows. The journal stops when it outgrows this, because reading all the
     * totals again is then quicker than reading the changes. */
    size_t max_bytes;
    struct buffer records;
};

struct partition;

/* These three do nothing while the journal is stopped. */
void journal_add_partition(struct journal *journal, const struct partition *partition);
void journal_add_species(struct journal *journal, const struct known_name *species);
void journal_add_report(struct journal *journal, enum journal_record kind, uint64_t partition,
                        uint16_t country, struct span species);

/* Drops the records. The feed finds that out at its next read, and starts over. */
void journal_stop(struct journal *journal);

/* Appends the records from which a reader learns a partition's present figures. A reader that knows
 * its names already can do without them. */
void journal_describe(struct buffer *out, const struct partition *partition, bool with_names);
