/* The console at /admin: pages for an admin's jobs. This header is for its own files, and for the
 * protocol of the builder's calls.
 *
 *     protocol.c, sign_in.c   sessions, cookies, and the guard against forms from other sites
 *     frame.c, charts.c       what the pages share
 *     pages/                  each reads typed values from the subjects, and renders a template
 *     form.c, forms/          each change: its inputs, its preview, and the API operation it runs
 *
 * Everything runs on a worker, and is never cached. A page works without JavaScript, and following
 * a link changes nothing. A "place" is a path and query below /admin, such as "/rules?kind=x". */
#pragma once

#include "handlers/portal/page.h"
#include "server/access/sessions.h"

enum {
    CONSOLE_PAGE_ROWS = 50,
};

/* Declares an operation's `run`. The console's operations have no typed input or output. */
#define CONSOLE_HANDLER(function) \
    struct problem function(struct call *call, const void *input UNUSED, void *output UNUSED)

/* Needs a session. Without one it shows the sign-in, which then leads back. */
extern const struct protocol console_protocol;
/* The same, but also for a builder. */
extern const struct protocol console_builder_protocol;
/* For signing in and out, which also a banned address may do. */
extern const struct protocol console_open_protocol;

CONSOLE_HANDLER(console_sign_in);
CONSOLE_HANDLER(console_sign_out);

/* The call's `protocol_state`. */
struct visit {
    struct session session; /* valid if the call has a token */
    bool had_cookie;
    struct node *form; /* what a POST has sent, with its empty values */
};

/* protocol.c */

/* Returns the terminated text of a child node, or NULL. `values` may be NULL. */
const char *console_value(const struct node *values, const char *name);

/* Returns the token of the caller's session, or NULL. A session lasts only as long as its token. */
const struct token *console_identify(struct call *call);

/* Whether another site's page has sent the request. */
bool console_comes_from_elsewhere(const struct call *call);

/* Answers 303 to a place. */
struct problem console_redirect(struct call *call, const char *place);

/* Has the browser keep the session, or with NULL forget it. */
void console_set_cookie(struct call *call, const struct session *session);

/* sign_in.c */

/* Fills the reply with the sign-in page. It remembers the page that was asked for, and what was
 * typed into a form. */
void console_show_sign_in(struct call *call, const struct problem *problem);

/* Returns the values of a form that was sent before this session's sign-in, or NULL. */
struct node *console_find_draft(struct call *call);

/* frame.c */

/* Returns a view for templates/console/frame.html. `asked` has the query's values. If a form led
 * here, `done` says what it did. */
struct view console_start(struct call *call, const char *section, const char *title);

/* Returns the key under which a session keeps a submission with that public id. */
uint64_t console_submission_key(const struct call *call, const struct session *session,
                                const char *id);

/* Decodes the query into `input`. If a value is invalid, it sets the status, adds `fault` to the
 * view and returns false. */
bool console_read_query(struct call *call, struct view view, const struct type *type, void *input);

/* Returns a place with a query: CONSOLE_LINK(arena, "/sender", "peer", handle). A name whose value
 * is NULL is left out. */
#define CONSOLE_LINK(arena, path, ...) \
    console_link((arena), (path), (const char *const[]){__VA_ARGS__, NULL})
const char *console_link(struct arena *arena, const char *path, const char *const *pairs);

/* These return texts in the arena. */
const char *console_handle(struct arena *arena, uint64_t handle);
const char *console_timestamp(struct arena *arena, int64_t wall);
const char *console_version(struct arena *arena, const struct version *version);
const char *console_bytes(struct arena *arena, int64_t bytes);
/* Returns a count with its noun, such as "1 peer" or "1,204 peers". */
const char *console_plural(struct arena *arena, int64_t count, const char *noun);

/* These add an item to a `facts` list, for {{>console/facts}}. */
void console_add_fact(struct view facts, const char *label, const char *text);
void console_add_time_fact(struct view facts, const char *label, int64_t wall);

/* Adds `text` and `time` for {{>console/value}}: the time `wall`, or the text if that is 0. */
void console_show_value(struct view view, const char *text, int64_t wall);

/* Adds `address` and `address_link`, which leads to the sender's page, and likewise for a peer. */
void console_show_address(struct view view, const struct address *address);
void console_show_peer(struct view view, uint64_t handle);

/* Adds `more`, a link to the next rows that sets the query's `cursor`. For 0 it adds null. */
void console_show_more(struct call *call, struct view view, int64_t cursor);

/* Calls page_add_pager() for the query's `page`. One that is not a number counts as the first. */
size_t console_add_pager(struct call *call, struct view view, size_t count, size_t size);
