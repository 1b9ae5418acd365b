/* Storing behaviours, and reading them with their last failures. */
#include "server/world/behaviours.h"

#include "area/decider.h"
#include "base/text/utf8.h"
#include "handlers/api/protocol.h"
#include "handlers/api/world/common.h"
#include "handlers/wire/parse.h"

struct behaviour_query {
    const char *name;
    const int64_t *revision;
};

#define NAME_FIELD FIELD(struct behaviour_query, name, &type_world_name, REQUIRED | IN_PATH)

static const struct field name_fields[] = {NAME_FIELD, FIELDS_END};
static const struct field write_fields[] = {
    NAME_FIELD,
    FIELD(struct behaviour_query, revision, &type_count, BY_POINTER | IN_QUERY,
          "Refuses the change if the revision is another. 0 is one that does not exist yet."),
    FIELDS_END,
};

static const struct field failure_fields[] = {
    FIELD(struct behaviour_failure, at, &type_time, REQUIRED),
    FIELD(struct behaviour_failure, line, &type_count, REQUIRED, "0 if it is not known."),
    FIELD(struct behaviour_failure, reason, &type_text, REQUIRED),
    FIELDS_END,
};

#define BEHAVIOUR_FIELDS \
    FIELD(struct behaviour, name, &type_world_name, REQUIRED), \
        FIELD(struct behaviour, revision, &type_count, REQUIRED), \
        FIELD(struct behaviour, failure, \
              TYPE(OBJECT_OF(struct behaviour_failure, "failure", failure_fields)), BY_POINTER, \
              "The last one of this source.")

static const struct field listed_fields[] = {BEHAVIOUR_FIELDS, FIELDS_END};
static const struct field behaviour_fields[] = {
    BEHAVIOUR_FIELDS, FIELD(struct behaviour, source, &type_text, REQUIRED), FIELDS_END};
static const struct field stored_fields[] = {
    FIELD(struct behaviour, name, &type_world_name, REQUIRED),
    FIELD(struct behaviour, revision, &type_count, REQUIRED),
    FIELD(struct behaviour, source, &type_text, REQUIRED),
    FIELDS_END,
};

struct behaviours_reply {
    struct behaviours behaviours;
};

static const struct field list_fields[] = {
    FIELD(struct behaviours_reply, behaviours,
          TYPE(LIST_OF(TYPE(OBJECT_OF(struct behaviour, "behaviour", listed_fields)))), REQUIRED),
    FIELDS_END,
};

static const struct type write_type = {OBJECT_OF(struct behaviour_query, "query", write_fields)};
static const struct type behaviour_type = {
    OBJECT_OF(struct behaviour, "behaviour", behaviour_fields)};

/* No Lua module starts with { or <, so a body that does is JSON or XML, whatever its type says. */
static struct problem read_source(struct call *call, const char **source)
{
    struct span text = utf8_from_saved(call->arena, api_body(call));
    struct span start = span_trim(text);
    const bool is_json = span_skip(&start, "{");
    if (is_json || span_skip(&start, "<")) {
        struct node *body;
        TRY(is_json ? parse_json(call->arena, text, &body) : api_parse_body(call, &body));
        const struct node *given = node_find(body, "source");
        if (!given || !scalar_text(given, &text))
            return problem_in("source", PROBLEM_INVALID_FIELD,
                              "send the Lua source as the body, or as the text \"source\"");
    }
    if (text.length > MAX_BEHAVIOUR_BYTES)
        return problem_of(PROBLEM_TOO_LARGE, "a behaviour may have %d bytes", MAX_BEHAVIOUR_BYTES);
    *source = arena_copy(call->arena, text.data, text.length);
    const size_t valid = MIN(utf8_valid_length(text), strlen(*source));
    size_t line = 1;
    for (size_t i = 0; i < valid; i++)
        line += text.data[i] == '\n';
    return valid == text.length ? NO_PROBLEM
                                : problem_in("source", PROBLEM_INVALID_FIELD,
                                             "line %zu: this is not UTF-8 text", line);
}

static struct problem write_behaviour(struct call *call, const void *input, void *output)
{
    const struct behaviour_query *query = input;
    if (world_bounds(call))
        return problem_of(PROBLEM_FORBIDDEN, "a token with a rectangle may not write behaviours");
    struct behaviour behaviour = {query->name};
    if (output) {
        TRY(read_source(call, &behaviour.source));
        TRY(decider_check_module(behaviour.source));
    }
    TRY(behaviours_edit(call->app->world, call->arena, &behaviour, query->revision));
    if (output)
        *(struct behaviour *)output = behaviour;
    return NO_PROBLEM;
}

static struct problem get_behaviour(struct call *call, const void *input, void *output)
{
    if (world_bounds(call))
        return problem_of(PROBLEM_FORBIDDEN, "a token with a rectangle may not read behaviours");
    return behaviours_get(call->reader, call->arena, ((const struct behaviour_query *)input)->name,
                          output);
}

static struct problem list_behaviours(struct call *call, const void *input UNUSED, void *output)
{
    const struct behaviours all = behaviours_list(call->reader, call->arena);
    /* A failure's reason may quote what is private. */
    for (size_t i = 0; i < all.count && world_bounds(call); i++)
        all.items[i].failure = NULL;
    ((struct behaviours_reply *)output)->behaviours = all;
    return NO_PROBLEM;
}

#define FOR_BUILDERS .protocol = &world_protocol, .role = ROLE_BUILDER, .on_worker = true

const struct operation behaviour_operations[] = {
    {
        FOR_BUILDERS,
        .method = "PUT",
        .path = "/api/v1/behaviours/{name}",
        .name = "put_behaviour",
        .summary = "Store a Lua module, sent as the body or as \"source\" in JSON",
        .example = "/api/v1/behaviours/heavy return { can_take = function() return false, \"It is "
                   "too heavy\" end }",
        .body_type = "text/plain",
        .body_limit = 8 * MAX_BEHAVIOUR_BYTES,
        .input = &write_type,
        .output = TYPE(OBJECT_OF(struct behaviour, "behaviour", stored_fields)),
        .run = write_behaviour,
    },
    {
        FOR_BUILDERS,
        .method = "GET",
        .path = "/api/v1/behaviours/{name}",
        .name = "get_behaviour",
        .summary = "Get a behaviour, with its last failure",
        .example = "/api/v1/behaviours/heavy",
        .input = TYPE(OBJECT_OF(struct behaviour_query, "query", name_fields)),
        .output = &behaviour_type,
        .run = get_behaviour,
    },
    {
        FOR_BUILDERS,
        .method = "GET",
        .path = "/api/v1/behaviours",
        .name = "list_behaviours",
        .summary = "List the behaviours",
        .output = TYPE(OBJECT_OF(struct behaviours_reply, "behaviours", list_fields)),
        .run = list_behaviours,
    },
    {
        FOR_BUILDERS,
        .method = "DELETE",
        .path = "/api/v1/behaviours/{name}",
        .name = "delete_behaviour",
        .summary = "Delete a behaviour. Objects that still name it go without",
        .example = "/api/v1/behaviours/heavy",
        .status = 204,
        .input = &write_type,
        .run = write_behaviour,
    },
    OPERATIONS_END,
};
