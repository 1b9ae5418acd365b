#include "server/census/feed.h"

#include "server/census/state.h"

#include <assert.h>
#include <stdlib.h>

enum {
    /* A scan releases the census's lock once it has copied this much. */
    SCAN_STEP_BYTES = 64 * 1024,
    MIN_JOURNAL_BYTES = 256 * 1024,
};

struct feed_partition {
    uint64_t key;
    struct feed_slice slice;
    bool awaits_scan; /* the scan under way will give its figures, with all changes up to then */
    bool announced;
    struct feed_partition *next_of_channel;
};

struct feed_partitions {
    struct feed_partition **items;
    size_t count;
};

struct feed {
    struct census *census;
    struct feed_reader reader;
    struct arena arena;
    struct feed_partitions partitions;
    struct table by_key;
    struct table by_channel; /* the newest partition of each */
    struct table known_lines;
    struct feed_names channels;
    struct feed_names lines;
    size_t max_journal_bytes;
    bool scanning;
};

static uint64_t hash_of(const struct services *services, const char *key)
{
    return key && key[0] ? secret_hash_text(&services->secret, key) : 0;
}

struct feed_slice feed_slice_of(const struct services *services, const struct slice *slice)
{
    char text[VERSION_TEXT_SIZE];
    const char *line = settings_line_key(services_settings(services), &slice->version, text);
    return (struct feed_slice){hash_of(services, slice->channel.key), hash_of(services, line)};
}

static struct feed_partition *partition_for(struct feed *feed, uint64_t key)
{
    struct feed_partition *partition = table_pointer(&feed->by_key, key);
    if (!partition) {
        partition = arena_alloc(&feed->arena, 1, sizeof *partition);
        partition->key = key;
        table_set_pointer(&feed->by_key, key, partition);
        *ARENA_PUSH(&feed->arena, feed->partitions) = partition;
    }
    return partition;
}

static struct name unpack_name(struct unpacker *from)
{
    const char *shown = unpack_text(from);
    return (struct name){shown, unpack_text(from)};
}

static void read_partition(struct feed *feed, struct unpacker *from)
{
    struct feed_partition *partition = partition_for(feed, unpack_hash(from));
    const struct name channel = unpack_name(from);
    const struct name line = unpack_name(from);
    assert(!partition->announced);
    partition->announced = true;
    const struct services *services = feed->census->services;
    partition->slice =
        (struct feed_slice){hash_of(services, channel.key), hash_of(services, line.key)};

    partition->next_of_channel = table_pointer(&feed->by_channel, partition->slice.channel);
    table_set_pointer(&feed->by_channel, partition->slice.channel, partition);
    if (!partition->next_of_channel)
        *ARENA_PUSH(&feed->arena, feed->channels) = arena_text(&feed->arena, channel.shown);
    if (partition->slice.line && !table_number(&feed->known_lines, partition->slice.line)) {
        table_set_number(&feed->known_lines, partition->slice.line, 1);
        *ARENA_PUSH(&feed->arena, feed->lines) = arena_text(&feed->arena, line.shown);
    }
}

static void read_species(const struct feed *feed, struct unpacker *from)
{
    const int64_t id = (int64_t)unpack_number(from);
    const struct name name = unpack_name(from);
    feed->reader.add_species(feed->reader.context, id, &name, (int64_t)unpack_number(from));
}

static const struct feed_partition *unpack_partition(const struct feed *feed, struct unpacker *from)
{
    const struct feed_partition *partition = table_pointer(&feed->by_key, unpack_hash(from));
    assert(partition);
    return partition;
}

/* Mirrors what totals_add() and totals_remove() do with a report. `sign` is 1 or -1. */
static void read_report(const struct feed *feed, struct unpacker *from, int64_t sign)
{
    const struct feed_partition *partition = unpack_partition(feed, from);
    struct feed_delta delta = {partition->slice, (uint16_t)unpack_number(from), .peers = sign};
    const size_t length = unpack_number(from);
    struct unpacker species = {unpack_in_place(from, length), length, false};
    if (!partition->announced)
        return; /* the first scan has yet to reach it, and no other sums exist */

    const bool scanning = feed->scanning && !partition->awaits_scan;
    const size_t count = feed->census->log->counters.count;
    feed->reader.add_delta(feed->reader.context, &delta, scanning, true);
    while (species.left) {
        delta.species = (int64_t)unpack_number(&species);
        delta.population = sign * (int64_t)unpack_number(&species);
        delta.peers = delta.population ? sign : 0;
        uint32_t used = (uint32_t)unpack_number(&species);
        int64_t counters[2 * MAX_COUNTERS];
        delta.counters = used ? memset(counters, 0, 2 * count * sizeof *counters) : NULL;
        for (; used; used &= used - 1) {
            const int64_t value = (int64_t)unpack_number(&species);
            counters[counters_first(used)] = sign > 0 ? value : 0;
            counters[count + counters_first(used)] = delta.peers * value;
        }
        /* Removing a species without a population changes nothing, and a sample may have dropped
         * it from the totals, so that the reader does not know it. */
        if (delta.population || (delta.counters && sign > 0))
            feed->reader.add_delta(feed->reader.context, &delta, scanning, true);
    }
}

static void read_country(const struct feed *feed, struct unpacker *from)
{
    struct feed_delta delta = {unpack_partition(feed, from)->slice};
    delta.country = (uint16_t)unpack_number(from);
    do {
        delta.population = delta.species ? (int64_t)unpack_number(from) : 0;
        delta.peers = (int64_t)unpack_number(from);
        feed->reader.add_delta(feed->reader.context, &delta, true, false);
    } while ((delta.species = (int64_t)unpack_number(from)));
}

static void read_tally(const struct feed *feed, struct unpacker *from)
{
    int64_t counters[2 * MAX_COUNTERS];
    struct feed_delta delta = {unpack_partition(feed, from)->slice, .counters = counters};
    delta.species = (int64_t)unpack_number(from);
    for (size_t i = 0; i < 2 * feed->census->log->counters.count; i++)
        counters[i] = (int64_t)unpack_number(from);
    feed->reader.add_delta(feed->reader.context, &delta, true, false);
}

/* Frees the records. */
static void read_records(struct feed *feed, struct buffer *records)
{
    struct unpacker from = {(const uint8_t *)records->data, records->length, false};
    while (from.left) {
        const enum journal_record kind = (enum journal_record)unpack_number(&from);
        if (kind == JOURNAL_PARTITION)
            read_partition(feed, &from);
        else if (kind == JOURNAL_SPECIES)
            read_species(feed, &from);
        else if (kind == JOURNAL_COUNTRY)
            read_country(feed, &from);
        else if (kind == JOURNAL_TALLY)
            read_tally(feed, &from);
        else
            read_report(feed, &from, kind == JOURNAL_ADDED ? 1 : -1);
    }
    assert(!from.damaged);
    buffer_free(records);
}

/* Under one hold of the lock, takes the journal and describes the partitions from `*next` on, as
 * many as suit one step. Then it hands both to the reader. */
static bool read_step(struct feed *feed, struct feed_partitions wanted, size_t *next)
{
    struct census *census = feed->census;
    const size_t first = *next;
    struct buffer changes = {0};
    struct buffer figures = {0};

    pthread_mutex_lock(&census->lock);
    struct journal *journal = totals_journal(&census->totals);
    const bool intact = journal->max_bytes != 0;
    if (intact) {
        changes = journal->records;
        *journal = (struct journal){feed->max_journal_bytes};
        for (; *next < wanted.count && figures.length < SCAN_STEP_BYTES; ++*next)
            journal_describe(&figures,
                             table_pointer(&census->totals.partitions, wanted.items[*next]->key),
                             !wanted.items[*next]->announced);
    }
    pthread_mutex_unlock(&census->lock);

    read_records(feed, &changes);
    /* The journal may grow as large as the first scan of all the totals. */
    if (first < *next && !wanted.items[first]->announced)
        feed->max_journal_bytes += figures.length;
    for (size_t i = first; i < *next; i++)
        wanted.items[i]->awaits_scan = false;
    read_records(feed, &figures);
    return intact;
}

bool feed_read(struct feed *feed)
{
    size_t next = 0;
    return read_step(feed, (struct feed_partitions){0}, &next);
}

static void want(struct arena *arena, struct feed_partitions *wanted,
                 struct feed_partition *partition, struct feed_slice slice)
{
    partition->awaits_scan = feed_slice_holds(slice, partition->slice);
    if (partition->awaits_scan)
        *ARENA_PUSH(arena, *wanted) = partition;
}

bool feed_scan(struct feed *feed, struct feed_slice slice)
{
    struct arena arena = {0};
    struct feed_partitions wanted = {0};
    for (struct feed_partition *partition = table_pointer(&feed->by_channel, slice.channel);
         partition; partition = partition->next_of_channel)
        want(&arena, &wanted, partition, slice);
    for (size_t i = 0; !slice.channel && i < feed->partitions.count; i++)
        want(&arena, &wanted, feed->partitions.items[i], slice);

    feed->scanning = true;
    size_t next = 0;
    bool intact;
    do
        intact = read_step(feed, wanted, &next);
    while (intact && next < wanted.count);
    feed->scanning = false;
    arena_free(&arena);
    return intact;
}

struct feed *feed_open(struct census *census, const struct feed_reader *reader)
{
    struct feed *feed = memory_alloc(1, sizeof *feed);
    *feed = (struct feed){census, *reader, .max_journal_bytes = MIN_JOURNAL_BYTES};

    pthread_mutex_lock(&census->lock);
    struct journal *journal = totals_journal(&census->totals);
    journal_stop(journal);
    journal->max_bytes = feed->max_journal_bytes;
    uint64_t *keys = memory_alloc(census->totals.partitions.count + 1, sizeof *keys);
    size_t count = 0;
    TABLE_EACH (slot, &census->totals.partitions)
        keys[count++] = slot->key;
    pthread_mutex_unlock(&census->lock);

    for (size_t i = 0; i < count; i++)
        partition_for(feed, keys[i]);
    free(keys);
    if (feed_scan(feed, (struct feed_slice){0}))
        return feed;
    feed_close(feed);
    return NULL;
}

void feed_close(struct feed *feed)
{
    if (!feed)
        return;
    table_free(&feed->by_key);
    table_free(&feed->by_channel);
    table_free(&feed->known_lines);
    arena_free(&feed->arena);
    free(feed);
}

struct feed_slice feed_extent(const struct feed *feed)
{
    const struct feed_slice first =
        feed->partitions.count ? feed->partitions.items[0]->slice : (struct feed_slice){0};
    return (struct feed_slice){feed->channels.count == 1 ? first.channel : 0,
                               feed->lines.count == 1 ? first.line : 0};
}

struct feed_names feed_channels(const struct feed *feed)
{
    return feed->channels;
}

struct feed_names feed_lines(const struct feed *feed)
{
    return feed->lines;
}
