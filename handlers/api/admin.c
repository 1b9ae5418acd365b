/* The server's health in full, its tokens and its audit log. */
#include "handlers/api/common.h"
#include "handlers/api/operations.h"
#include "handlers/api/protocol.h"
#include "handlers/api/tokens.h"
#include "server/access/audit.h"
#include "server/health.h"

static const struct field health_fields[] = {
    FIELD(struct health, can_store, &type_boolean, REQUIRED),
    FIELD(struct health, version, &type_text, REQUIRED, "Muster's."),
    FIELD(struct health, peers, &type_count, REQUIRED, "Registered."),
    FIELD(struct health, reporters, &type_count, REQUIRED, "Peers whose reports count."),
    FIELD(struct health, database_bytes, &type_count, REQUIRED),
    FIELD(struct health, free_bytes, &type_count, REQUIRED, "On the data folder's disk."),
    FIELD(struct health, reports_since, &type_time, BY_POINTER,
          "The oldest kept report, which bounds a retraction."),
    FIELD(struct health, root_expires, &type_time, BY_POINTER),
    FIELD(struct health, targets_expires, &type_time, BY_POINTER),
    FIELD(struct health, warnings, TYPE(LIST_OF(&type_text)), REQUIRED, "What needs an admin."),
    FIELDS_END,
};

static struct problem get_health(struct call *call, const void *input UNUSED, void *output)
{
    *(struct health *)output =
        health_check(call->app, call->reader, call->caller->now, call->arena);
    return NO_PROBLEM;
}

static const struct type role_type = {ONE_OF("game", "publisher", "admin")};

#define TOKEN_FIELDS \
    FIELD(struct wire_token, id, &type_count, REQUIRED), \
        FIELD(struct wire_token, role, &role_type, REQUIRED), \
        FIELD(struct wire_token, name, &type_name, REQUIRED), \
        FIELD(struct wire_token, created_at, &type_time, REQUIRED)

static const struct field token_fields[] = {TOKEN_FIELDS, FIELDS_END};
static const struct field created_token_fields[] = {
    TOKEN_FIELDS,
    FIELD_AS("token", struct wire_token, secret, &type_text, REQUIRED, "It is shown this once."),
    FIELDS_END,
};
static const struct field new_token_fields[] = {
    FIELD(struct wire_token, role, &role_type, REQUIRED),
    FIELD(struct wire_token, name, &type_name, OPTIONAL, "What it is for."),
    FIELDS_END,
};
static const struct field token_id_fields[] = {
    FIELD(struct wire_token, id, &type_count, REQUIRED | IN_PATH),
    FIELDS_END,
};

struct token_page {
    ARRAY_OF(struct wire_token) tokens;
    const char *next;
};

static const struct field token_page_fields[] = {
    NEXT_FIELD(struct token_page),
    FIELD(struct token_page, tokens,
          TYPE(LIST_OF(TYPE(OBJECT_OF(struct wire_token, "token", token_fields)))), REQUIRED),
    FIELDS_END,
};

static struct wire_token to_wire_token(const struct token *token)
{
    return (struct wire_token){
        token->id, token->role - ROLE_GAME, {token->name}, token->created_at};
}

static struct problem list_tokens(struct call *call, const void *input, void *output)
{
    struct token_page *page = output;
    const struct token_list all = tokens_list(call->app->tokens, call->arena);
    for (size_t i = 0; i < all.count; i++)
        *ARENA_PUSH(call->arena, page->tokens) = to_wire_token(&all.items[i]);
    page->next = PAGING_CUT(call->arena, input, page->tokens);
    return NO_PROBLEM;
}

static struct problem create_token(struct call *call, const void *input, void *output)
{
    const struct wire_token *wanted = input;
    char *secret = arena_alloc(call->arena, TOKEN_SECRET_SIZE, 1);
    TRY(tokens_create(call->app->tokens, (enum role)(ROLE_GAME + wanted->role),
                      wanted->name.shown ? wanted->name.shown : "", secret));
    const struct token *token = tokens_check(call->app->tokens, span_of(secret), call->arena);
    if (!token)
        return problem_of(PROBLEM_NOT_FOUND, "the new token has already been revoked");
    struct wire_token *made = output;
    *made = to_wire_token(token);
    made->secret = secret;
    call->audit_summary = arena_format(call->arena, "Made %s", token_describe(call->arena, token));
    return NO_PROBLEM;
}

static struct problem revoke_token(struct call *call, const void *input, void *output UNUSED)
{
    const int64_t id = ((const struct wire_token *)input)->id;
    const struct token *token = tokens_find(call->app->tokens, id, call->arena);
    TRY(tokens_revoke(call->app->tokens, id));
    if (token)
        call->audit_summary =
            arena_format(call->arena, "Revoked %s", token_describe(call->arena, token));
    return NO_PROBLEM;
}

static const struct field entry_fields[] = {
    FIELD(struct audit_row, id, &type_count, REQUIRED),
    FIELD(struct audit_row, at, &type_time, REQUIRED),
    FIELD(struct audit_row, token, &type_count, BY_POINTER,
          "Its id, or null for a command on the data folder."),
    FIELD(struct audit_row, token_name, &type_text, OPTIONAL),
    FIELD(struct audit_row, address, &type_text, OPTIONAL),
    FIELD(struct audit_row, action, &type_text, REQUIRED, "The operation's name."),
    FIELD(struct audit_row, detail, &type_text, REQUIRED, "What was sent."),
    FIELD(struct audit_row, outcome, &type_text, OPTIONAL,
          "done, a problem's code, or null if the server stopped meanwhile."),
    FIELD(struct audit_row, summary, &type_text, OPTIONAL,
          "What it did, in words, where the detail does not say."),
    FIELDS_END,
};

struct audit_page {
    struct audit_rows entries;
    const char *next;
};

static const struct field audit_page_fields[] = {
    NEXT_FIELD(struct audit_page),
    FIELD(struct audit_page, entries,
          TYPE(LIST_OF(TYPE(OBJECT_OF(struct audit_row, "entry", entry_fields)))), REQUIRED,
          "Newest first."),
    FIELDS_END,
};

static struct problem list_audit(struct call *call, const void *input, void *output)
{
    const struct paging *paging = input;
    struct audit_page *page = output;
    page->entries = audit_list(call->reader, call->arena, paging->cursor, paging->limit + 1);
    if (page->entries.count > (size_t)paging->limit)
        page->next = arena_format(call->arena, "%zu",
                                  (size_t)page->entries.items[--page->entries.count - 1].id);
    return NO_PROBLEM;
}

#define FOR_ADMINS .protocol = &api_protocol, .role = ROLE_ADMIN, .on_worker = true

const struct operation admin_operations[] = {
    {
        FOR_ADMINS,
        .method = "GET",
        .path = "/api/v1/admin/health",
        .name = "show_health",
        .summary = "Show the server's condition, and what needs an admin",
        .output = TYPE(OBJECT_OF(struct health, "health", health_fields)),
        .run = get_health,
    },
    {
        FOR_ADMINS,
        .method = "GET",
        .path = "/api/v1/admin/tokens",
        .name = "list_tokens",
        .summary = "List the valid tokens",
        .input = &type_paging,
        .output = TYPE(OBJECT_OF(struct token_page, "tokens", token_page_fields)),
        .run = list_tokens,
    },
    {
        FOR_ADMINS,
        .method = "POST",
        .path = "/api/v1/admin/tokens",
        .name = "create_token",
        .summary = "Make a token",
        .example = "{\"role\": \"publisher\", \"name\": \"nightly builds\"}",
        .status = 201,
        .input = TYPE(OBJECT_OF(struct wire_token, "token", new_token_fields)),
        .output = TYPE(OBJECT_OF(struct wire_token, "token", created_token_fields)),
        .run = create_token,
    },
    {
        FOR_ADMINS,
        .method = "DELETE",
        .path = "/api/v1/admin/tokens/{id}",
        .name = "revoke_token",
        .summary = "Revoke a token, from the next request on",
        .example = "/api/v1/admin/tokens/2",
        .status = 204,
        .input = TYPE(OBJECT_OF(struct wire_token, "token", token_id_fields)),
        .run = revoke_token,
    },
    {
        FOR_ADMINS,
        .method = "GET",
        .path = "/api/v1/admin/audit",
        .name = "list_audit",
        .summary = "List what admins and publishers have done",
        .input = &type_paging,
        .output = TYPE(OBJECT_OF(struct audit_page, "audit", audit_page_fields)),
        .run = list_audit,
    },
    OPERATIONS_END,
};
