/* Characters, households, items, creatures and places, which all work alike. */
#include "handlers/api/armorial/common.h"
#include "handlers/api/protocol.h"

#define API_ROOT "/api/v1/"

static enum object_kind kind_of(const struct call *call)
{
    enum object_kind kind = 0;
    struct span path = span_of(call->operation->path + strlen(API_ROOT));
    while (!span_skip(&path, armorial_words(kind)->plural))
        kind++;
    return kind;
}

#define ID_FIELD \
    FIELD(struct edit, id, &type_object_id, REQUIRED | IN_PATH, \
          "Chosen by the game. One id names one object of any kind.")
#define EDIT_FIELDS(name_flags) \
    ID_FIELD, \
        FIELD(struct edit, name, &type_name, name_flags, \
              "Unique among characters, and among households."), \
        FIELD(struct edit, template, &type_name, OPTIONAL, "What it inherits properties from."), \
        FIELD(struct edit, hidden, &type_boolean, OPTIONAL, "Keeps it from the public."), \
        FIELD_AS("properties", struct edit, changes, &type_properties, OPTIONAL, \
                 "Its own strings, numbers and booleans. A null falls back to the template."), \
        REVISION_FIELD

static const struct field id_fields[] = {ID_FIELD, FIELDS_END};
static const struct field delete_fields[] = {ID_FIELD, REVISION_FIELD, FIELDS_END};
static const struct field put_fields[] = {EDIT_FIELDS(REQUIRED), FIELDS_END};
static const struct field patch_fields[] = {EDIT_FIELDS(OPTIONAL), FIELDS_END};

static const struct field object_fields[] = {OBJECT_FIELDS, FIELDS_END};

static struct problem write_object(struct call *call, const void *input, void *output UNUSED)
{
    struct edit edit = *(const struct edit *)input;
    edit.kind = kind_of(call);
    return armorial_submit(call, edit, "template");
}

static struct problem find_object(struct call *call, struct object *output)
{
    const struct edit *edit = call->input;
    const struct object *object =
        armorial_get(call->app->armorial, call->arena, armorial_audience(call), edit->id);
    if (!object || object->kind != kind_of(call))
        return armorial_not_found(kind_of(call), edit->id, NULL);
    *output = *object;
    return NO_PROBLEM;
}

static struct problem show_written(struct call *call, struct problem problem, void *output)
{
    return problem.code ? problem : find_object(call, output);
}

static struct problem get_object(struct call *call, const void *input UNUSED, void *output)
{
    TRY(find_object(call, output));
    return tags_are_wanted(call) ? tags_write_object(call, output) : NO_PROBLEM;
}

struct objects_query {
    struct name q;
    const char *sort;
    bool hidden;
    struct paging paging;
};

static const struct field list_query_fields[] = {
    FIELD(struct objects_query, q, &type_name, OPTIONAL,
          "Only names that contain these words, in any case and with any accents."),
    FIELD(struct objects_query, sort, &type_text, OPTIONAL,
          "`name` or a number property, with `-` before it for the largest first.", "name"),
    FIELD(struct objects_query, hidden, &type_boolean, OPTIONAL,
          "With a game token: the hidden ones, instead of the others."),
    PAGING_FIELDS(struct objects_query),
    FIELDS_END,
};

struct objects_reply {
    struct object_page listing;
    int64_t total;
    const char *next;
};

static struct problem list_objects(struct call *call, const void *input, void *output)
{
    const struct objects_query *query = input;
    struct objects_reply *page = output;
    struct object_search search = {.kind = kind_of(call),
                                   .audience = armorial_audience(call),
                                   .hidden = query->hidden,
                                   .text = query->q.shown,
                                   .skip = (size_t)query->paging.cursor,
                                   .limit = (size_t)query->paging.limit,
                                   .caller = call->token ? NULL : call->caller};
    TRY(armorial_parse_sort(call->arena, query->sort, &search));
    TRY(armorial_search(call->app->armorial, call->arena, &search, &page->listing));
    page->total = (int64_t)page->listing.total;
    if (search.skip + search.limit < page->listing.total)
        page->next = arena_format(call->arena, "%zu", search.skip + search.limit);
    return NO_PROBLEM;
}

static struct problem decode_as_api(struct call *call)
{
    return api_protocol.decode(call);
}

static void encode_tags_or_api(struct call *call)
{
    if (!call->request->reply.body.length) {
        api_protocol.encode(call);
        return;
    }
    request_reply_header(call->request, "Vary", "Accept");
    request_reply_header(call->request, "Content-Type", TAGS_MEDIA_TYPE "; charset=utf-8");
}

static void refuse_as_api(struct call *call, const struct problem *problem)
{
    api_protocol.refuse(call, problem);
}

/* The REST protocol, for an operation that may already have written its reply as tags. */
static const struct protocol tags_protocol = {
    .decode = decode_as_api, .encode = encode_tags_or_api, .refuse = refuse_as_api};

#define OBJECT_TYPE(one) TYPE(OBJECT_OF(struct object, one, object_fields))
#define EDIT_TYPE(one, fields) TYPE(OBJECT_OF(struct edit, one, fields))
#define PAGE_FIELDS(one, many) \
    ((const struct field[]){ \
        FIELD_AS(many, struct objects_reply, listing.objects, TYPE(LIST_OF(OBJECT_TYPE(one))), \
                 REQUIRED), \
        FIELD(struct objects_reply, total, &type_count, REQUIRED, "On all pages."), \
        FIELD_AS("total_is_estimate", struct objects_reply, listing.total_is_estimate, \
                 &type_boolean, REQUIRED, "Only in a very wide search without a game token."), \
        NEXT_FIELD(struct objects_reply), \
        FIELDS_END, \
    })

// clang-format off
#define OPERATIONS_FOR(a, one, many, id, shown) \
    { \
        .method = "PUT", \
        .path = API_ROOT many "/{id}", \
        .name = "put_" one, \
        .summary = "Make or replace " a " " one, \
        .example = API_ROOT many "/" id \
                   " {\"name\": \"" shown "\", \"properties\": {\"level\": 12}}", \
        .protocol = &api_protocol, \
        .role = ROLE_GAME, \
        .input = EDIT_TYPE(one, put_fields), \
        .output = OBJECT_TYPE(one), \
        .run = write_object, \
        .conclude = show_written, \
    }, \
    { \
        .method = "PATCH", \
        .path = API_ROOT many "/{id}", \
        .name = "patch_" one, \
        .summary = "Change " a " " one " by a merge patch", \
        .example = API_ROOT many "/" id \
                   " {\"properties\": {\"level\": 13, \"zone\": null}}", \
        .protocol = &api_protocol, \
        .role = ROLE_GAME, \
        .input = EDIT_TYPE(one, patch_fields), \
        .output = OBJECT_TYPE(one), \
        .run = write_object, \
        .conclude = show_written, \
    }, \
    { \
        .method = "GET", \
        .path = API_ROOT many "/{id}", \
        .name = "get_" one, \
        .summary = "Get " a " " one ", also as tags with Accept: " TAGS_MEDIA_TYPE, \
        .example = API_ROOT many "/" id, \
        .protocol = &tags_protocol, \
        .input = EDIT_TYPE("query", id_fields), \
        .output = OBJECT_TYPE(one), \
        .run = get_object, \
    }, \
    { \
        .method = "GET", \
        .path = API_ROOT many, \
        .name = "list_" many, \
        .summary = "Search and rank " many, \
        .example = API_ROOT many "?sort=name&limit=10", \
        .protocol = &api_protocol, \
        .on_worker = true, \
        .input = TYPE(OBJECT_OF(struct objects_query, "query", list_query_fields)), \
        .output = TYPE(OBJECT_OF(struct objects_reply, "page", PAGE_FIELDS(one, many))), \
        .run = list_objects, \
    }, \
    { \
        .method = "DELETE", \
        .path = API_ROOT many "/{id}", \
        .name = "delete_" one, \
        .summary = "Delete " a " " one, \
        .example = API_ROOT many "/" id, \
        .protocol = &api_protocol, \
        .role = ROLE_GAME, \
        .status = 204, \
        .input = EDIT_TYPE("query", delete_fields), \
        .run = write_object, \
    }
// clang-format on

const struct operation object_operations[] = {
    OPERATIONS_FOR("a", "character", "characters", "3756", "Aldarian"),
    OPERATIONS_FOR("a", "household", "households", "h-12", "House Ashgrove"),
    OPERATIONS_FOR("an", "item", "items", "i-40", "Yew longbow"),
    OPERATIONS_FOR("a", "creature", "creatures", "c-7", "Marsh troll"),
    OPERATIONS_FOR("a", "place", "places", "p-3", "Whispering Wood"),
    OPERATIONS_END,
};
