/* The templates that objects are instances of. */
#include "handlers/api/armorial/common.h"
#include "handlers/api/protocol.h"

#define NAME_FIELD FIELD(struct edit, name, &type_name, REQUIRED | IN_PATH)

static const struct field name_fields[] = {NAME_FIELD, FIELDS_END};
static const struct field delete_fields[] = {NAME_FIELD, REVISION_FIELD, FIELDS_END};

static const struct field edit_fields[] = {
    NAME_FIELD,
    FIELD_AS("parent", struct edit, template, &type_name, OPTIONAL,
             "The template that it inherits from."),
    FIELD_AS("properties", struct edit, changes, &type_properties, OPTIONAL,
             "Its own strings, numbers and booleans. A null falls back to the parent."),
    REVISION_FIELD,
    FIELDS_END,
};

static const struct field template_fields[] = {
    FIELD(struct object_template, name, &type_name, REQUIRED),
    FIELD(struct object_template, parent, &type_text, OPTIONAL),
    FIELD(struct object_template, properties, &type_properties, REQUIRED,
          "With those that it inherits."),
    FIELD(struct object_template, overrides, &type_properties, REQUIRED, "Its own."),
    REVISION_REPLY_FIELD(struct object_template),
    FIELDS_END,
};

static const struct type name_type = {OBJECT_OF(struct edit, "query", name_fields)};
static const struct type edit_type = {OBJECT_OF(struct edit, "template", edit_fields)};
const struct type type_template = {OBJECT_OF(struct object_template, "template", template_fields)};

static struct problem write_template(struct call *call, const void *input, void *output UNUSED)
{
    return armorial_submit(call, *(const struct edit *)input, "parent");
}

static struct problem get_template(struct call *call, const void *input, void *output)
{
    const struct edit *edit = input;
    const struct object_template *template = armorial_get_template(
        call->app->armorial, call->arena, armorial_audience(call), &edit->name);
    if (!template)
        return armorial_not_found(OBJECT_KINDS, NULL, &edit->name);
    *(struct object_template *)output = *template;
    return NO_PROBLEM;
}

static struct problem show_written(struct call *call, struct problem problem, void *output)
{
    return problem.code ? problem : get_template(call, call->input, output);
}

struct templates_query {
    struct paging paging;
};

struct templates_reply {
    struct template_page listing;
    const char *next;
};

static const struct field list_query_fields[] = {PAGING_FIELDS(struct templates_query), FIELDS_END};

static const struct field page_fields[] = {
    FIELD_AS("templates", struct templates_reply, listing.templates, TYPE(LIST_OF(&type_template)),
             REQUIRED),
    NEXT_FIELD(struct templates_reply),
    FIELDS_END,
};

static struct problem list_templates(struct call *call, const void *input, void *output)
{
    const struct paging *paging = &((const struct templates_query *)input)->paging;
    struct templates_reply *page = output;
    page->listing =
        armorial_list_templates(call->app->armorial, call->arena, armorial_audience(call),
                                (size_t)paging->cursor, (size_t)paging->limit);
    const size_t end = (size_t)paging->cursor + page->listing.templates.count;
    if (end < page->listing.total)
        page->next = arena_format(call->arena, "%zu", end);
    return NO_PROBLEM;
}

const struct operation template_operations[] = {
    {
        .method = "PUT",
        .path = "/api/v1/templates/{name}",
        .name = "put_template",
        .summary = "Make or replace a template",
        .example =
            "/api/v1/templates/ranger {\"properties\": {\"race\": \"Norvic\", \"health_max\": 30}}",
        .protocol = &api_protocol,
        .role = ROLE_GAME,
        .input = &edit_type,
        .output = &type_template,
        .run = write_template,
        .conclude = show_written,
    },
    {
        .method = "PATCH",
        .path = "/api/v1/templates/{name}",
        .name = "patch_template",
        .summary = "Change a template by a merge patch",
        .example = "/api/v1/templates/ranger {\"properties\": {\"health_max\": 35}}",
        .protocol = &api_protocol,
        .role = ROLE_GAME,
        .input = &edit_type,
        .output = &type_template,
        .run = write_template,
        .conclude = show_written,
    },
    {
        .method = "GET",
        .path = "/api/v1/templates/{name}",
        .name = "get_template",
        .summary = "Get a template",
        .example = "/api/v1/templates/ranger",
        .protocol = &api_protocol,
        .input = &name_type,
        .output = &type_template,
        .run = get_template,
    },
    {
        .method = "GET",
        .path = "/api/v1/templates",
        .name = "list_templates",
        .summary = "List the templates",
        .example = "/api/v1/templates",
        .protocol = &api_protocol,
        .on_worker = true,
        .input = TYPE(OBJECT_OF(struct templates_query, "query", list_query_fields)),
        .output = TYPE(OBJECT_OF(struct templates_reply, "page", page_fields)),
        .run = list_templates,
    },
    {
        .method = "DELETE",
        .path = "/api/v1/templates/{name}",
        .name = "delete_template",
        .summary = "Delete a template that nothing uses",
        .example = "/api/v1/templates/ranger",
        .protocol = &api_protocol,
        .role = ROLE_GAME,
        .status = 204,
        .input = TYPE(OBJECT_OF(struct edit, "query", delete_fields)),
        .run = write_template,
    },
    OPERATIONS_END,
};
