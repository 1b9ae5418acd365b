/* Finding a cheat among the peers and the kept reports. */
#include "server/moderation/suspects.h"
#include "base/types/address_text.h"
#include "handlers/api/common.h"
#include "handlers/api/moderation.h"
#include "handlers/api/operations.h"
#include "handlers/api/protocol.h"
#include "handlers/wire/encode.h"

#include <inttypes.h>

static SCALAR_READER(read_range)
{
    struct span word;
    return scalar_word(node, &word) && address_parse_range(word, value);
}

static SCALAR_WRITER(write_range)
{
    struct arena arena = {0};
    encoder_text(encoder, address_range_text(&arena, value));
    arena_free(&arena);
}

const struct type type_address_range = {.size = sizeof(struct address_range),
                                        .read = read_range,
                                        .write = write_range,
                                        .json_type = "string",
                                        .expected =
                                            "an address, or a range such as 203.0.113.0/24"};

struct peer_query {
    struct slice slice;
    const uint64_t *peer;
    const struct address_range *address;
    struct paging paging;
};

static const struct field peer_query_fields[] = {
    FIELD(struct peer_query, peer, &type_handle, BY_POINTER, "Only the peer with this handle."),
    FIELD(struct peer_query, address, &type_address_range, BY_POINTER,
          "Only this address or range."),
    SLICE_FIELDS(struct peer_query),
    COUNTRY_FIELD(struct peer_query),
    PAGING_FIELDS(struct peer_query),
    FIELDS_END,
};

static const struct field peer_fields[] = {
    FIELD_AS("peer", struct listed_peer, handle, &type_handle, REQUIRED, "Its handle."),
    FIELD(struct listed_peer, address, &type_address, REQUIRED),
    FIELD(struct listed_peer, port, &type_port, REQUIRED),
    FIELD(struct listed_peer, channel, &type_name, REQUIRED),
    FIELD(struct listed_peer, version, &type_version, REQUIRED),
    FIELD(struct listed_peer, country, &type_country, OPTIONAL),
    FIELD(struct listed_peer, expires, &type_time, REQUIRED, "When its lease ends."),
    FIELDS_END,
};

struct peer_page {
    struct peer_matches matches;
    const char *next;
};

static const struct field peer_page_fields[] = {
    FIELD_AS("total", struct peer_page, matches.total, &type_count, REQUIRED, "On every page."),
    NEXT_FIELD(struct peer_page),
    FIELD_AS("peers", struct peer_page, matches.peers,
             TYPE(LIST_OF(TYPE(OBJECT_OF(struct listed_peer, "peer", peer_fields)))), REQUIRED,
             "One for each endpoint."),
    FIELDS_END,
};

static struct problem list_peers(struct call *call, const void *input, void *output)
{
    const struct peer_query *query = input;
    struct peer_page *page = output;
    const struct peer_search search = {query->slice, query->peer, query->address,
                                       query->paging.cursor, query->paging.limit};
    page->matches = peers_search(call->app->peers, &search, call->caller->now, call->arena);
    if (page->matches.total - search.max > search.skip)
        page->next = arena_format(call->arena, "%zu", (size_t)(search.skip + search.max));
    return NO_PROBLEM;
}

static const struct field suspect_fields[] = {
    FIELD_AS("peer", struct suspect, handle, &type_handle, REQUIRED, "Its handle."),
    FIELD(struct suspect, address, &type_address, REQUIRED),
    FIELD(struct suspect, channel, &type_text, REQUIRED),
    FIELD(struct suspect, species, &type_text, OPTIONAL, "Null for all its creatures together."),
    FIELD(struct suspect, population, &type_count, REQUIRED, "In its latest report."),
    FIELD(struct suspect, median, &type_count, REQUIRED, "Of the peers that it is compared with."),
    FIELD(struct suspect, peers, &type_count, REQUIRED, "How many those are."),
    FIELD(struct suspect, score, &type_number, REQUIRED,
          "Median absolute deviations above the median."),
    FIELD(struct suspect, reported_at, &type_time, REQUIRED),
    FIELDS_END,
};

struct suspect_page {
    struct suspects suspects;
    const char *next;
};

static const struct field suspect_page_fields[] = {
    NEXT_FIELD(struct suspect_page),
    FIELD(struct suspect_page, suspects,
          TYPE(LIST_OF(TYPE(OBJECT_OF(struct suspect, "suspect", suspect_fields)))), REQUIRED,
          "The farthest first."),
    FIELDS_END,
};

static struct problem list_suspects(struct call *call, const void *input, void *output)
{
    struct suspect_page *page = output;
    page->suspects = moderation_suspects(call->app->report_log, call->reader, call->arena);
    page->next = PAGING_CUT(call->arena, input, page->suspects);
    return NO_PROBLEM;
}

#define SEARCH_FIELD(name, member, ...) \
    FIELD_AS(name, struct kept_report_query, search.member, __VA_ARGS__)

static const struct field kept_report_query_fields[] = {
    SEARCH_FIELD("from", filter.from, &type_time, BY_POINTER, "Only reports from this time on."),
    SEARCH_FIELD("to", filter.to, &type_end_time, BY_POINTER,
                 "Only reports before this time, or up to the end of this date."),
    SEARCH_FIELD("address", filter.range, &type_address_range, BY_POINTER,
                 "Only this address or range."),
    SEARCH_FIELD("peer", filter.peer, &type_handle, BY_POINTER, "Only the peer with this handle."),
    SEARCH_FIELD("channel", channel, &type_name, OPTIONAL, "Only this channel."),
    SEARCH_FIELD("species", species, &type_name, OPTIONAL,
                 "Only reports with this species. Each population is then that species'."),
    SEARCH_FIELD("min_population", min_population, &type_count, OPTIONAL,
                 "Only reports with at least this population."),
    PAGING_FIELDS(struct kept_report_query),
    FIELDS_END,
};
const struct type kept_report_query_type = {
    OBJECT_OF(struct kept_report_query, "query", kept_report_query_fields)};

static const struct field found_species_fields[] = {
    FIELD(struct found_species, name, &type_text, REQUIRED),
    FIELD(struct found_species, population, &type_count, REQUIRED),
    FIELDS_END,
};

static const struct field found_report_fields[] = {
    FIELD(struct found_report, at, &type_time, REQUIRED),
    FIELD(struct found_report, peer, &type_handle, REQUIRED, "Its handle."),
    FIELD(struct found_report, address, &type_address, REQUIRED),
    FIELD(struct found_report, country, &type_country, OPTIONAL),
    FIELD(struct found_report, channel, &type_text, REQUIRED),
    FIELD(struct found_report, version, &type_version, OPTIONAL),
    FIELD(struct found_report, tick, &type_count, REQUIRED),
    FIELD(struct found_report, population, &type_count, REQUIRED),
    FIELD(
        struct found_report, species,
        TYPE(LIST_OF(TYPE(OBJECT_OF(struct found_species, "kept_species", found_species_fields)))),
        REQUIRED, "The ten largest."),
    FIELDS_END,
};

struct kept_report_page {
    struct found_reports found;
    const char *next;
};

static const struct field kept_report_page_fields[] = {
    NEXT_FIELD(struct kept_report_page),
    FIELD_AS(
        "reports", struct kept_report_page, found.reports,
        TYPE(LIST_OF(TYPE(OBJECT_OF(struct found_report, "kept_report", found_report_fields)))),
        REQUIRED, "Newest first."),
    FIELDS_END,
};

static struct problem list_reports(struct call *call, const void *input, void *output)
{
    const struct kept_report_query *query = input;
    struct kept_report_page *page = output;
    page->found =
        moderation_reports(call->app->report_log, call->reader, &query->search,
                           query->paging.cursor, (size_t)query->paging.limit, call->arena);
    if (page->found.next)
        page->next = arena_format(call->arena, "%" PRId64, page->found.next);
    return NO_PROBLEM;
}

static const struct field sender_fields[] = {
    FIELD_AS("address", struct sender, network, &type_address_range, REQUIRED, "For IPv6, a /64."),
    FIELD(struct sender, population, &type_count, REQUIRED, "The sum of its peers' highest."),
    FIELD(struct sender, peers, &type_count, REQUIRED),
    FIELD(struct sender, reports, &type_count, REQUIRED),
    FIELD(struct sender, peer, &type_handle, REQUIRED, "The one that sent its highest report."),
    FIELD(struct sender, channel, &type_text, REQUIRED, "That report's."),
    FIELD(struct sender, species, &type_text, OPTIONAL, "The largest in that report."),
    FIELD(struct sender, peak_at, &type_time, REQUIRED, "When that report came."),
    FIELDS_END,
};

struct sender_page {
    struct senders found;
    const char *next;
};

static const struct field sender_page_fields[] = {
    FIELD_AS("total", struct sender_page, found.total, &type_count, REQUIRED, "On every page."),
    FIELD_AS("median", struct sender_page, found.median, &type_count, REQUIRED,
             "Of their populations."),
    NEXT_FIELD(struct sender_page),
    FIELD_AS("senders", struct sender_page, found.senders,
             TYPE(LIST_OF(TYPE(OBJECT_OF(struct sender, "sender", sender_fields)))), REQUIRED,
             "The highest population first."),
    FIELDS_END,
};

static struct problem list_senders(struct call *call, const void *input, void *output)
{
    const struct kept_report_query *query = input;
    const struct paging *paging = &query->paging;
    struct sender_page *page = output;
    page->found =
        moderation_senders(call->app->report_log, call->reader, &query->search, SENDERS_BY_NETWORK,
                           (size_t)paging->cursor, (size_t)paging->limit, call->arena);
    if (page->found.total - paging->limit > paging->cursor)
        page->next = arena_format(call->arena, "%" PRId64, paging->cursor + paging->limit);
    return NO_PROBLEM;
}

const struct operation suspect_operations[] = {
    {
        .method = "GET",
        .path = "/api/v1/admin/peers",
        .name = "list_peers",
        .summary = "List and search the registered peers",
        .example = "/api/v1/admin/peers?address=203.0.113.0/24",
        .protocol = &api_protocol,
        .role = ROLE_ADMIN,
        .on_worker = true,
        .input = TYPE(OBJECT_OF(struct peer_query, "query", peer_query_fields)),
        .output = TYPE(OBJECT_OF(struct peer_page, "peers", peer_page_fields)),
        .run = list_peers,
    },
    {
        .method = "GET",
        .path = "/api/v1/admin/suspects",
        .name = "list_suspects",
        .summary = "List the peers whose latest reports lie far above the rest",
        .example = "/api/v1/admin/suspects?limit=10",
        .protocol = &api_protocol,
        .role = ROLE_ADMIN,
        .on_worker = true,
        .input = &type_paging,
        .output = TYPE(OBJECT_OF(struct suspect_page, "suspects", suspect_page_fields)),
        .run = list_suspects,
    },
    {
        .method = "GET",
        .path = "/api/v1/admin/reports",
        .name = "list_reports",
        .summary = "Search the kept reports",
        .example = "/api/v1/admin/reports?species=Mossback&min_population=1000",
        .protocol = &api_protocol,
        .role = ROLE_ADMIN,
        .on_worker = true,
        .input = &kept_report_query_type,
        .output = TYPE(OBJECT_OF(struct kept_report_page, "reports", kept_report_page_fields)),
        .run = list_reports,
    },
    {
        .method = "GET",
        .path = "/api/v1/admin/senders",
        .name = "list_senders",
        .summary = "List the addresses whose kept reports have the highest populations",
        .example = "/api/v1/admin/senders?species=Mossback&limit=10",
        .protocol = &api_protocol,
        .role = ROLE_ADMIN,
        .on_worker = true,
        .input = &kept_report_query_type,
        .output = TYPE(OBJECT_OF(struct sender_page, "senders", sender_page_fields)),
        .run = list_senders,
    },
    OPERATIONS_END,
};
