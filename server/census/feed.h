/* The feed: the way in which other threads read the live totals.
 *
 * Its one reader keeps sums of its own, and the feed gives it differences to add to them. A scan
 * gives the present figures of a slice as differences from zero. After that, feed_read() gives what
 * has changed, at a cost that depends on the number of reports since the last read and not on the
 * size of the totals. The census's lock is held only to take the journal (journal.h), or to copy a
 * few partitions.
 *
 * The feed breaks at each sample, at a recount, and when its reader falls far behind. The reader
 * then drops its sums and opens a new feed. Only one feed may be open, and one thread at a time may
 * use it. */
#pragma once

#include "server/census/census.h"

struct feed;

/* A channel and a version line as hashes, with 0 for all. */
struct feed_slice {
    uint64_t channel;
    uint64_t line;
};

struct feed_delta {
    struct feed_slice partition;
    uint16_t country;
    int64_t species; /* the id of its name, or 0 if `peers` are those whose reports count */
    int64_t population;
    int64_t peers;
    /* NULL, or the counters of the open sample and then those of the reports that count. They are
     * of all countries. */
    const int64_t *counters;
};

struct feed_reader {
    void *context;
    /* Called before the first delta of a species, and perhaps again. The name is not kept. */
    void (*add_species)(void *context, int64_t id, const struct name *name, int64_t first_at);
    /* `scanning` is set where the delta is meant for the sums that a scan is filling, and
     * `following` where it is meant for the sums that were filled earlier. */
    void (*add_delta)(void *context, const struct feed_delta *delta, bool scanning, bool following);
};

/* The distinct channels or lines in the totals, as they are spelled. */
struct feed_names {
    const char **items;
    size_t count;
};

/* Opens a feed, and scans all the totals. Returns NULL if it broke meanwhile. */
struct feed *feed_open(struct census *census, const struct feed_reader *reader);
void feed_close(struct feed *feed);

/* These return false if the feed has broken. A scan also reads the changes. */
bool feed_read(struct feed *feed);
bool feed_scan(struct feed *feed, struct feed_slice slice);

/* Ignores the slice's country. */
struct feed_slice feed_slice_of(const struct services *services, const struct slice *slice);

static inline bool feed_slice_holds(struct feed_slice slice, struct feed_slice partition)
{
    return (!slice.channel || slice.channel == partition.channel) &&
           (!slice.line || slice.line == partition.line);
}

/* Returns the narrowest slice that holds all the totals. */
struct feed_slice feed_extent(const struct feed *feed);

struct feed_names feed_channels(const struct feed *feed);
struct feed_names feed_lines(const struct feed *feed);
