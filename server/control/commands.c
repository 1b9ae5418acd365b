#include "server/control/commands.h"

#include "base/text/timestamp.h"
#include "base/types/name.h"
#include "formats/pack/pack.h"
#include "server/access/audit.h"

#include <inttypes.h>

enum {
    MAX_ARGUMENTS = 4,
};

struct order {
    const struct control_scope *scope;
    struct arena arena;
    const char *arguments[MAX_ARGUMENTS];
    struct buffer *out;
};

/* ROLE NAME */
static struct problem create_token(struct order *order)
{
    enum role role;
    TRY(tokens_parse_role(order->arguments[0], &role));
    struct name name = {.shown = ""};
    const char *fault = order->arguments[1][0]
                            ? name_parse(&order->arena, span_of(order->arguments[1]), &name)
                            : NULL;
    if (fault)
        return problem_in("name", PROBLEM_INVALID_FIELD, "the name %s", fault);
    char secret[TOKEN_SECRET_SIZE];
    struct audit_row row = {.action = "create_token",
                            .detail = arena_format(&order->arena, "role: %s%s%s", role_name(role),
                                                   name.shown[0] ? "; name: " : "", name.shown)};
    TRY(audit_begin(order->scope->store, &row));
    TRY(audit_end(order->scope->store, &row,
                  tokens_create(order->scope->tokens, role, name.shown, secret)));
    buffer_format(order->out, "%s\n", secret);
    return NO_PROBLEM;
}

static struct problem list_tokens(struct order *order)
{
    const struct token_list list = tokens_list(order->scope->tokens, &order->arena);
    buffer_format(order->out, "%-4s %-10s %-21s %s\n", "ID", "ROLE", "CREATED", "NAME");
    for (size_t i = 0; i < list.count; i++) {
        const struct token *token = &list.items[i];
        char created[TIMESTAMP_SIZE];
        buffer_format(order->out, "%-4" PRId64 " %-10s %s%s%s\n", token->id, role_name(token->role),
                      timestamp_format(token->created_at, created), token->name[0] ? "  " : "",
                      token->name);
    }
    return NO_PROBLEM;
}

/* ID, or the token itself */
static struct problem revoke_token(struct order *order)
{
    const struct span given = span_trim(span_of(order->arguments[0]));
    const struct token *token = tokens_check(order->scope->tokens, given, &order->arena);
    int64_t id = token ? token->id : 0;
    if (!token && !span_to_integer(given, &id))
        return problem_of(PROBLEM_NOT_FOUND,
                          "that is neither a valid token nor an id from \"muster token list\"");
    struct audit_row row = {.action = "revoke_token",
                            .detail = arena_format(&order->arena, "id: %" PRId64, id)};
    TRY(audit_begin(order->scope->store, &row));
    TRY(audit_end(order->scope->store, &row, tokens_revoke(order->scope->tokens, id)));
    buffer_format(order->out, "revoked token %" PRId64 "\n", id);
    return NO_PROBLEM;
}

/* The SHA-256 of a backup that has been written */
static struct problem note_backup(struct order *order)
{
    struct audit_row row = {.action = "backup",
                            .detail =
                                arena_format(&order->arena, "sha256: %s", order->arguments[0])};
    TRY(audit_begin(order->scope->store, &row));
    return audit_end(order->scope->store, &row, NO_PROBLEM);
}

static const struct {
    const char *name;
    size_t arguments;
    struct problem (*run)(struct order *order);
} commands[] = {
    {"token create", 2, create_token},
    {"token list", 0, list_tokens},
    {"token revoke", 1, revoke_token},
    {"note backup", 1, note_backup},
};

struct problem commands_run(const struct control_scope *scope, struct span request,
                            struct buffer *out)
{
    struct unpacker from = {.next = (const uint8_t *)request.data, .left = request.length};
    const char *name = unpack_text(&from);
    struct order order = {.scope = scope, .out = out};
    size_t count = 0;
    while (from.left && !from.damaged && count < MAX_ARGUMENTS)
        order.arguments[count++] = unpack_text(&from);

    for (size_t i = 0; i < COUNT_OF(commands) && !from.damaged && !from.left; i++)
        if (strcmp(commands[i].name, name) == 0 && commands[i].arguments == count) {
            const struct problem problem = commands[i].run(&order);
            arena_free(&order.arena);
            return problem;
        }
    return problem_of(PROBLEM_UNAVAILABLE,
                      "the running server does not know this command: is it an older Muster?");
}
