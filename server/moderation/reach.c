#include "server/moderation/reach.h"

static bool covers_version(const struct rule *rule, const struct version *version)
{
    return rule->kind != RULE_DENY_VERSION || rules_version_matches(rule, version);
}

static int64_t count_registered(struct peers *peers, const struct rule *rule, struct instant now,
                                struct arena *arena)
{
    struct peer_search search = {
        .slice.channel = {rule->channel, rule->channel},
        .handle = rule->scopes >> SCOPE_PEER & 1 ? &rule->peer : NULL,
        .range = rule->scopes >> SCOPE_ADDRESS & 1 ? &rule->range : NULL,
    };
    int64_t count = 0;
    if (!search.handle && !search.range) {
        const struct headcounts groups = peers_headcounts(peers, &search.slice, now, arena);
        for (size_t i = 0; i < groups.count; i++)
            count += covers_version(rule, &groups.items[i].version) ? groups.items[i].peers : 0;
        return count;
    }
    if (rule->kind != RULE_DENY_VERSION)
        return peers_search(peers, &search, now, arena).total;
    search.max = INT64_MAX;
    const struct peer_matches matches = peers_search(peers, &search, now, arena);
    for (size_t i = 0; i < matches.peers.count; i++)
        count += covers_version(rule, &matches.peers.items[i].version);
    return count;
}

/* How the rule meets one peer's latest report, packed into a table's number. */
enum {
    REPORT_COUNTS = 1 << 0,
    REPORT_COVERED = 1 << 1,
    REPORT_OVER_LIMIT = 1 << 2,
    CREATURES_SHIFT = 3,
};

struct reach_scan {
    const struct rule *rule;
    int64_t channel;
    int64_t species;
    struct table latest; /* by peer */
};

static uint64_t judge_report(const struct reach_scan *scan, const struct report_row *row,
                             const struct stored_report *report)
{
    const struct rule *rule = scan->rule;
    /* The names are compared by their ids, so the target takes the rule's own. */
    const struct rule_target target = {&row->address, &row->peer, rule->channel, rule->species};
    if (!rule_covers(rule, &target) || (scan->channel && scan->channel != report->channel->id) ||
        !covers_version(rule, &report->version))
        return REPORT_COUNTS;
    uint64_t flags = REPORT_COUNTS | (scan->species ? 0 : REPORT_COVERED);
    uint64_t creatures = 0;
    for (size_t i = 0; i < report->species.count; i++) {
        const struct species_count *count = &report->species.items[i];
        if (scan->species && count->species->id != scan->species)
            continue;
        flags |= REPORT_COVERED;
        creatures += count->population;
        if (rule->kind == RULE_MAX_POPULATION && rule->limit &&
            count->population > (uint64_t)rule->limit)
            flags |= REPORT_OVER_LIMIT;
    }
    return flags | creatures << CREATURES_SHIFT;
}

static void take_row(void *context, const struct report_row *row,
                     const struct stored_report *report)
{
    struct reach_scan *scan = context;
    table_set_number(&scan->latest, row->peer, report ? judge_report(scan, row, report) : 0);
}

struct rule_reach moderation_reach(struct peers *peers, const struct report_log *log,
                                   struct db *reader, const struct rule *rule, struct instant now,
                                   struct arena *arena)
{
    struct rule_reach reach = {count_registered(peers, rule, now, arena),
                               peers_count(peers, &(struct slice){.country = 0}, now)};
    struct reach_scan scan = {rule, report_log_name_id(reader, NAME_CHANNEL, rule->channel),
                              report_log_name_id(reader, NAME_SPECIES, rule->species)};
    const int64_t fresh_since =
        now.wall - settings_report_lifetime(services_settings(log->services));
    const struct report_filter fresh = {.from = &fresh_since};
    report_log_read(log, reader, &fresh, report_log_positions(reader, &fresh), take_row, &scan);
    reach.all_reporting = (int64_t)scan.latest.count;
    TABLE_EACH (slot, &scan.latest) {
        reach.reporting += (slot->number & REPORT_COVERED) != 0;
        reach.over_limit += (slot->number & REPORT_OVER_LIMIT) != 0;
        reach.creatures += (int64_t)(slot->number >> CREATURES_SHIFT);
    }
    table_free(&scan.latest);
    return reach;
}
