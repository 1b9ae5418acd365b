/* Finding a cheat among the peers, and undoing its reports. */
#include "handlers/api/common.h"
#include "handlers/api/operations.h"
#include "handlers/api/protocol.h"
#include "server/moderation/retraction.h"
#include "server/moderation/suspects.h"

static SCALAR_READER(read_range)
{
    struct span word;
    return scalar_word(node, &word) && address_parse_range(word, value);
}

static const struct type range_type = {.size = sizeof(struct address_range),
                                       .read = read_range,
                                       .json_type = "string",
                                       .expected = "an address, or a range such as 203.0.113.0/24"};

struct peer_query {
    struct slice slice;
    const uint64_t *peer;
    const struct address_range *address;
    struct paging paging;
};

static const struct field peer_query_fields[] = {
    FIELD(struct peer_query, peer, &type_handle, BY_POINTER, "Only the peer with this handle."),
    FIELD(struct peer_query, address, &range_type, BY_POINTER, "Only this address or range."),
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

static const struct field retraction_fields[] = {
    FIELD_AS("address", struct retraction, range, &range_type, BY_POINTER,
             "The address or range that the reports came from."),
    FIELD(struct retraction, peer, &type_handle, BY_POINTER, "Or the handle of their peer."),
    FIELD(struct retraction, since, &type_time, BY_POINTER, "Earlier reports stay."),
    FIELD(struct retraction, preview, &type_boolean, OPTIONAL,
          "Changes nothing, and says what would go."),
    FIELDS_END,
};

static const struct field retracted_species_fields[] = {
    FIELD(struct retracted_species, name, &type_text, REQUIRED),
    FIELD(struct retracted_species, reports, &type_count, REQUIRED),
    FIELD(struct retracted_species, peak, &type_count, REQUIRED, "The most in one of them."),
    FIELDS_END,
};

static const struct field retracted_fields[] = {
    FIELD(struct retracted, preview, &type_boolean, REQUIRED, "Nothing was changed."),
    FIELD_AS("retracted", struct retracted, reports, &type_count, REQUIRED, "Reports."),
    FIELD(struct retracted, effective_since, &type_time, REQUIRED,
          "The history before this stays as it is."),
    FIELD(struct retracted, peers, &type_count, REQUIRED, "That sent them."),
    FIELD(struct retracted, samples, &type_count, REQUIRED, "That are recomputed."),
    FIELD(struct retracted, first_at, &type_time, BY_POINTER, "When the first report came."),
    FIELD(struct retracted, last_at, &type_time, BY_POINTER),
    FIELD(struct retracted, species,
          TYPE(LIST_OF(
              TYPE(OBJECT_OF(struct retracted_species, "species", retracted_species_fields)))),
          REQUIRED, "The hundred largest in those reports."),
    FIELDS_END,
};

static struct problem retract(struct call *call, const void *input, void *output)
{
    return moderation_retract(call->app->report_log, call->reader, input, call->arena, output);
}

const struct operation retraction_operations[] = {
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
        .method = "POST",
        .path = "/api/v1/admin/retractions",
        .name = "retract",
        .summary = "Remove an address's or a peer's kept reports from the totals and the history",
        .example = "{\"address\": \"203.0.113.9\", \"since\": \"2026-01-05T00:00:00Z\","
                   " \"preview\": true}",
        .protocol = &api_protocol,
        .role = ROLE_ADMIN,
        .on_worker = true,
        .input = TYPE(OBJECT_OF(struct retraction, "retraction", retraction_fields)),
        .output = TYPE(OBJECT_OF(struct retracted, "retraction", retracted_fields)),
        .run = retract,
    },
    OPERATIONS_END,
};
