/* Listing, making and revoking tokens. */
#include "handlers/api/tokens.h"

#include "handlers/api/common.h"
#include "handlers/api/operations.h"
#include "handlers/api/protocol.h"
#include "handlers/wire/rectangle.h"

static const struct type role_type = {ONE_OF("game", "publisher", "admin", "builder", "area")};

#define RECTANGLE_FIELD \
    FIELD(struct wire_token, rectangle, &type_rectangle, BY_POINTER | OMITTED_IF_NULL, \
          "To which a builder is limited.")
#define TOKEN_FIELDS \
    FIELD(struct wire_token, id, &type_count, REQUIRED), \
        FIELD(struct wire_token, role, &role_type, REQUIRED), \
        FIELD(struct wire_token, name, &type_name, REQUIRED), \
        FIELD(struct wire_token, created_at, &type_time, REQUIRED), RECTANGLE_FIELD

static const struct field token_fields[] = {TOKEN_FIELDS, FIELDS_END};
static const struct field created_token_fields[] = {
    TOKEN_FIELDS,
    FIELD_AS("token", struct wire_token, secret, &type_text, REQUIRED, "It is shown this once."),
    FIELDS_END,
};
static const struct field new_token_fields[] = {
    FIELD(struct wire_token, role, &role_type, REQUIRED),
    FIELD(struct wire_token, name, &type_name, OPTIONAL, "What it is for."),
    RECTANGLE_FIELD,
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
    return (struct wire_token){token->id,
                               token->role - ROLE_GAME,
                               {token->name},
                               token->created_at,
                               .rectangle = token->rectangle};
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
    TRY(tokens_create(call->app->tokens,
                      &(struct token){.role = (enum role)(ROLE_GAME + wanted->role),
                                      .name = wanted->name.shown ? wanted->name.shown : "",
                                      .rectangle = wanted->rectangle},
                      secret));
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

#define FOR_ADMINS .protocol = &api_protocol, .role = ROLE_ADMIN, .on_worker = true

const struct operation token_operations[] = {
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
    OPERATIONS_END,
};
