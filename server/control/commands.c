#include "server/control/commands.h"

#include "base/text/timestamp.h"
#include "base/types/name.h"
#include "formats/pack/pack.h"
#include "server/access/audit.h"
#include "server/control/pin.h"

#include <inttypes.h>

enum {
    MAX_ARGUMENTS = 4,
};

struct control_call {
    const struct control_scope *scope;
    struct db **pin;
    struct arena arena;
    const char *arguments[MAX_ARGUMENTS];
    struct buffer *out;
};

/* Arguments: the role, the name and, only if there is one, the rectangle. */
static struct problem create_token(struct control_call *call)
{
    enum role role;
    TRY(tokens_parse_role(call->arguments[0], &role));
    struct name name = {.shown = ""};
    const char *fault =
        call->arguments[1][0] ? name_parse(&call->arena, span_of(call->arguments[1]), &name) : NULL;
    if (fault)
        return problem_in("name", PROBLEM_INVALID_FIELD, "the name %s", fault);
    const char *limit = call->arguments[2];
    struct rectangle rectangle;
    if (limit && (fault = rectangle_parse(span_of(limit), &rectangle)))
        return problem_in("rectangle", PROBLEM_INVALID_FIELD, "the rectangle %s", fault);
    const struct token wanted = {
        .role = role, .name = name.shown, .rectangle = limit ? &rectangle : NULL};
    char secret[TOKEN_SECRET_SIZE];
    struct audit_row row = {.action = "create_token",
                            .detail =
                                arena_format(&call->arena, "role: %s%s%s%s%s", role_name(role),
                                             name.shown[0] ? "; name: " : "", name.shown,
                                             limit ? "; rectangle: " : "", limit ? limit : "")};
    TRY(audit_begin(call->scope->store, &row));
    TRY(audit_end(call->scope->store, &row, tokens_create(call->scope->tokens, &wanted, secret)));
    buffer_format(call->out, "%s\n", secret);
    return NO_PROBLEM;
}

static struct problem list_tokens(struct control_call *call)
{
    const struct token_list list = tokens_list(call->scope->tokens, &call->arena);
    buffer_format(call->out, "%-4s %-10s %-21s %s\n", "ID", "ROLE", "CREATED", "NAME");
    for (size_t i = 0; i < list.count; i++) {
        const struct token *token = &list.items[i];
        char created[TIMESTAMP_SIZE];
        buffer_format(call->out, "%-4" PRId64 " %-10s %s%s%s", token->id, role_name(token->role),
                      timestamp_format(token->created_at, created), token->name[0] ? "  " : "",
                      token->name);
        if (token->rectangle)
            buffer_format(call->out, "  (%s)", rectangle_describe(&call->arena, token->rectangle));
        buffer_add_char(call->out, '\n');
    }
    return NO_PROBLEM;
}

/* Argument: the token's id, or the token itself. */
static struct problem revoke_token(struct control_call *call)
{
    const struct span given = span_trim(span_of(call->arguments[0]));
    const struct token *token = tokens_check(call->scope->tokens, given, &call->arena);
    int64_t id = token ? token->id : 0;
    if (!token && !span_to_integer(given, &id))
        return problem_of(PROBLEM_NOT_FOUND,
                          "that is neither a valid token nor an id from \"muster token list\"");
    struct audit_row row = {.action = "revoke_token",
                            .detail = arena_format(&call->arena, "id: %" PRId64, id)};
    TRY(audit_begin(call->scope->store, &row));
    token = tokens_find(call->scope->tokens, id, &call->arena);
    const struct problem outcome = tokens_revoke(call->scope->tokens, id);
    if (token && !outcome.code)
        row.summary = arena_format(&call->arena, "Revoked %s", token_describe(&call->arena, token));
    TRY(audit_end(call->scope->store, &row, outcome));
    buffer_format(call->out, "revoked token %" PRId64 "\n", id);
    return NO_PROBLEM;
}

/* Argument: the SHA-256 of a backup that has been written. */
static struct problem note_backup(struct control_call *call)
{
    struct audit_row row = {.action = "backup",
                            .detail = arena_format(&call->arena, "sha256: %s", call->arguments[0])};
    TRY(audit_begin(call->scope->store, &row));
    return audit_end(call->scope->store, &row, NO_PROBLEM);
}

static struct problem pin_database(struct control_call *call)
{
    return pin_take(call->scope, call->pin);
}

static const struct {
    const char *name;
    size_t arguments;
    struct problem (*run)(struct control_call *call);
} commands[] = {
    {"token create", 2, create_token}, {"token create", 3, create_token},
    {"token list", 0, list_tokens},    {"token revoke", 1, revoke_token},
    {"note backup", 1, note_backup},   {"pin database", 0, pin_database},
};

struct problem commands_run(const struct control_scope *scope, struct db **pin, struct span request,
                            struct buffer *out)
{
    struct unpacker from = {.next = (const uint8_t *)request.data, .left = request.length};
    const char *name = unpack_text(&from);
    struct control_call call = {.scope = scope, .pin = pin, .out = out};
    size_t count = 0;
    while (from.left && !from.damaged && count < MAX_ARGUMENTS)
        call.arguments[count++] = unpack_text(&from);

    for (size_t i = 0; i < COUNT_OF(commands) && !from.damaged && !from.left; i++)
        if (strcmp(commands[i].name, name) == 0 && commands[i].arguments == count) {
            const struct problem problem = commands[i].run(&call);
            arena_free(&call.arena);
            return problem;
        }
    return problem_of(PROBLEM_UNAVAILABLE,
                      "the running server does not know this command: is it an older Muster?");
}
