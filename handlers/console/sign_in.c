/* Signing in and out.
 *
 * The sign-in page stands in for any page that is asked for without a session. It carries that
 * page's place as `next`, and the values of a form that was sent as `draft`. After
 * the sign-in, the draft is kept as a submission of the new session, and its form opens with it. */
#include "handlers/console/console.h"
#include "handlers/console/draft.h"
#include "handlers/core/router.h"
#include "server/access/audit.h"
#include "server/access/submissions.h"

#include <ctype.h>

enum {
    MAX_DRAFT_BYTES = 64 * 1024,
};

#define DRAFT_ID "draft"

struct node *console_find_draft(struct call *call)
{
    const struct visit *visit = call->protocol_state;
    const uint64_t key = console_submission_key(call, &visit->session, DRAFT_ID);
    const struct submission *kept = submissions_find(call->app->submissions, key, call->arena);
    if (!kept || !console_value(request_query(call->request), DRAFT_ID))
        return NULL;
    return draft_unpack(call->arena, span_of(kept->draft));
}

static const char *place_asked_for(struct call *call)
{
    const char *path = call->request->path;
    const char *inner = router_path_below(path, app_settings(call->app)->server.public_url.path);
    const char *place = inner ? router_path_below(inner, "/admin") : NULL;
    place = place ? place : router_path_below(path, "/admin");
    return arena_format(call->arena, "%s%s", place && place[1] ? place : "",
                        page_query(call, "done,again," DRAFT_ID, NULL, NULL));
}

/* A browser drops the cookie when it expires, so a link within the console also counts. */
static bool has_lost_session(const struct call *call, const struct visit *visit)
{
    const char *referrer = request_header(call->request, "Referer");
    return visit->had_cookie || (referrer && strstr(referrer, "/admin") &&
                                 strcmp(call->operation->name, "console") != 0);
}

void console_show_sign_in(struct call *call, const struct problem *problem)
{
    const struct visit *visit = call->protocol_state;
    const struct view view = page_start(call, "console", "Sign in");
    const char *fault = problem->detail;
    if (problem->code == PROBLEM_DENIED)
        fault = "This address is banned. An admin can still sign in, and end the ban.";
    if (problem->code == PROBLEM_RATE_LIMITED)
        fault = "This address has sent too many requests. Wait a minute before you sign in.";
    if (!call->operation || call->protocol == &console_open_protocol) {
        view_text(view, "next", console_value(visit->form, "next"));
        view_text(view, "draft", console_value(visit->form, "draft"));
    } else {
        const char *draft = visit->form ? draft_pack(call->arena, visit->form) : NULL;
        view_text(view, "next", place_asked_for(call));
        view_text(view, "draft", draft && strlen(draft) <= MAX_DRAFT_BYTES ? draft : NULL);
        const bool is_builder = visit->had_cookie && console_identify(call);
        view_flag(view, "is_builder", is_builder);
        view_flag(view, "has_ended", !is_builder && (visit->form || has_lost_session(call, visit)));
        /* The front door is an ordinary page. */
        if (problem->code == PROBLEM_UNAUTHORIZED && strcmp(call->operation->name, "console") == 0)
            call->request->reply.status = 200;
    }
    view_flag(view, "is_for_builder", call->protocol == &console_builder_protocol);
    view_text(view, "fault", fault);
    page_render(call, "console/sign_in", view);
}

/* Whether the text can follow "/admin" in a Location header, and stay within the console. */
static bool is_place(const char *text)
{
    const struct span path = {text, strcspn(text, "?")};
    for (size_t i = 0; text[i]; i++)
        if (i < path.length ? !islower((unsigned char)text[i]) && !strchr("/-", text[i])
                            : !isgraph((unsigned char)text[i]))
            return false;
    return text[0] == '/' || text[0] == '?';
}

CONSOLE_HANDLER(console_sign_in)
{
    const struct visit *visit = call->protocol_state;
    const struct node *given = node_find(visit->form, "token");
    const struct token *token =
        given ? tokens_check(call->app->tokens, given->text, call->arena) : NULL;
    if (!token)
        return problem_of(PROBLEM_UNAUTHORIZED,
                          "That token is not valid: it is mistyped, revoked or another server's.");
    if (token->role != ROLE_ADMIN && token->role != ROLE_BUILDER)
        return problem_of(PROBLEM_UNAUTHORIZED,
                          "That is %s %s token. The console needs an admin's.",
                          token->role == ROLE_AREA ? "an" : "a", role_name(token->role));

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
    const char *next = console_value(visit->form, "next");
    const char *draft = console_value(visit->form, "draft");
    if (token->role == ROLE_BUILDER)
        return console_redirect(call, next && is_place(next) &&
                                              strncmp(next, "/world", strlen("/world")) == 0
                                          ? next
                                          : "/world");
    if (!next || !is_place(next))
        return console_redirect(call, "");
    if (!draft || !draft[0] || strlen(draft) > MAX_DRAFT_BYTES)
        return console_redirect(call, next);
    submissions_claim(call->app->submissions, console_submission_key(call, &session, DRAFT_ID),
                      &(struct submission){.draft = draft}, call->arena);
    return console_redirect(
        call, arena_format(call->arena, "%.*s?" DRAFT_ID "=1", (int)strcspn(next, "?"), next));
}

/* It needs no form key, so that a page from an earlier session can sign out too. Another site's
 * form has already been refused. */
CONSOLE_HANDLER(console_sign_out)
{
    const struct visit *visit = call->protocol_state;
    console_set_cookie(call, NULL);
    const struct problem problem = console_redirect(call, "");
    if (call->token)
        sessions_end(call->app->sessions, &visit->session, call->arena, call_await(call));
    return problem;
}
