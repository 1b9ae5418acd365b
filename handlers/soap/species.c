/* Terrarium's species service. */
#include "handlers/soap/dataset.h"
#include "handlers/soap/operations.h"
#include "handlers/soap/organisms.h"
#include "handlers/soap/protocol.h"
#include "handlers/soap/wsdl.h"
#include "handlers/wire/bytes.h"
#include "server/species/blacklist.h"

#define SERVICE "/species/addspecies.asmx"
#define LISTED_AFTER_EXTINCTION (5 * DAY)

/* Terrarium's own server takes a blank author, and no result could tell a player of it. */
static SCALAR_READER(read_author)
{
    const struct node nobody = {NODE_TEXT, .text = span_of("Anonymous")};
    struct span word;
    const bool blank = scalar_word(node, &word) && !word.length;
    return type_name.read(decoder, type, blank ? &nobody : node, value);
}

static const struct type author_type = {
    .size = sizeof(struct name), .read = read_author, .json_type = "string", .expected = "a name"};

#define ADDED(name, member, type) FIELD_AS(name, struct introduction, member, type, REQUIRED)

static const struct field addition_fields[] = {
    ADDED("name", row.name, &type_name),
    ADDED("version", row.version, &type_version),
    ADDED("type", row.kind, &type_name),
    ADDED("author", row.author, &author_type),
    ADDED("email", row.email, &type_text),
    ADDED("assemblyFullName", row.code_name, TYPE(TEXT_UP_TO(MAX_CODE_NAME_BYTES))),
    ADDED("assemblyCode", code, &type_bytes),
    FIELDS_END,
};

enum add_result {
    ADD_SUCCESS,
    ADD_ALREADY_EXISTS,
    ADD_SERVER_DOWN,
    ADD_VERSION_INCOMPATIBLE,
    ADD_SHORT_THROTTLE,
    ADD_LONG_THROTTLE,
    ADD_BAD_NAME,
    ADD_BAD_AUTHOR,
    ADD_BAD_EMAIL,
};

static const struct type add_result_type = {
    ONE_OF("Success", "AlreadyExists", "ServerDown", "VersionIncompatible", "FiveMinuteThrottle",
           "TwentyFourHourThrottle", "PoliCheckSpeciesNameFailure", "PoliCheckAuthorNameFailure",
           "PoliCheckEmailFailure"),
    .name = "SpeciesServiceStatus"};

static struct problem add(struct call *call, const void *input, void *output UNUSED)
{
    const struct introduction *introduction = input;
    if (!organism_of(&(struct species){introduction->row}))
        return problem_in("type", PROBLEM_INVALID_FIELD,
                          "type must be Plant, Herbivore or Carnivore");
    return species_catalog_introduce(call->app->catalog, introduction, call->caller, call->arena);
}

static enum add_result add_result_of(const struct problem *problem)
{
    switch (problem->code) {
    case PROBLEM_NONE:
        return ADD_SUCCESS;
    case PROBLEM_NAME_TAKEN:
        return ADD_ALREADY_EXISTS;
    case PROBLEM_INVALID_FIELD:
    case PROBLEM_VERSION_DISABLED:
        return ADD_VERSION_INCOMPATIBLE;
    case PROBLEM_TOO_SOON:
        return ADD_SHORT_THROTTLE;
    case PROBLEM_RATE_LIMITED:
        return ADD_LONG_THROTTLE;
    case PROBLEM_RULE_FAILED:
        return strcmp(problem->field, "author") == 0  ? ADD_BAD_AUTHOR
               : strcmp(problem->field, "email") == 0 ? ADD_BAD_EMAIL
                                                      : ADD_BAD_NAME;
    default:
        return ADD_SERVER_DOWN;
    }
}

static struct problem conclude_addition(struct call *call UNUSED, struct problem problem,
                                        void *output)
{
    *(int64_t *)output = add_result_of(&problem);
    return NO_PROBLEM;
}

struct species_request {
    struct species_filter filter;
    const char *extent;
    struct uuid peer;
};

#define NAME_FIELD FIELD_AS("name", struct species_request, filter.name, &type_name, REQUIRED)
#define VERSION_FIELD \
    FIELD_AS("version", struct species_request, filter.version, &type_version, REQUIRED)

static const struct field listing_fields[] = {
    VERSION_FIELD,
    FIELD_AS("filter", struct species_request, extent, &type_text, OPTIONAL),
    FIELDS_END,
};
static const struct type listing_type = {OBJECT_OF(struct species_request, NULL, listing_fields)};

static const struct field download_fields[] = {NAME_FIELD, VERSION_FIELD, FIELDS_END};
static const struct field reintroduction_fields[] = {
    NAME_FIELD,
    VERSION_FIELD,
    FIELD_AS("peerGuid", struct species_request, peer, &type_uuid, OPTIONAL),
    FIELDS_END,
};

struct species_dataset_row {
    struct species species;
    const char *type;
    const char *email; /* always empty */
    int64_t extinct;
    const struct uuid *node; /* always null: a peer's id is its secret */
    const char *line;
};

static const struct field listed_columns[] = {
    FIELD_AS("Name", struct species_dataset_row, species.row.name, &type_name, REQUIRED),
    FIELD_AS("Type", struct species_dataset_row, type, &type_text, REQUIRED),
    FIELD_AS("Author", struct species_dataset_row, species.row.author, &type_name, REQUIRED),
    FIELD_AS("AuthorEmail", struct species_dataset_row, email, &type_text, REQUIRED),
    FIELD_AS("DateAdded", struct species_dataset_row, species.row.added_at, &soap_time, REQUIRED),
    FIELD_AS("AssemblyFullName", struct species_dataset_row, species.row.code_name, &type_text,
             OPTIONAL),
    FIELD_AS("Extinct", struct species_dataset_row, extinct, &soap_byte, REQUIRED),
    FIELD_AS("LastReintroduction", struct species_dataset_row, species.reintroduced_at, &soap_time,
             BY_POINTER),
    FIELD_AS("ReintroductionNode", struct species_dataset_row, node, &type_uuid, BY_POINTER),
    FIELD_AS("Version", struct species_dataset_row, line, &type_text, REQUIRED),
    FIELD_AS("BlackListed", struct species_dataset_row, species.blacklisted, &type_boolean,
             REQUIRED),
    FIELDS_END,
};

struct species_dataset {
    ARRAY_OF(struct species_dataset_row) rows;
};

static const struct field listing_tables[] = {
    DATASET_TABLE("Table", struct species_dataset, rows, struct species_dataset_row,
                  listed_columns),
    FIELDS_END,
};
static const struct type listing_dataset = {DATASET_OF(struct species_dataset, listing_tables)};

static void list(struct call *call, const struct species_request *request, const bool *extinct,
                 struct species_dataset *listing)
{
    const bool whole = request->extent && span_is(span_trim(span_of(request->extent)), "All");
    const struct species_filter filter = {.version = request->filter.version,
                                          .extinct = extinct,
                                          .max_extinct_for = whole ? 0 : LISTED_AFTER_EXTINCTION};
    const struct species_list all =
        species_catalog_list(call->app->catalog, call->reader, &filter, call->arena);
    for (size_t i = 0; i < all.count; i++) {
        struct species *species = &all.items[i];
        if (!organism_of(species))
            continue;
        species->row.code_name = species_code_name(&species->row);
        *ARENA_PUSH(call->arena, listing->rows) = (struct species_dataset_row){
            *species, organism_of(species),        "", species->extinct,
            NULL,     organism_line(call, species)};
    }
}

static struct problem list_all(struct call *call, const void *input, void *output)
{
    list(call, input, NULL, output);
    return NO_PROBLEM;
}

static struct problem list_extinct(struct call *call, const void *input, void *output)
{
    list(call, input, &(bool){true}, output);
    return NO_PROBLEM;
}

static struct problem download(struct call *call, const void *input, void *output)
{
    const struct species_request *request = input;
    return species_catalog_code(call->app->catalog, call->reader, &request->filter, call->arena,
                                output);
}

static struct problem reintroduce(struct call *call, const void *input, void *output)
{
    const struct species_request *request = input;
    return species_catalog_reintroduce(call->app->catalog, call->reader, &request->filter,
                                       call->caller, call->arena, output);
}

/* The client tells the player of a null and of an HTTP error such as 429, but a fault with the
 * status 500 crashes it. So a busy server answers null. */
static struct problem conclude_download(struct call *call, struct problem problem,
                                        void *output UNUSED)
{
    return call->request->reply.status == 429 ? problem : NO_PROBLEM;
}

static struct problem list_blacklisted(struct call *call, const void *input UNUSED, void *output)
{
    struct code_names *names = arena_alloc(call->arena, 1, sizeof *names);
    *names = blacklist_code_names(call->app->catalog, call->reader, call->arena);
    *(struct code_names **)output = names->count ? names : NULL;
    return NO_PROBLEM;
}

const struct operation species_service_operations[] = {
    SOAP_SERVICE(SERVICE, "SpeciesService"),
    {
        SOAP_OPERATION(SERVICE, "Add"),
        SOAP_RESULT("Add", int64_t, &add_result_type, REQUIRED),
        .on_worker = true,
        .input = TYPE(OBJECT_OF(struct introduction, NULL, addition_fields)),
        .run = add,
        .conclude = conclude_addition,
    },
    {
        SOAP_OPERATION(SERVICE, "GetExtinctSpecies"),
        .only_reads = true,
        SOAP_RESULT("GetExtinctSpecies", struct species_dataset, &listing_dataset, OPTIONAL),
        .on_worker = true,
        .input = &listing_type,
        .run = list_extinct,
    },
    {
        SOAP_OPERATION(SERVICE, "GetAllSpecies"),
        .only_reads = true,
        SOAP_RESULT("GetAllSpecies", struct species_dataset, &listing_dataset, OPTIONAL),
        .on_worker = true,
        .input = &listing_type,
        .run = list_all,
    },
    {
        SOAP_OPERATION(SERVICE, "GetSpeciesAssembly"),
        .only_reads = true,
        SOAP_RESULT("GetSpeciesAssembly", struct span, &type_bytes, OPTIONAL),
        .on_worker = true,
        .input = TYPE(OBJECT_OF(struct species_request, NULL, download_fields)),
        .run = download,
        .conclude = conclude_download,
    },
    {
        SOAP_OPERATION(SERVICE, "ReintroduceSpecies"),
        SOAP_RESULT("ReintroduceSpecies", struct span, &type_bytes, OPTIONAL),
        .on_worker = true,
        .input = TYPE(OBJECT_OF(struct species_request, NULL, reintroduction_fields)),
        .run = reintroduce,
        .conclude = conclude_download,
    },
    {
        SOAP_OPERATION(SERVICE, "GetBlacklistedSpecies"),
        .only_reads = true,
        SOAP_RESULT("GetBlacklistedSpecies", struct code_names *,
                    TYPE(LIST_OF(&type_text), .name = "string"), BY_POINTER),
        .on_worker = true,
        .run = list_blacklisted,
    },
    OPERATIONS_END,
};
