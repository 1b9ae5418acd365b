/* What every page of the console has, and the texts and links that pages share. */
#include "base/text/escape.h"
#include "base/text/timestamp.h"
#include "base/types/address_text.h"
#include "handlers/console/console.h"
#include "handlers/wire/decode.h"
#include "server/access/submissions.h"

#include <inttypes.h>
#include <sodium.h>

/* Long enough to survive a reload, and to copy the token. */
#define SECRET_SHOWN_FOR (5 * MINUTE)

static const struct {
    const char *name;
    const char *label;
} sections[] = {
    {"overview", "Overview"}, {"moderation", "Moderation"}, {"reports", "Reports"},
    {"peers", "Peers"},       {"limits", "Limits"},         {"rules", "Rules"},
    {"blacklist", "Species"}, {"releases", "Releases"},     {"crashes", "Crashes"},
    {"messages", "Messages"}, {"world", "World"},           {"tokens", "Tokens"},
    {"audit", "Audit log"},
};

uint64_t console_submission_key(const struct call *call, const struct session *session,
                                const char *id)
{
    return secret_hash_text(&call->app->services.secret,
                            arena_format(call->arena, "%s %s", session->secret, id));
}

static void show_outcome(struct call *call, struct view view, const struct node *query)
{
    const struct visit *visit = call->protocol_state;
    const char *id = console_value(query, "done");
    const struct submission *sent =
        id ? submissions_find(call->app->submissions,
                              console_submission_key(call, &visit->session, id), call->arena)
           : NULL;
    if (!sent || !sent->place)
        return;
    view_text(view, "done", sent->message);
    view_flag(view, "is_repeat", console_value(query, "again"));
    view_flag(view, "is_pending", !sent->message);
    if (!sent->message)
        request_reply_header(call->request, "Refresh", "1");
    if (call->caller->now.steady - sent->at < SECRET_SHOWN_FOR)
        view_text(view, "secret", sessions_unseal(&visit->session, sent->secret, call->arena));
}

struct view console_start(struct call *call, const char *section, const char *title)
{
    const struct visit *visit = call->protocol_state;
    const struct view view = page_start(call, "console", title);
    /* The session's key proves where a form came from. The rest tells this page from others. */
    uint64_t nonce;
    randombytes_buf(&nonce, sizeof nonce);
    view_format(view, "form_key", "%s%016" PRIx64, visit->session.form_key, nonce);
    view_text(view, "signed_in_as", call->token->name[0] ? call->token->name : "admin");

    const struct view tabs = view_list(view, "sections");
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        const struct view tab = view_item(tabs);
        view_text(tab, "name", sections[i].name);
        view_text(tab, "label", sections[i].label);
        view_flag(tab, "current", strcmp(sections[i].name, section) == 0);
    }
    const struct node *query = request_query(call->request);
    const struct view asked = view_object(view, "asked");
    NODE_EACH (value, query)
        view_text(asked, value->name, value->text.data);
    show_outcome(call, view, query);
    return view;
}

bool console_read_query(struct call *call, struct view view, const struct type *type, void *input)
{
    const struct sources sources = {.query = request_query(call->request)};
    const struct problem problem = decode(call->arena, type, &sources, input);
    if (!problem.code)
        return true;
    call->request->reply.status = problem_kind(problem.code)->status;
    view_text(view, "fault", arena_text(call->arena, problem.detail));
    return false;
}

const char *console_link(struct arena *arena, const char *path, const char *const *pairs)
{
    struct buffer link = {0};
    buffer_add_text(&link, path);
    for (char separator = '?'; pairs[0]; pairs += 2) {
        if (!pairs[1])
            continue;
        buffer_format(&link, "%c%s=", separator, pairs[0]);
        escape_url(&link, span_of(pairs[1]));
        separator = '&';
    }
    return view_take(arena, &link);
}

const char *console_handle(struct arena *arena, uint64_t handle)
{
    return arena_format(arena, "%016" PRIx64, handle);
}

const char *console_timestamp(struct arena *arena, int64_t wall)
{
    return timestamp_format(wall, arena_alloc(arena, TIMESTAMP_SIZE, 1));
}

const char *console_version(struct arena *arena, const struct version *version)
{
    return version->count ? version_format(version, arena_alloc(arena, VERSION_TEXT_SIZE, 1)) : "";
}

const char *console_bytes(struct arena *arena, int64_t bytes)
{
    const char *compact = view_compact(arena, (double)bytes);
    const size_t digits = strspn(compact, "0123456789.");
    return arena_format(arena, "%.*s %sB", (int)digits, compact, compact + digits);
}

const char *console_plural(struct arena *arena, int64_t count, const char *noun)
{
    return arena_format(arena, "%s %s%s", view_grouped(arena, count), noun, count == 1 ? "" : "s");
}

void console_show_value(struct view view, const char *text, int64_t wall)
{
    view_time(view, "time", wall);
    view_text(view, "text", wall ? console_timestamp(view.arena, wall) : text);
    view_flag(view, "has_lines", text && strchr(text, '\n'));
}

void console_add_fact(struct view facts, const char *label, const char *text)
{
    const struct view fact = view_item(facts);
    view_text(fact, "label", label);
    console_show_value(fact, text, 0);
}

void console_add_time_fact(struct view facts, const char *label, int64_t wall)
{
    const struct view fact = view_item(facts);
    view_text(fact, "label", label);
    console_show_value(fact, NULL, wall);
}

void console_show_address(struct view view, const struct address *address)
{
    const struct address_range network = address_network_range(address);
    view_text(view, "address", address_text(view.arena, address));
    view_text(
        view, "address_link",
        CONSOLE_LINK(view.arena, "/sender", "address", address_range_text(view.arena, &network)));
}

void console_show_peer(struct view view, uint64_t handle)
{
    const char *text = console_handle(view.arena, handle);
    view_text(view, "peer", text);
    view_text(view, "peer_link", CONSOLE_LINK(view.arena, "/sender", "peer", text));
}

void console_show_more(struct call *call, struct view view, int64_t cursor)
{
    view_text(view, "more",
              cursor ? page_query(call, "cursor,done,again", "cursor",
                                  arena_format(call->arena, "%" PRId64, cursor))
                     : NULL);
}

size_t console_add_pager(struct call *call, struct view view, size_t count, size_t size)
{
    const char *asked = console_value(request_query(call->request), "page");
    int64_t page;
    if (!asked || !span_to_integer(span_of(asked), &page))
        page = 1;
    return page_add_pager(call, view, page, count, size);
}
