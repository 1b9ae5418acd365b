/* Sessions, cookies and the guard against forms that another site sends. */
#include "base/text/escape.h"
#include "handlers/console/console.h"

#define COOKIE "muster_console"

static const char *base_of(const struct call *call)
{
    return app_settings(call->app)->server.public_url.path;
}

/* A browser sends a space as + and each line break as CRLF. */
static struct span unescape_form(struct arena *arena, struct span text)
{
    char *escaped = arena_alloc(arena, text.length + 1, 1);
    size_t length = 0;
    while (text.length) {
        struct span ahead = text;
        if (span_skip(&ahead, "%0D%0A"))
            span_skip(&text, "%0D");
        escaped[length++] = (char)(*text.data == '+' ? ' ' : *text.data);
        text = (struct span){text.data + 1, text.length - 1};
    }
    return unescape_url(arena, (struct span){escaped, length});
}

void console_read_pairs(struct arena *arena, struct span pairs, struct node *values)
{
    for (struct span value, name; span_split(&pairs, '&', &value);)
        if (span_split(&value, '=', &name) && value.data)
            node_add(arena, values, unescape_form(arena, name).data, NODE_TEXT)->text =
                unescape_form(arena, value);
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

struct view console_start(struct call *call, const struct console_section *section,
                          const char *title)
{
    const struct visit *visit = call->protocol_state;
    const struct view view = page_start(call, "console", title);
    view_text(view, "form_key", visit->session.form_key);
    view_text(view, "signed_in_as", call->token->name[0] ? call->token->name : "admin");
    const char *current = section->parent ? section->parent : section->name;
    const struct view tabs = view_list(view, "sections");
    for (const struct console_section *each = console_sections; each->name; each++) {
        if (each->parent)
            continue;
        const struct view tab = view_item(tabs);
        view_text(tab, "name", each->name);
        view_text(tab, "label", each->title);
        view_flag(tab, "current", strcmp(each->name, current) == 0);
    }
    return view;
}

/* Browsers say where a form came from. Other programs have no cookies to be tricked out of. */
static bool comes_from_elsewhere(const struct call *call)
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

static struct problem read_request(struct call *call, struct visit *visit)
{
    call->protocol_state = visit;
    if (!operation_takes_body(call->operation))
        return NO_PROBLEM;
    if (comes_from_elsewhere(call))
        return problem_of(PROBLEM_FORBIDDEN, "this form was sent from another site");
    struct node *form = node_add(call->arena, NULL, NULL, NODE_OBJECT);
    console_read_pairs(call->arena,
                       (struct span){call->request->body.data, call->request->body.length}, form);
    visit->form = form;
    return NO_PROBLEM;
}

/* A session lasts only as long as its token. */
static const struct token *token_of_session(struct call *call, struct session *session)
{
    NODE_EACH (cookie, request_cookies(call->request)) {
        if (strcmp(cookie->name, COOKIE) != 0 ||
            !sessions_find(call->app->sessions, cookie->text, call->caller->now, session))
            continue;
        const struct token_list valid = tokens_list(call->app->tokens, call->arena);
        for (size_t i = 0; i < valid.count; i++)
            if (valid.items[i].id == session->token)
                return &valid.items[i];
    }
    return NULL;
}

static struct problem decode_open(struct call *call)
{
    TRY(read_request(call, arena_alloc(call->arena, 1, sizeof(struct visit))));
    return call_decode(call, NULL);
}

static struct problem decode_signed_in(struct call *call)
{
    struct visit *visit = arena_alloc(call->arena, 1, sizeof *visit);
    TRY(read_request(call, visit));
    call->token = token_of_session(call, &visit->session);
    if (!call->token)
        return problem_of(PROBLEM_UNAUTHORIZED, "%s", "");
    call->role = call->token->role;
    const struct node *key = node_find(visit->form, "form_key");
    if (visit->form && (!key || !sessions_secret_equals(visit->session.form_key, key->text)))
        return problem_of(PROBLEM_FORBIDDEN, "this form is out of date, or from another site: "
                                             "open its page again");
    return call_decode(call, NULL);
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
    if (problem->code != PROBLEM_UNAUTHORIZED) {
        page_render(call, "error", page_start_error(call, problem));
        return;
    }
    /* The front door is an ordinary page. */
    if (strcmp(call->operation->name, "console") == 0)
        call->request->reply.status = 200;
    const struct view sign_in = page_start(call, "console", "Sign in");
    view_text(sign_in, "fault", problem->detail);
    page_render(call, "console/sign_in", sign_in);
}

const struct protocol console_protocol = {
    .decode = decode_signed_in, .encode = add_headers, .refuse = refuse};
const struct protocol console_open_protocol = {
    .decode = decode_open, .encode = add_headers, .refuse = refuse};
