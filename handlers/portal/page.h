/* The face of the portal. A page's `run` gathers a view and renders a template:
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

/* The start of an operation's row. Its `media_type` is HTML unless it is set. */
#define PAGE(route, operation_name) \
    .method = "GET", .path = (route), .name = (operation_name), .protocol = &page_protocol, \
    .on_worker = true

/* For an input with an `int64_t page`: see page_add_pager(). */
#define PAGE_FIELD(owner) FIELD(owner, page, TYPE(INTEGER_FROM(1, INT32_MAX)), OPTIONAL)

/* A view with what templates/layout.html needs: `title`, `game`, `notice`, `base` (what a link
 * starts with), `public_url`, `stamp` (for ?v= on static files) and `in_SECTION`. */
struct view page_start(struct call *call, const char *section, const char *title);

/* Fills the reply's body. */
struct problem page_render(struct call *call, const char *template, struct view view);

/* The view of an error page, for a `run` that renders one of its own, built on "error". */
struct view page_start_error(struct call *call, const struct problem *problem);

/* The request's query from its "?" on, less the names in `dropped`, which are given by commas, and
 * plus `name` unless `value` is NULL. Empty if nothing is left. */
const char *page_query(struct call *call, const char *dropped, const char *name, const char *value);

/* The same with only the names in `kept`. */
const char *page_query_of(struct call *call, const char *kept);

/* Adds `hidden` for {{>parts/hidden}}, so that a form keeps the query but for those names. */
void page_add_hidden(struct call *call, struct view view, const char *dropped);

/* Adds `pager` for {{>parts/pager}}, with links that change the query's `page`, which counts
 * from 1. Returns the place of the page's first item. A page past the end is the last. */
size_t page_add_pager(struct call *call, struct view view, int64_t page, size_t count, size_t size);

/* The headers that go with a reply of this media type, for another face that sends pages. */
void page_add_headers(struct request *request, const char *media_type);
