#include "handlers/portal/page.h"

#include "base/product.h"
#include "base/random.h"
#include "base/text/escape.h"
#include "handlers/portal/portal.h"
#include "handlers/site.h"

#include <ctype.h>

#define PAGE_POLICY \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self';" \
    " connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none';" \
    " frame-ancestors 'none'"
/* An SVG picture may have inline styles, but no scripts. */
#define PICTURE_POLICY "default-src 'none'; style-src 'unsafe-inline'"

struct view page_start(struct call *call, const char *section, const char *title)
{
    const struct settings *settings = app_settings(call->app);
    const struct view view = view_object((struct view){call->arena, NULL}, NULL);
    view_text(view, "title", title);
    view_text(view, "game", settings->game.name.shown);
    view_text(view, "notice", settings->portal.notice);
    view_text(view, "base", settings->server.public_url.path);
    view_text(view, "public_url", call_public_url(call));
    view_text(view, "stamp", call->site->portal->assets.stamp);
    view_text(view, "muster_version", MUSTER_VERSION);
    view_flag(view, "uses_dbip", geo_uses_dbip(call->app->services.geo));
    view_flag(view, arena_format(call->arena, "in_%s", section), true);
    return view;
}

struct problem page_render(struct call *call, const char *template, struct view view)
{
    if (call->reader && call->protocol->from_cache && !call->operation->media_type)
        call->is_incomplete |= call_does_without_database(call);
    view_flag(view, "is_incomplete", call->is_incomplete);
    const struct problem problem = mustache_render(&call->site->portal->assets.templates, template,
                                                   view.node, &call->request->reply.body);
    if (problem.code)
        log_write(call->app->services.log, LOG_ERROR, "%s", problem.detail);
    return problem;
}

static bool is_listed(const char *list, const char *name)
{
    for (struct span rest = span_of(list), each; span_split(&rest, ',', &each);)
        if (span_is(each, name))
            return true;
    return false;
}

static void add_pair(struct buffer *query, const char *name, struct span value)
{
    buffer_add_char(query, query->length ? '&' : '?');
    escape_url(query, span_of(name));
    buffer_add_char(query, '=');
    escape_url(query, value);
}

static const char *rebuild_query(struct call *call, const char *names, bool keep, const char *name,
                                 const char *value)
{
    struct buffer query = {0};
    const struct node *asked = request_query(call->request);
    NODE_EACH (pair, asked)
        if (is_listed(names, pair->name) == keep)
            add_pair(&query, pair->name, pair->text);
    if (value)
        add_pair(&query, name, span_of(value));
    return view_take(call->arena, &query);
}

const char *page_query(struct call *call, const char *dropped, const char *name, const char *value)
{
    return rebuild_query(call, dropped, false, name, value);
}

const char *page_query_of(struct call *call, const char *kept)
{
    return rebuild_query(call, kept, true, NULL, NULL);
}

void page_add_hidden(struct call *call, struct view view, const char *dropped)
{
    const struct view list = view_list(view, "hidden");
    const struct node *asked = request_query(call->request);
    NODE_EACH (pair, asked)
        if (!is_listed(dropped, pair->name)) {
            const struct view input = view_item(list);
            view_text(input, "name", pair->name);
            view_text(input, "value", pair->text.data);
        }
}

size_t page_add_pager(struct call *call, struct view view, int64_t page, size_t count, size_t size)
{
    const size_t last = MAX((count + size - 1) / size, 1);
    const size_t current = MIN((size_t)MAX(page, 1), last);
    if (last == 1) {
        view_text(view, "pager", NULL);
        return 0;
    }
    const struct view pager = view_object(view, "pager");
    const char *previous = arena_format(call->arena, "%zu", current - 1);
    const char *next = arena_format(call->arena, "%zu", current + 1);
    view_count(pager, "current", (int64_t)current);
    view_count(pager, "last", (int64_t)last);
    view_text(pager, "previous", current > 1 ? page_query(call, "page", "page", previous) : NULL);
    view_text(pager, "next", current < last ? page_query(call, "page", "page", next) : NULL);
    return (current - 1) * size;
}

void page_add_headers(struct request *request, const char *media_type)
{
    const bool is_page = strcmp(media_type, MEDIA_HTML) == 0;
    request_reply_header(request, "Content-Security-Policy",
                         is_page ? PAGE_POLICY : PICTURE_POLICY);
    if (is_page)
        request_reply_header(request, "Referrer-Policy", "same-origin");
}

struct problem page_decode(struct call *call)
{
    const struct secret *secret = &call->app->services.secret;
    struct cache_key *key = arena_alloc(call->arena, 1, sizeof *key);
    key->hash = secret_hash_text(secret, call->request->path) +
                random_mix(secret_hash_text(secret, page_query(call, "", NULL, NULL)));
    /* Snippets show the server's address, which can depend on the caller. */
    if (call_public_url(call) != call->app->public_url)
        key->hash = random_mix(key->hash) + secret_hash_text(secret, call_public_url(call));
    key->generation = cache_generation(call->site->portal->cache);
    call->protocol_state = key;
    return call_decode(call, NULL);
}

void page_vary(struct call *call, const char *header, const char *variant)
{
    struct cache_key *key = arena_alloc(call->arena, 1, sizeof *key);
    *key = *(const struct cache_key *)call->protocol_state;
    key->hash = random_mix(key->hash) + secret_hash_text(&call->app->services.secret, variant);
    call->protocol_state = key;
    request_reply_header(call->request, "Vary", header);
}

/* Browsers must revalidate a page each time, and mostly get a 304. An embedded picture may be
 * cached for a minute. */
static void add_headers(struct request *request, const char *media_type)
{
    page_add_headers(request, media_type);
    request_reply_header(request, "Cache-Control",
                         strcmp(media_type, MEDIA_SVG) == 0 ? "public, max-age=60" : "no-cache");
}

bool page_from_cache(struct call *call)
{
    const struct cache_key *key = call->protocol_state;
    const char *media_type = cache_serve(call->site->portal->cache, *key, call->request);
    if (media_type)
        add_headers(call->request, media_type);
    return media_type != NULL;
}

void page_encode(struct call *call)
{
    const struct cache_key *key = call->protocol_state;
    const char *media_type = call->operation->media_type ? call->operation->media_type : MEDIA_HTML;
    add_headers(call->request, media_type);
    if (call->request->reply.status == 200 && !call->is_incomplete)
        cache_store(call->site->portal->cache, *key, media_type, call->request);
    else
        request_reply_header(call->request, "Content-Type", media_type);
}

struct view page_start_error(struct call *call, const struct problem *problem)
{
    const struct problem_kind *kind = problem_kind(problem->code);
    call->request->reply.status = kind->status;
    const struct view view = page_start(call, "error", kind->title);
    char *detail = arena_text(call->arena, problem->detail);
    if (!problem->field[0])
        detail[0] = (char)toupper((unsigned char)detail[0]);
    view_integer(view, "status", kind->status);
    view_text(view, "code", kind->name);
    view_text(view, "detail", detail);
    view_text(view, "field", problem->field);
    return view;
}

void page_refuse(struct call *call, const struct problem *problem)
{
    add_headers(call->request, MEDIA_HTML);
    request_reply_header(call->request, "Content-Type", MEDIA_HTML);
    page_render(call, "error", page_start_error(call, problem));
}

const struct protocol page_protocol = PAGE_PROTOCOL(page_decode);
