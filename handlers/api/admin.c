/* The server's health in full, its tokens and its audit log. */
#include "base/product.h"
#include "db/audit.h"
#include "db/reports.h"
#include "handlers/api/common.h"
#include "handlers/api/operations.h"
#include "handlers/api/protocol.h"
#include "handlers/api/releases.h"
#include "server/census/distribution.h"
#include "server/store/disk_usage.h"

#define LITTLE_ROOM (INT64_C(1) << 30)

struct condition {
    bool can_store;
    const char *version;
    int64_t peers;
    int64_t reporters;
    int64_t database_bytes;
    int64_t free_bytes;
    const int64_t *reports_since;
    const int64_t *expiries[2]; /* of the root and of the targets */
    ARRAY_OF(const char *) warnings;
};

static const struct field condition_fields[] = {
    FIELD(struct condition, can_store, &type_boolean, REQUIRED),
    FIELD(struct condition, version, &type_text, REQUIRED, "Muster's."),
    FIELD(struct condition, peers, &type_count, REQUIRED, "Registered."),
    FIELD(struct condition, reporters, &type_count, REQUIRED, "Peers whose reports count."),
    FIELD(struct condition, database_bytes, &type_count, REQUIRED),
    FIELD(struct condition, free_bytes, &type_count, REQUIRED, "On the data folder's disk."),
    FIELD(struct condition, reports_since, &type_time, BY_POINTER,
          "The oldest kept report, which bounds a retraction."),
    FIELD_AS("root_expires", struct condition, expiries[0], &type_time, BY_POINTER),
    FIELD_AS("targets_expires", struct condition, expiries[1], &type_time, BY_POINTER),
    FIELD(struct condition, warnings, TYPE(LIST_OF(&type_text)), REQUIRED, "What needs an admin."),
    FIELDS_END,
};

static void look_at_disk(struct call *call, struct condition *condition)
{
    const struct problem health = store_health(call->app->services.store);
    condition->can_store = !health.code;
    if (health.code)
        *ARENA_PUSH(call->arena, condition->warnings) = arena_text(call->arena, health.detail);
    const struct disk_usage room = disk_usage_measure(call->arena, call->app->database);
    condition->database_bytes = room.database_bytes;
    if (room.free_bytes < 0)
        return;
    condition->free_bytes = room.free_bytes;
    if (condition->free_bytes < LITTLE_ROOM)
        *ARENA_PUSH(call->arena, condition->warnings) = "the disk has less than 1 GiB free";
}

static void look_at_keys(struct call *call, struct condition *condition)
{
    static const enum tuf_role offline[] = {TUF_ROOT, TUF_TARGETS};
    const struct repository *repository = call_repository(call);
    for (size_t i = 0; i < COUNT_OF(offline); i++) {
        const struct signed_file *file = repository_signed_file(repository, offline[i], 0);
        if (!file)
            continue;
        condition->expiries[i] = &file->expires;
        const int64_t left = file->expires - call->caller->now.wall;
        if (left < EXPIRY_WARNING)
            *ARENA_PUSH(call->arena, condition->warnings) = arena_format(
                call->arena, "the releases' %s %s, which stops updates: run \"muster keys renew\"",
                tuf_roles[offline[i]].name,
                left < 0 ? "has expired"
                         : arena_format(call->arena, "expires in %d days", (int)(left / DAY)));
    }
}

static struct problem get_condition(struct call *call, const void *input UNUSED, void *output)
{
    struct condition *condition = output;
    condition->version = MUSTER_VERSION;
    condition->peers = peers_count(call->app->peers, &(struct slice){0}, call->caller->now);
    condition->reporters = census_reporters(call->app->census);
    struct report_row *oldest = arena_alloc(call->arena, 1, sizeof *oldest);
    condition->reports_since = db_reports_first(call->reader, 0, oldest) ? &oldest->at : NULL;
    look_at_disk(call, condition);
    look_at_keys(call, condition);
    return NO_PROBLEM;
}

static const struct type role_type = {ONE_OF("game", "publisher", "admin")};

struct wire_token {
    int64_t id;
    int64_t role;
    struct name name;
    int64_t created_at;
    const char *secret;
};

#define TOKEN_FIELDS \
    FIELD(struct wire_token, id, &type_count, REQUIRED), \
        FIELD(struct wire_token, role, &role_type, REQUIRED), \
        FIELD(struct wire_token, name, &type_name, REQUIRED), \
        FIELD(struct wire_token, created_at, &type_time, REQUIRED)

static const struct field token_fields[] = {TOKEN_FIELDS, FIELDS_END};
static const struct field made_token_fields[] = {
    TOKEN_FIELDS,
    FIELD_AS("token", struct wire_token, secret, &type_text, REQUIRED, "It is shown this once."),
    FIELDS_END,
};
static const struct field wanted_token_fields[] = {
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

static struct wire_token present(const struct token *token)
{
    return (struct wire_token){
        token->id, token->role - ROLE_GAME, {token->name}, token->created_at};
}

static struct problem list_tokens(struct call *call, const void *input, void *output)
{
    struct token_page *page = output;
    const struct token_list all = tokens_list(call->app->tokens, call->arena);
    for (size_t i = 0; i < all.count; i++)
        *ARENA_PUSH(call->arena, page->tokens) = present(&all.items[i]);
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
    *made = present(token);
    made->secret = secret;
    return NO_PROBLEM;
}

static struct problem revoke_token(struct call *call, const void *input, void *output UNUSED)
{
    return tokens_revoke(call->app->tokens, ((const struct wire_token *)input)->id);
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
    page->entries = db_audit_list(call->reader, call->arena, paging->cursor, paging->limit + 1);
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
        .output = TYPE(OBJECT_OF(struct condition, "health", condition_fields)),
        .run = get_condition,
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
        .input = TYPE(OBJECT_OF(struct wire_token, "token", wanted_token_fields)),
        .output = TYPE(OBJECT_OF(struct wire_token, "token", made_token_fields)),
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
