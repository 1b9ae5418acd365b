/* Terrarium's chart service. */
#include "handlers/soap/dataset.h"
#include "handlers/soap/operations.h"
#include "handlers/soap/organisms.h"
#include "handlers/soap/protocol.h"
#include "handlers/soap/wsdl.h"

#define SERVICE "/charts/chartservice.asmx"

enum {
    DEFAULT_TOP_COUNT = 3,
};

struct chart_row {
    struct species species;
    const char *email; /* always empty */
    const char *line;
    const char *type;
};

#define AUTHOR_COLUMN \
    FIELD_AS("AuthorName", struct chart_row, species.row.author, &type_name, REQUIRED)
#define POPULATION_COLUMN \
    FIELD_AS("Population", struct chart_row, species.now.population, &soap_int, REQUIRED)

struct chart_tables {
    ARRAY_OF(struct chart_row) species;
    ARRAY_OF(struct chart_row) lines;
};

static const struct field list_columns[] = {
    FIELD_AS("SpeciesName", struct chart_row, species.row.name, &type_name, REQUIRED),
    AUTHOR_COLUMN,
    FIELD_AS("AuthorEmail", struct chart_row, email, &type_text, REQUIRED),
    FIELD_AS("Version", struct chart_row, line, &type_text, REQUIRED),
    POPULATION_COLUMN,
    FIELD_AS("Type", struct chart_row, type, &type_text, REQUIRED),
    FIELDS_END,
};

static const struct field line_columns[] = {
    FIELD_AS("VERSION", struct chart_row, line, &type_text, REQUIRED),
    FIELDS_END,
};

static const struct field list_tables[] = {
    DATASET_TABLE("Species", struct chart_tables, species, struct chart_row, list_columns),
    DATASET_TABLE("Versions", struct chart_tables, lines, struct chart_row, line_columns),
    FIELDS_END,
};

static struct problem list_species(struct call *call, const void *input UNUSED, void *output)
{
    struct chart_tables *tables = output;
    const struct species_list all = species_catalog_list(call->app->catalog, call->reader,
                                                         &(struct species_filter){0}, call->arena);
    struct table lines = {0};
    for (size_t i = 0; i < all.count; i++) {
        const struct species *species = &all.items[i];
        const struct chart_row row = {*species, "", organism_line(call, species),
                                      organism_of(species)};
        if (!row.type)
            continue;
        *ARENA_PUSH(call->arena, tables->species) = row;
        const uint64_t line = secret_hash_text(&call->app->services.secret, row.line);
        if (!table_number(&lines, line))
            *ARENA_PUSH(call->arena, tables->lines) = row;
        table_set_number(&lines, line, 1);
    }
    table_free(&lines);
    return NO_PROBLEM;
}

struct top_request {
    struct version version;
    int64_t organism;
    int64_t max;
};

static const struct field top_fields[] = {
    FIELD(struct top_request, version, &type_version, REQUIRED),
    FIELD_AS("tat", struct top_request, organism, &organism_type, REQUIRED),
    FIELD_AS("num", struct top_request, max, &soap_int, OPTIONAL),
    FIELDS_END,
};

static const struct field top_columns[] = {
    FIELD_AS("Name", struct chart_row, species.row.name, &type_name, REQUIRED),
    AUTHOR_COLUMN,
    POPULATION_COLUMN,
    FIELDS_END,
};

static const struct field top_tables[] = {
    DATASET_TABLE("Species", struct chart_tables, species, struct chart_row, top_columns),
    FIELDS_END,
};

static struct problem list_top(struct call *call, const void *input, void *output)
{
    const struct top_request *request = input;
    struct chart_tables *tables = output;
    const struct species_filter filter = {.kind = organism_kind(call->arena, request->organism),
                                          .version = request->version};
    const struct species_list top =
        species_catalog_top(call->app->catalog, call->reader, &filter, call->arena);
    const size_t max = request->max > 0 ? (size_t)request->max : DEFAULT_TOP_COUNT;
    for (size_t i = 0; i < MIN(top.count, max); i++)
        ARENA_PUSH(call->arena, tables->species)->species = top.items[i];
    return NO_PROBLEM;
}

struct latest_row {
    int64_t at;
    struct name name;
    int64_t population;
    int64_t counts[ORGANISM_COUNTERS];
};

#define COUNT_COLUMN(name, index) \
    FIELD_AS(name, struct latest_row, counts[index], &soap_int, REQUIRED)

static const struct field latest_columns[] = {
    FIELD_AS("SampleDateTime", struct latest_row, at, &soap_time, REQUIRED),
    FIELD_AS("SpeciesName", struct latest_row, name, &type_name, REQUIRED),
    FIELD_AS("Population", struct latest_row, population, &soap_int, REQUIRED),
    COUNT_COLUMN("BirthCount", COUNT_BIRTHS),
    COUNT_COLUMN("StarvedCount", COUNT_STARVED),
    COUNT_COLUMN("KilledCount", COUNT_KILLED),
    COUNT_COLUMN("ErrorCount", COUNT_ERRORS),
    COUNT_COLUMN("TimeoutCount", COUNT_TIMEOUTS),
    COUNT_COLUMN("SickCount", COUNT_SICK),
    COUNT_COLUMN("OldAgeCount", COUNT_OLD_AGE),
    COUNT_COLUMN("SecurityViolationCount", COUNT_SECURITY_VIOLATIONS),
    FIELDS_END,
};

struct latest_table {
    ARRAY_OF(struct latest_row) rows;
};

static const struct field latest_tables[] = {
    DATASET_TABLE("Species", struct latest_table, rows, struct latest_row, latest_columns),
    FIELDS_END,
};

static const struct field latest_fields[] = {
    FIELD_AS("species", struct species_filter, name, &type_name, REQUIRED),
    FIELDS_END,
};

static struct problem grab_latest(struct call *call, const void *input, void *output)
{
    struct latest_table *table = output;
    struct species species = {0};
    TRY(species_catalog_find_any(call->app->catalog, call->reader,
                                 &((const struct species_filter *)input)->name, call->arena,
                                 &species));
    struct latest_row *row = ARENA_PUSH(call->arena, table->rows);
    *row = (struct latest_row){call->caller->now.wall, species.row.name, species.now.population};
    for (size_t i = 0; i < ORGANISM_COUNTERS; i++)
        row->counts[i] =
            species_catalog_counter(call->app->catalog, &species, organism_counters[i]);
    return NO_PROBLEM;
}

const struct operation chart_service_operations[] = {
    SOAP_SERVICE(SERVICE, "ChartService"),
    {
        SOAP_OPERATION(SERVICE, "GetSpeciesList"),
        .only_reads = true,
        SOAP_RESULT("GetSpeciesList", struct chart_tables,
                    TYPE(DATASET_OF(struct chart_tables, list_tables)), OPTIONAL),
        .on_worker = true,
        .run = list_species,
    },
    {
        SOAP_OPERATION(SERVICE, "GrabLatestSpeciesData"),
        .only_reads = true,
        SOAP_RESULT("GrabLatestSpeciesData", struct latest_table,
                    TYPE(DATASET_OF(struct latest_table, latest_tables)), OPTIONAL),
        .on_worker = true,
        .input = TYPE(OBJECT_OF(struct species_filter, NULL, latest_fields)),
        .run = grab_latest,
        .conclude = soap_conclude_empty,
    },
    {
        SOAP_OPERATION(SERVICE, "GetTopAnimals"),
        .only_reads = true,
        SOAP_RESULT("GetTopAnimals", struct chart_tables,
                    TYPE(DATASET_OF(struct chart_tables, top_tables)), OPTIONAL),
        .on_worker = true,
        .input = TYPE(OBJECT_OF(struct top_request, NULL, top_fields)),
        .run = list_top,
    },
    OPERATIONS_END,
};
