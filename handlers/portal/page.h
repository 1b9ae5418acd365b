/* The protocol of the portal's pages. A page's `run` is called on a worker thread, builds a view
 * and renders a template:
 *
 *     const struct view view = page_start(call, "species", "All species");
 *     view_count(view, "living", count);
 *     return page_render(call, "species_list", view);
 *
 * A reply with the status 200 is cached, by its path and query, until anything is stored or a
 * live count changes. So a page must not depend on who asks. A problem becomes an error page. */
#pragma once

#include "handlers/core/operation.h"
#include "handlers/render/view.h"

#define MEDIA_HTML "text/html; charset=utf-8"
#define MEDIA_SVG "image/svg+xml; charset=utf-8"

extern const struct protocol page_protocol;

/* The first members of a page's operation. Its `media_type` is HTML unless it is set. */
#define PAGE(route, operation_name) \
    .method = "GET", .path = (route), .name = (operation_name), .protocol = &page_protocol, \
    .on_worker = true

/* For an input with an `int64_t page`: see page_add_pager(). */
#define PAGE_FIELD(owner) FIELD(owner, page, TYPE(INTEGER_FROM(1, INT32_MAX)), OPTIONAL)

/* Returns a view with what templates/layout.html needs: `title`, `game`, `notice`, `base` (what a
 * link starts with), `public_url`, `stamp` (for ?v= on static files) and `in_SECTION`. */
struct view page_start(struct call *call, const char *section, const char *title);

/* A protocol that differs from page_protocol only in its `decode`, which calls page_decode(). */
#define PAGE_PROTOCOL(decoder) \
    { \
        .decode = (decoder), .from_cache = page_from_cache, .encode = page_encode, \
        .refuse = page_refuse \
    }
struct problem page_decode(struct call *call);
bool page_from_cache(struct call *call);
void page_encode(struct call *call);
void page_refuse(struct call *call, const struct problem *problem);

/* For such a `decode`: caches the page apart for each `variant`, which is what the page makes of
 * the request's `header`. */
void page_vary(struct call *call, const char *header, const char *variant);

/* Renders the template into the reply's body. A failure is also logged. */
struct problem page_render(struct call *call, const char *template, struct view view);

/* Sets the reply's status, and returns the view of an error page. It is for a `run` that renders
 * its own template, which extends "error". */
struct view page_start_error(struct call *call, const struct problem *problem);

/* Returns the request's query, starting with "?", without the parameters in the comma-separated
 * list `dropped`, and with `name` added unless `value` is NULL. It is empty if nothing is left. */
const char *page_query(struct call *call, const char *dropped, const char *name, const char *value);

/* Returns the request's query with only the parameters in the comma-separated list `kept`. */
const char *page_query_of(struct call *call, const char *kept);

/* Adds `hidden` for {{>parts/hidden}}, so that a form keeps all parameters but the dropped. */
void page_add_hidden(struct call *call, struct view view, const char *dropped);

/* Adds `pager` for {{>parts/pager}}, with links that change the query's `page`, which counts
 * from 1. Returns the place of the page's first item. A page past the end is the last. */
size_t page_add_pager(struct call *call, struct view view, int64_t page, size_t count, size_t size);

/* Adds the security headers for a reply of this media type. Other protocols that send pages call
 * it. */
void page_add_headers(struct request *request, const char *media_type);
