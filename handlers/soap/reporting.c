/* Terrarium's population reporting service. */
#include "handlers/soap/dataset.h"
#include "handlers/soap/operations.h"
#include "handlers/soap/organisms.h"
#include "handlers/soap/protocol.h"
#include "handlers/soap/wsdl.h"
#include "server/species/blacklist.h"

#define SERVICE "/reporting/reportpopulation.asmx"
#define WORLD_TIMEOUT (48 * HOUR)

struct history_row {
    const int64_t *tick;
    const char *species;
    int64_t population;
    int64_t counts[ORGANISM_COUNTERS];
};

#define COUNT_COLUMN(name, index) \
    FIELD_AS(name, struct history_row, counts[index], &soap_int, OPTIONAL)

static const struct field history_columns[] = {
    FIELD_AS("TickNumber", struct history_row, tick, &soap_int, OPTIONAL | BY_POINTER),
    FIELD_AS("SpeciesName", struct history_row, species, &type_text, OPTIONAL),
    FIELD_AS("Population", struct history_row, population, &soap_int, OPTIONAL),
    COUNT_COLUMN("BirthCount", COUNT_BIRTHS),
    COUNT_COLUMN("StarvedCount", COUNT_STARVED),
    COUNT_COLUMN("KilledCount", COUNT_KILLED),
    COUNT_COLUMN("SickCount", COUNT_SICK),
    COUNT_COLUMN("OldAgeCount", COUNT_OLD_AGE),
    COUNT_COLUMN("ErrorCount", COUNT_ERRORS),
    COUNT_COLUMN("TimeoutCount", COUNT_TIMEOUTS),
    COUNT_COLUMN("TeleportedToCount", COUNT_TELEPORTED_IN),
    COUNT_COLUMN("TeleportedFromCount", COUNT_TELEPORTED_OUT),
    COUNT_COLUMN("SecurityViolationCount", COUNT_SECURITY_VIOLATIONS),
    FIELDS_END,
};

struct history_data {
    ARRAY_OF(struct history_row) rows;
};

static const struct field history_tables[] = {
    DATASET_TABLE("History", struct history_data, rows, struct history_row, history_columns),
    FIELDS_END,
};

struct report_request {
    struct history_data data;
    struct uuid guid;
    int64_t tick;
};

static const struct field request_fields[] = {
    FIELD(struct report_request, data, TYPE(DATASET_OF(struct history_data, history_tables)),
          REQUIRED),
    FIELD(struct report_request, guid, &type_uuid, REQUIRED),
    FIELD_AS("currentTick", struct report_request, tick, TYPE(INTEGER_FROM(0, INT32_MAX)),
             REQUIRED),
    FIELDS_END,
};

/* From REPORT_NODE_TIMED_OUT on, the client stops that world. */
enum report_result {
    REPORT_SUCCESS,
    REPORT_ALREADY_EXISTS,
    REPORT_SERVER_DOWN,
    REPORT_NODE_TIMED_OUT,
    REPORT_NODE_CORRUPTED,
    REPORT_ORGANISM_BLACKLISTED,
};

static const struct type result_name_type = {ONE_OF("Success", "AlreadyExists", "ServerDown",
                                                    "NodeTimedOut", "NodeCorrupted",
                                                    "OrganismBlacklisted"),
                                             .name = "ReturnCode"};

/* The original returns the number and a fork the name, so one of the two is set. */
struct report_reply {
    const int64_t *number;
    const int64_t *name;
    int64_t result;
    const struct report *report;
    struct receipt receipt;
};

static const struct field reply_fields[] = {
    FIELD_AS("ReportPopulationResult", struct report_reply, number, &soap_int,
             REQUIRED | BY_POINTER),
    FIELD_AS("ReportPopulationResult", struct report_reply, name, &result_name_type,
             REQUIRED | BY_POINTER),
    FIELDS_END,
};

/* Terrarium tells apart names that are one here, so a species may have more than one row. */
static struct reported_species *species_for(struct arena *arena, struct report *report,
                                            const struct name *name)
{
    for (size_t i = 0; i < report->species.count; i++)
        if (strcmp(report->species.items[i].name.key, name->key) == 0)
            return &report->species.items[i];
    struct reported_species *species = ARENA_PUSH(arena, report->species);
    species->name = *name;
    for (size_t i = 0; i < ORGANISM_COUNTERS; i++)
        ARENA_PUSH(arena, species->counters)->name = organism_counters[i];
    return species;
}

static struct problem add_row(struct arena *arena, struct report *report,
                              const struct history_row *row)
{
    struct name name;
    const char *fault = name_parse_new(arena, span_of(row->species), &name);
    if (fault)
        return problem_of(PROBLEM_INVALID_FIELD, "a SpeciesName %s", fault);
    if (row->population < 0 || report->species.count > MAX_REPORTED_SPECIES)
        return problem_of(PROBLEM_INVALID_FIELD, "a negative population, or too many species");
    struct reported_species *species = species_for(arena, report, &name);
    species->population += row->population;
    for (size_t i = 0; i < ORGANISM_COUNTERS; i++)
        species->counters.items[i].value += MAX(row->counts[i], 0);
    return NO_PROBLEM;
}

static struct problem report_population(struct call *call, const void *input, void *output)
{
    const struct report_request *request = input;
    struct report_reply *reply = output;
    struct report *report = arena_alloc(call->arena, 1, sizeof *report);
    report->peer = request->guid;
    report->tick = request->tick;
    report->origin_implied = true;
    report->max_silence = WORLD_TIMEOUT;
    report->gap_before_tick = true;
    reply->report = report;
    peers_identify(call->app->peers, &report->peer, call->caller->now, call->arena,
                   &report->channel, &report->version);

    /* Rows of earlier ticks are those of reports that did not get through. */
    for (size_t i = 0; i < request->data.rows.count; i++) {
        const struct history_row *row = &request->data.rows.items[i];
        if (row->species && row->tick && *row->tick == report->tick)
            TRY(add_row(call->arena, report, row));
    }
    census_report(call->app->census, report, call->caller, call->arena, &reply->receipt,
                  call_await(call));
    return NO_PROBLEM;
}

static enum report_result result_of(enum problem_code code)
{
    switch (code) {
    case PROBLEM_NONE:
    case PROBLEM_TOO_SOON:
        return REPORT_SUCCESS;
    case PROBLEM_NOT_FOUND:
        return REPORT_NODE_TIMED_OUT;
    case PROBLEM_STALE_TICK:
        return REPORT_NODE_CORRUPTED;
    default:
        return REPORT_SERVER_DOWN;
    }
}

static struct problem conclude_report(struct call *call, struct problem problem, void *output)
{
    struct report_reply *reply = output;
    reply->result = !problem.code && blacklist_affects(reply->report, &reply->receipt)
                        ? REPORT_ORGANISM_BLACKLISTED
                        : result_of(problem.code);
    if (app_settings(call->app)->terrarium.result_names)
        reply->name = &reply->result;
    else
        reply->number = &reply->result;
    return NO_PROBLEM;
}

const struct operation reporting_operations[] = {
    SOAP_SERVICE(SERVICE, "ReportingService"),
    {
        SOAP_OPERATION(SERVICE, "ReportPopulation"),
        .input = TYPE(OBJECT_OF(struct report_request, NULL, request_fields)),
        .output = TYPE(OBJECT_OF(struct report_reply, NULL, reply_fields)),
        .run = report_population,
        .conclude = conclude_report,
    },
    OPERATIONS_END,
};
