#include "handlers/console/console.h"
#include "server/access/audit.h"

static struct problem sign_in(struct call *call, const void *input UNUSED, void *output UNUSED)
{
    const struct visit *visit = call->protocol_state;
    const struct node *given = node_find(visit->form, "token");
    const struct token *token =
        given ? tokens_check(call->app->tokens, given->text, call->arena) : NULL;
    if (!token)
        return problem_of(PROBLEM_UNAUTHORIZED,
                          "That token is not valid: it is mistyped, revoked or another server's.");
    if (token->role != ROLE_ADMIN)
        return problem_of(PROBLEM_UNAUTHORIZED, "That is a %s token. The console needs an admin's.",
                          role_name(token->role));

    /* A full disk must not lock the admin out of seeing that it is full. */
    char address[ADDRESS_TEXT_SIZE];
    address_format(&call->caller->address, address);
    struct audit_row row = {
        .token = &token->id, .address = address, .action = "sign_in", .detail = ""};
    if (!audit_begin(call->app->services.store, &row).code)
        audit_end(call->app->services.store, &row, NO_PROBLEM);

    const struct session session =
        sessions_start(call->app->sessions, token->id, call->caller->now);
    console_set_cookie(call, &session);
    return console_redirect(call, "");
}

static struct problem sign_out(struct call *call, const void *input UNUSED, void *output UNUSED)
{
    const struct visit *visit = call->protocol_state;
    sessions_end(call->app->sessions, &visit->session);
    console_set_cookie(call, NULL);
    return console_redirect(call, "");
}

const struct operation console_sign_in_operations[] = {
    {CONSOLE("POST", "/admin", "console_sign_in"), .protocol = &console_open_protocol,
     .run = sign_in},
    {CONSOLE("POST", "/admin/sign-out", "console_sign_out"), .protocol = &console_protocol,
     .run = sign_out},
    OPERATIONS_END,
};
