/* Sessions, cookies and the guard against forms that another site sends. */
#include "handlers/console/console.h"

#define COOKIE "muster_console"

static const char *base_of(const struct call *call)
{
    return app_settings(call->app)->server.public_url.path;
}

const char *console_value(const struct node *values, const char *name)
{
    const struct node *value = node_find(values, name);
    return value ? value->text.data : NULL;
}

void console_set_cookie(struct call *call, const struct session *session)
{
    const char *forwarded = request_header(call->request, "X-Forwarded-Proto");
    const bool https = strncasecmp(call->app->public_url, "https:", strlen("https:")) == 0 ||
                       (forwarded && span_is(span_of(forwarded), "https"));
    request_reply_header(
        call->request, "Set-Cookie",
        arena_format(call->arena,
                     COOKIE "=%s; Path=%s/admin; Max-Age=%d; HttpOnly; SameSite=Strict%s",
                     session ? session->secret : "", base_of(call),
                     session ? (int)(SESSION_LIFETIME / SECOND) : 0, https ? "; Secure" : ""));
}

struct problem console_redirect(struct call *call, const char *place)
{
    call->request->reply.status = 303;
    request_reply_header(call->request, "Location",
                         arena_format(call->arena, "%s/admin%s", base_of(call), place));
    return NO_PROBLEM;
}

const struct token *console_identify(struct call *call)
{
    struct visit *visit = arena_alloc(call->arena, 1, sizeof *visit);
    call->protocol_state = visit;
    const struct node *cookies = request_cookies(call->request);
    NODE_EACH (cookie, cookies) {
        if (strcmp(cookie->name, COOKIE) != 0)
            continue;
        visit->had_cookie = true;
        if (sessions_find(call->app->sessions, cookie->text, call->caller->now, &visit->session))
            return tokens_find(call->app->tokens, visit->session.token, call->arena);
    }
    return NULL;
}

/* For all pages but the builder's, a builder's session counts as none. */
static const struct token *identify_admin(struct call *call)
{
    const struct token *token = console_identify(call);
    return token && token->role == ROLE_ADMIN ? token : NULL;
}

/* Browsers say where a form came from. Other programs have no cookies to be tricked out of. */
bool console_comes_from_elsewhere(const struct call *call)
{
    const char *site = request_header(call->request, "Sec-Fetch-Site");
    if (site)
        return strcmp(site, "same-origin") != 0;
    const char *origin = request_header(call->request, "Origin");
    if (!origin)
        return false;
    const char *host = request_header(call->request, "Host");
    const char *scheme_end = strstr(origin, "://");
    struct span public_url = span_of(call->app->public_url);
    return !(scheme_end && host && span_is(span_of(scheme_end + 3), host)) &&
           !(scheme_end && span_skip(&public_url, origin) && span_is(public_url, base_of(call)));
}

static struct problem read_form(struct call *call)
{
    if (!operation_takes_body(call->operation))
        return NO_PROBLEM;
    if (console_comes_from_elsewhere(call))
        return problem_of(PROBLEM_FORBIDDEN, "this form was sent from another site");
    struct visit *visit = arena_alloc(call->arena, 1, sizeof *visit);
    *visit = *(const struct visit *)call->protocol_state;
    call->protocol_state = visit;
    return request_form(call->request, &visit->form);
}

static struct problem read_signed_in(struct call *call)
{
    TRY(read_form(call));
    return call->token ? NO_PROBLEM : problem_of(PROBLEM_UNAUTHORIZED, "%s", "");
}

static void add_headers(struct call *call)
{
    page_add_headers(call->request, MEDIA_HTML);
    request_reply_header(call->request, "Content-Type", MEDIA_HTML);
    request_reply_header(call->request, "Cache-Control", "no-store");
}

static void refuse(struct call *call, const struct problem *problem)
{
    add_headers(call);
    /* A banned address gets the sign-in too, so that an admin there can end the ban. */
    if (problem->code == PROBLEM_UNAUTHORIZED || problem->code == PROBLEM_DENIED ||
        (problem->code == PROBLEM_RATE_LIMITED && !call->token))
        console_show_sign_in(call, problem);
    else
        page_render(call, "error", page_start_error(call, problem));
}

const struct protocol console_protocol = {.admits_later = true,
                                          .identify = identify_admin,
                                          .decode = read_signed_in,
                                          .encode = add_headers,
                                          .refuse = refuse};
const struct protocol console_open_protocol = {.admits_later = true,
                                               .identify = console_identify,
                                               .decode = read_form,
                                               .encode = add_headers,
                                               .refuse = refuse};
const struct protocol console_builder_protocol = {.admits_later = true,
                                                  .identify = console_identify,
                                                  .decode = read_signed_in,
                                                  .encode = add_headers,
                                                  .refuse = refuse};
