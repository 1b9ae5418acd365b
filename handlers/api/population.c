/* Reports, and the live totals. */
#include "base/text/escape.h"
#include "handlers/api/common.h"
#include "handlers/api/operations.h"
#include "handlers/api/protocol.h"
#include "server/species/catalog.h"

#include <inttypes.h>

static const struct field reported_fields[] = {
    FIELD(struct reported_species, name, &type_name, REQUIRED),
    FIELD(struct reported_species, population, &type_count, REQUIRED),
    FIELD(struct reported_species, counters, &type_counters, OPTIONAL,
          "Events since the last report, such as births."),
    FIELDS_END,
};

static const struct field report_fields[] = {
    FIELD(struct report, peer, &type_uuid, REQUIRED, "The peer's id. It need not be registered."),
    FIELD(struct report, version, &type_version, REQUIRED),
    FIELD(struct report, channel, &type_name, OPTIONAL),
    FIELD(struct report, tick, &type_count, REQUIRED, "The world's age. It must rise."),
    FIELD(struct report, species,
          TYPE(LIST_OF(TYPE(OBJECT_OF(struct reported_species, "species", reported_fields))),
               .max = MAX_REPORTED_SPECIES),
          REQUIRED, "The whole world, each species once. It replaces the peer's last report."),
    FIELDS_END,
};

static const struct field receipt_fields[] = {
    FIELD(struct receipt, accepted, &type_boolean, REQUIRED, "The report is on disk."),
    FIELD(struct receipt, duplicate, &type_boolean, REQUIRED, "It came before, and counts once."),
    FIELD(struct receipt, next_in, &type_count, REQUIRED, "Seconds until the next is due."),
    FIELD(struct receipt, ignored, TYPE(LIST_OF(&type_text)), REQUIRED,
          "Counters that this server does not keep."),
    FIELD(struct receipt, blacklisted, TYPE(LIST_OF(&type_text)), REQUIRED,
          "Its species that an admin has blacklisted. They are left out of the totals."),
    FIELDS_END,
};

static struct problem report_population(struct call *call, const void *input, void *output)
{
    census_report(call->app->census, input, call->caller, call->arena, output, call_await(call));
    return NO_PROBLEM;
}

struct population_query {
    struct slice slice;
    struct paging paging;
};

struct population_page {
    int64_t as_of;
    struct ranking_page live;
    const char *next;
};

static const struct field query_fields[] = {
    SLICE_FIELDS(struct population_query),
    COUNTRY_FIELD(struct population_query),
    PAGING_FIELDS(struct population_query),
    FIELDS_END,
};

static const struct field total_fields[] = {
    FIELD(struct ranked_species, name, &type_name, REQUIRED),
    FIELD(struct ranked_species, population, &type_count, REQUIRED),
    FIELD(struct ranked_species, peers, &type_count, REQUIRED, "The peers that it lives on."),
    FIELDS_END,
};

static const struct field page_fields[] = {
    FIELD_AS("as_of", struct population_page, as_of, &type_time, REQUIRED),
    FIELD_AS("peers", struct population_page, live.summary.peers, &type_count, REQUIRED,
             "The peers whose reports count."),
    FIELD_AS("total", struct population_page, live.summary.total, &type_count, REQUIRED,
             "Creatures of all species, on every page."),
    NEXT_FIELD(struct population_page),
    FIELD_AS("species", struct population_page, live.species,
             TYPE(LIST_OF(TYPE(OBJECT_OF(struct ranked_species, "species", total_fields)))),
             REQUIRED, "Largest first."),
    FIELDS_END,
};

static struct problem get_population(struct call *call, const void *input, void *output)
{
    const struct population_query *query = input;
    struct population_page *page = output;
    const struct ranking_query largest = {.skip = (size_t)query->paging.cursor,
                                          .limit = (size_t)query->paging.limit};
    page->as_of = call->caller->now.wall;
    page->live = ranking_read(
        species_catalog_ranking(call->app->catalog),
        &(struct ranking_scope){query->slice, call->arena, .reader = call->reader}, &largest);
    call_does_without_database(call);
    const size_t end = largest.skip + page->live.species.count;
    if (end < page->live.counts[RANKING_LIVING])
        page->next = arena_format(call->arena, "%zu", end);
    return NO_PROBLEM;
}

static void write_population(struct buffer *out, const struct call *call UNUSED, const void *output)
{
    const struct population_page *page = output;
    buffer_add_text(out, "species,population,peers\r\n");
    for (size_t i = 0; i < page->live.species.count; i++) {
        const struct ranked_species *species = &page->live.species.items[i];
        escape_csv(out, span_of(species->name.shown));
        buffer_format(out, ",%" PRId64 ",%" PRId64 "\r\n", species->population, species->peers);
    }
}

const struct operation population_operations[] = {
    {
        .method = "POST",
        .path = "/api/v1/reports",
        .name = "report_population",
        .summary = "Report a peer's whole world",
        .example = "{\"peer\": \"6f1c0e0a-5b1d-4c57-9d0e-3a1f6b7c8d90\", \"version\": \"1.4.0\","
                   " \"tick\": 1200,\n  \"species\": [{\"name\": \"Mossback\", \"population\": 41,"
                   " \"counters\": {\"births\": 7}}]}",
        .protocol = &api_protocol,
        .input = TYPE(OBJECT_OF(struct report, "report", report_fields)),
        .output = TYPE(OBJECT_OF(struct receipt, "receipt", receipt_fields)),
        .run = report_population,
    },
    {
        .method = "GET",
        .path = "/api/v1/population",
        .name = "population",
        .summary = "Get the live totals: the sum of each peer's latest fresh report",
        .example = "/api/v1/population?limit=10",
        .protocol = &api_protocol,
        .on_worker = true,
        .input = TYPE(OBJECT_OF(struct population_query, "query", query_fields)),
        .output = TYPE(OBJECT_OF(struct population_page, "population", page_fields)),
        .run = get_population,
        .write_csv = write_population,
    },
    OPERATIONS_END,
};
