/* The catalogue of species. */
#include "handlers/api/common.h"
#include "handlers/api/operations.h"
#include "handlers/api/protocol.h"
#include "handlers/wire/bytes.h"
#include "server/species/catalog.h"

#define CODE_NAME_ABOUT "What the game loads the code as, such as a .NET assembly's full name."

#define SPECIES_FIELDS \
    FIELD_AS("name", struct species, row.name, &type_name, REQUIRED), \
        FIELD_AS("kind", struct species, row.kind, &type_name, REQUIRED), \
        FIELD_AS("author", struct species, row.author, &type_name, REQUIRED), \
        FIELD_AS("version", struct species, row.version, &type_version, REQUIRED), \
        FIELD_AS("code_name", struct species, row.code_name, &type_text, OPTIONAL, \
                 CODE_NAME_ABOUT), \
        FIELD_AS("code_size", struct species, row.code_size, &type_count, REQUIRED, "In bytes."), \
        FIELD_AS("population", struct species, now.population, &type_count, REQUIRED), \
        FIELD_AS("peers", struct species, now.peers, &type_count, REQUIRED), \
        FIELD(struct species, extinct, &type_boolean, REQUIRED), \
        FIELD_AS("added_at", struct species, row.added_at, &type_time, REQUIRED), \
        FIELD(struct species, extinct_at, &type_time, BY_POINTER), \
        FIELD(struct species, reintroduced_at, &type_time, BY_POINTER)

static const struct field species_fields[] = {SPECIES_FIELDS, FIELDS_END};
static const struct type species_type = {OBJECT_OF(struct species, "species", species_fields)};

static const struct field admin_species_fields[] = {
    SPECIES_FIELDS,
    FIELD(struct species, blacklisted, &type_boolean, REQUIRED),
    FIELD_AS("email", struct species, row.email, &type_text, OPTIONAL, "The author's."),
    FIELDS_END,
};

struct catalog_query {
    struct species_filter filter;
    struct paging paging;
};

static const struct field query_fields[] = {
    FIELD_AS("kind", struct catalog_query, filter.kind, &type_name, OPTIONAL, "Only this kind."),
    FIELD_AS("author", struct catalog_query, filter.author, &type_name, OPTIONAL,
             "Only this author's."),
    FIELD_AS("version", struct catalog_query, filter.version, &type_version, OPTIONAL,
             "Only those for this version's line."),
    FIELD_AS("extinct", struct catalog_query, filter.extinct, &type_boolean, BY_POINTER,
             "Only the extinct, or only the others."),
    PAGING_FIELDS(struct catalog_query),
    FIELDS_END,
};
static const struct type query_type = {OBJECT_OF(struct catalog_query, "query", query_fields)};

struct species_page {
    struct species_list species;
    const char *next;
};

static const struct field page_fields[] = {
    NEXT_FIELD(struct species_page),
    FIELD(struct species_page, species, TYPE(LIST_OF(&species_type)), REQUIRED),
    FIELDS_END,
};

static const struct field admin_page_fields[] = {
    NEXT_FIELD(struct species_page),
    FIELD(struct species_page, species,
          TYPE(LIST_OF(TYPE(OBJECT_OF(struct species, "species", admin_species_fields)))),
          REQUIRED),
    FIELDS_END,
};

static struct problem list_species(struct call *call, const void *input, void *output)
{
    struct catalog_query query = *(const struct catalog_query *)input;
    struct species_page *page = output;
    query.filter.with_blacklisted = call->operation->role == ROLE_ADMIN;
    page->species =
        species_catalog_list(call->app->catalog, call->reader, &query.filter, call->arena);
    page->next = PAGING_CUT(call->arena, &query.paging, page->species);
    return NO_PROBLEM;
}

static const struct field introduction_fields[] = {
    FIELD_AS("name", struct introduction, row.name, &type_name, REQUIRED,
             "As reports will give it."),
    FIELD_AS("kind", struct introduction, row.kind, &type_name, REQUIRED,
             "The game's own word, such as Plant."),
    FIELD_AS("author", struct introduction, row.author, &type_name, REQUIRED),
    FIELD_AS("email", struct introduction, row.email, &type_text, OPTIONAL, "Only admins see it."),
    FIELD_AS("version", struct introduction, row.version, &type_version, REQUIRED,
             "The game's. The code is for its line."),
    FIELD_AS("code_name", struct introduction, row.code_name, TYPE(TEXT_UP_TO(MAX_CODE_NAME_BYTES)),
             OPTIONAL, CODE_NAME_ABOUT),
    FIELD(struct introduction, code, &type_bytes, REQUIRED, "Stored, and never run."),
    FIELDS_END,
};

static struct problem introduce(struct call *call, const void *input, void *output)
{
    const struct introduction *introduction = input;
    TRY(species_catalog_introduce(call->app->catalog, introduction, call->caller, call->arena));
    /* The reader has read nothing yet, so it sees the new row. */
    const struct species_filter filter = {introduction->row.name, .with_blacklisted = true};
    return species_catalog_find(call->app->catalog, call->reader, &filter, call->arena, output);
}

static const struct field named_fields[] = {
    FIELD(struct species_filter, name, &type_name, REQUIRED | IN_PATH),
    FIELDS_END,
};
static const struct type named_type = {OBJECT_OF(struct species_filter, "query", named_fields)};

static struct problem get_species(struct call *call, const void *input, void *output)
{
    return species_catalog_find(call->app->catalog, call->reader, input, call->arena, output);
}

static struct problem get_code(struct call *call, const void *input, void *output UNUSED)
{
    struct span code = {0};
    TRY(species_catalog_code(call->app->catalog, call->reader, input, call->arena, &code));
    request_reply_header(call->request, "Content-Disposition", "attachment");
    buffer_add(&call->request->reply.body, code.data, code.length);
    return NO_PROBLEM;
}

struct reintroduction {
    struct span code;
};

static const struct field code_fields[] = {
    FIELD(struct reintroduction, code, &type_bytes, REQUIRED),
    FIELDS_END,
};

static struct problem reintroduce(struct call *call, const void *input, void *output)
{
    return species_catalog_reintroduce(call->app->catalog, call->reader, input, call->caller,
                                       call->arena, &((struct reintroduction *)output)->code);
}

static struct problem delete_species(struct call *call, const void *input, void *output UNUSED)
{
    const struct name *name = &((const struct species_filter *)input)->name;
    TRY(species_catalog_delete(call->app->catalog, name));
    call->audit_summary = arena_format(call->arena, "Deleted “%s” from the catalogue", name->shown);
    return NO_PROBLEM;
}

const struct operation species_operations[] = {
    {
        .method = "GET",
        .path = "/api/v1/species",
        .name = "list_species",
        .summary = "List the catalogue of shared species, by name",
        .example = "/api/v1/species?kind=Herbivore&extinct=true",
        .protocol = &api_protocol,
        .on_worker = true,
        .input = &query_type,
        .output = TYPE(OBJECT_OF(struct species_page, "catalogue", page_fields)),
        .run = list_species,
    },
    {
        .method = "POST",
        .path = "/api/v1/species",
        .name = "introduce_species",
        .summary = "Introduce a species, with its author, kind and code",
        .example = "{\"name\": \"Mossback\", \"kind\": \"Herbivore\", \"author\": \"mosskeeper\","
                   " \"version\": \"1.4.0\",\n  \"code\": \"Z3JhemUoKQ==\"}",
        .protocol = &api_protocol,
        .on_worker = true,
        .status = 201,
        .input = TYPE(OBJECT_OF(struct introduction, "species", introduction_fields)),
        .output = &species_type,
        .run = introduce,
    },
    {
        .method = "GET",
        .path = "/api/v1/species/{name}",
        .name = "get_species",
        .summary = "Get one species of the catalogue",
        .example = "/api/v1/species/Mossback",
        .protocol = &api_protocol,
        .on_worker = true,
        .input = &named_type,
        .output = &species_type,
        .run = get_species,
    },
    {
        .method = "GET",
        .path = "/api/v1/species/{name}/code",
        .name = "download_species",
        .summary = "Download a species' code",
        .example = "/api/v1/species/Mossback/code",
        .protocol = &api_protocol,
        .on_worker = true,
        .input = &named_type,
        .media_type = "application/octet-stream",
        .run = get_code,
    },
    {
        .method = "POST",
        .path = "/api/v1/species/{name}/reintroduce",
        .name = "reintroduce_species",
        .summary = "Bring back an extinct species: one caller gets its code, and the others 409",
        .example = "/api/v1/species/Mossback/reintroduce",
        .protocol = &api_protocol,
        .on_worker = true,
        .input = &named_type,
        .output = TYPE(OBJECT_OF(struct reintroduction, "reintroduction", code_fields)),
        .run = reintroduce,
    },
    {
        .method = "GET",
        .path = "/api/v1/admin/species",
        .name = "review_species",
        .summary = "List the catalogue, with blacklisted species and e-mail addresses",
        .example = "/api/v1/admin/species?author=mosskeeper",
        .protocol = &api_protocol,
        .role = ROLE_ADMIN,
        .on_worker = true,
        .input = &query_type,
        .output = TYPE(OBJECT_OF(struct species_page, "catalogue", admin_page_fields)),
        .run = list_species,
    },
    {
        .method = "DELETE",
        .path = "/api/v1/admin/species/{name}",
        .name = "delete_species",
        .summary = "Delete a species from the catalogue, which frees its name and its storage",
        .example = "/api/v1/admin/species/Mossback",
        .protocol = &api_protocol,
        .role = ROLE_ADMIN,
        .on_worker = true,
        .status = 204,
        .input = &named_type,
        .run = delete_species,
    },
    OPERATIONS_END,
};
