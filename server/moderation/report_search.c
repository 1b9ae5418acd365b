#include "server/moderation/report_search.h"

#include "base/random.h"
#include "base/types/address_text.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_QUICK_BYTES = 32 * 1024 * 1024,
    OUTLIER_FACTOR = 10,
    MIN_OUTLIER = 100, /* creatures */
    MAX_SPECIES_LISTED = 10,
    /* The log can only be read forwards. So a search for the newest reports reads stretches of it
     * from the end, each twice as long as the last, up to the maximum. */
    FIRST_STRETCH = 16 * 1024,
    MAX_STRETCH = 4 * 1024 * 1024,
};

/* A search with its names replaced by their ids. */
struct report_matcher {
    int64_t channel;
    int64_t species;
    int64_t min_population;
};

static struct report_matcher matcher_of(struct db *reader, const struct report_search *search)
{
    return (struct report_matcher){report_log_name_id(reader, NAME_CHANNEL, search->channel.key),
                                   report_log_name_id(reader, NAME_SPECIES, search->species.key),
                                   search->min_population};
}

/* Returns whether the report matches, and gives the population that the search is about. */
static bool matches(const struct report_matcher *matcher, const struct stored_report *report,
                    int64_t *population)
{
    if (!report || (matcher->channel && report->channel->id != matcher->channel))
        return false;
    bool has_species = !matcher->species;
    *population = 0;
    for (size_t i = 0; i < report->species.count; i++)
        if (!matcher->species || report->species.items[i].species->id == matcher->species) {
            has_species = true;
            *population += (int64_t)report->species.items[i].population;
        }
    return has_species && *population >= matcher->min_population;
}

struct report_listing {
    struct report_matcher matcher;
    struct db *reader;
    struct arena *arena;
    struct arena scratch;
    ARRAY_OF(int64_t) positions; /* of the matches in one stretch, oldest first */
    struct found_reports found;
};

static void add_position(void *context, const struct report_row *row,
                         const struct stored_report *report)
{
    struct report_listing *listing = context;
    int64_t population;
    if (matches(&listing->matcher, report, &population))
        *ARENA_PUSH(&listing->scratch, listing->positions) = row->position;
}

static int largest_first(const void *first, const void *second)
{
    const struct species_count *a = first;
    const struct species_count *b = second;
    return a->population != b->population ? ORDER(b->population, a->population)
                                          : ORDER(a->species->id, b->species->id);
}

static void add_report(void *context, const struct report_row *row,
                       const struct stored_report *report)
{
    struct report_listing *listing = context;
    struct found_report found = {
        row->position,
        row->at,
        row->peer,
        row->address,
        row->country,
        report_log_name(listing->reader, report->channel->id, listing->arena).shown,
        report->version,
        report->tick,
        .species_count = (int64_t)report->species.count};
    matches(&listing->matcher, report, &found.population);
    struct species_count *sorted =
        arena_alloc(&listing->scratch, report->species.count, sizeof *sorted);
    for (size_t i = 0; i < report->species.count; i++)
        sorted[i] = report->species.items[i];
    memory_sort(sorted, report->species.count, sizeof *sorted, largest_first);
    for (size_t i = 0; i < MIN(report->species.count, MAX_SPECIES_LISTED); i++) {
        const struct name name =
            report_log_name(listing->reader, sorted[i].species->id, listing->arena);
        *ARENA_PUSH(listing->arena, found.species) =
            (struct found_species){name.shown, (int64_t)sorted[i].population};
    }
    *ARENA_PUSH(listing->arena, listing->found.reports) = found;
}

struct found_reports moderation_reports(const struct report_log *log, struct db *reader,
                                        const struct report_search *search, int64_t before,
                                        size_t max, struct arena *arena)
{
    struct report_listing listing = {matcher_of(reader, search), reader, arena};
    struct found_reports *found = &listing.found;
    const struct report_positions all = report_log_positions(reader, &search->filter);
    int64_t end = before ? MIN(before, all.to) : all.to;
    for (int64_t length = FIRST_STRETCH; end > all.from && !found->next;
         length = MIN(2 * length, MAX_STRETCH)) {
        const struct report_positions stretch = {MAX(all.from, end - length), end};
        report_log_read(log, reader, &search->filter, stretch, add_position, &listing);
        for (size_t i = listing.positions.count; i-- > 0 && !found->next;) {
            const int64_t position = listing.positions.items[i];
            if (found->reports.count == max)
                found->next = position + 1;
            else
                report_log_read(log, reader, &search->filter,
                                (struct report_positions){position, position + 1}, add_report,
                                &listing);
        }
        arena_free(&listing.scratch);
        memset(&listing.positions, 0, sizeof listing.positions);
        end = stretch.from;
    }
    return *found;
}

/* A sender whose names have not been looked up yet. */
struct sender_tally {
    struct sender sender;
    int64_t channel;
    int64_t species;
};

struct sender_scan {
    struct report_matcher matcher;
    struct table tallies; /* by peer and network */
};

static int64_t largest_species(const struct stored_report *report)
{
    const struct species_count *largest = NULL;
    for (size_t i = 0; i < report->species.count; i++)
        if (!largest || report->species.items[i].population > largest->population)
            largest = &report->species.items[i];
    return largest ? largest->species->id : 0;
}

static void tally_report(void *context, const struct report_row *row,
                         const struct stored_report *report)
{
    struct sender_scan *scan = context;
    int64_t population;
    if (!matches(&scan->matcher, report, &population))
        return;
    const uint64_t key = row->peer ^ random_mix(address_network(&row->address));
    struct sender_tally *tally = table_pointer(&scan->tallies, key);
    if (!tally) {
        tally = memory_alloc(1, sizeof *tally);
        tally->sender = (struct sender){address_network_range(&row->address), .peers = 1,
                                        .first_at = row->at, .peer = row->peer, .peak = -1};
        table_set_pointer(&scan->tallies, key, tally);
    }
    struct sender *sender = &tally->sender;
    sender->reports++;
    sender->last_at = row->at;
    if (population <= sender->peak)
        return;
    sender->population = sender->peak = population;
    sender->peak_at = row->at;
    sender->country = row->country;
    tally->channel = report->channel->id;
    tally->species = scan->matcher.species ? scan->matcher.species : largest_species(report);
}

static void merge(struct sender_tally *into, const struct sender_tally *other)
{
    const struct sender a = into->sender;
    const struct sender *b = &other->sender;
    if (b->peak > a.peak || (b->peak == a.peak && b->peer < a.peer))
        *into = *other;
    into->sender.peers = a.peers + b->peers;
    into->sender.reports = a.reports + b->reports;
    into->sender.population = a.population + b->population;
    into->sender.first_at = MIN(a.first_at, b->first_at);
    into->sender.last_at = MAX(a.last_at, b->last_at);
}

static int highest_first(const void *first, const void *second)
{
    const struct sender *a = &(*(struct sender_tally *const *)first)->sender;
    const struct sender *b = &(*(struct sender_tally *const *)second)->sender;
    return a->population != b->population ? ORDER(b->population, a->population)
           : a->peer != b->peer           ? ORDER(a->peer, b->peer)
                                          : ORDER(a->first_at, b->first_at);
}

/* Fills `groups` with the tallies, merged as the grouping asks, and returns their number. */
static size_t group(const struct table *tallies, enum sender_grouping grouping,
                    struct sender_tally **groups)
{
    struct table by_network = {0};
    size_t count = 0;
    TABLE_EACH (slot, tallies) {
        struct sender_tally *tally = slot->pointer;
        const uint64_t network = address_network(&tally->sender.network.first);
        struct sender_tally *first = table_pointer(&by_network, network);
        if (first) {
            merge(first, tally);
            continue;
        }
        groups[count++] = tally;
        if (grouping == SENDERS_BY_NETWORK)
            table_set_pointer(&by_network, network, tally);
    }
    table_free(&by_network);
    return count;
}

struct senders moderation_senders(const struct report_log *log, struct db *reader,
                                  const struct report_search *search, enum sender_grouping grouping,
                                  size_t skip, size_t max, struct arena *arena)
{
    struct sender_scan scan = {matcher_of(reader, search)};
    report_log_read(log, reader, &search->filter, report_log_positions(reader, &search->filter),
                    tally_report, &scan);
    struct sender_tally **groups = memory_alloc(scan.tallies.count, sizeof(struct sender_tally *));
    const size_t count = group(&scan.tallies, grouping, groups);
    memory_sort((void *)groups, count, sizeof(struct sender_tally *), highest_first);

    struct senders found = {.total = (int64_t)count,
                            .median = count ? groups[count / 2]->sender.population : 0};
    for (size_t i = 0; i < count; i++) {
        struct sender sender = groups[i]->sender;
        found.reports += sender.reports;
        found.population += sender.population;
        if (i < skip || found.senders.count == max)
            continue;
        sender.channel = report_log_name(reader, groups[i]->channel, arena).shown;
        if (groups[i]->species)
            sender.species = report_log_name(reader, groups[i]->species, arena).shown;
        *ARENA_PUSH(arena, found.senders) = sender;
    }
    free((void *)groups);
    table_free_with_values(&scan.tallies);
    return found;
}

bool moderation_is_quick(struct db *reader, const struct report_filter *filter)
{
    const struct report_positions positions = report_log_positions(reader, filter);
    return positions.to - positions.from <= MAX_QUICK_BYTES;
}

bool sender_stands_out(const struct sender *sender, const struct senders *all)
{
    return all->total >= 3 && sender->peak >= MIN_OUTLIER &&
           sender->peak / OUTLIER_FACTOR >= all->median;
}
