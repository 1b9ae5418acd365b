/* The console at /admin, for its own files: who is signed in, and calling the API's operations. */
#pragma once

#include "handlers/console/plan.h"
#include "handlers/portal/page.h"
#include "server/access/sessions.h"

extern const struct operation console_sign_in_operations[];
extern const struct operation console_form_operations[];
extern const struct operation console_section_operations[];

/* Needs a session, and for a POST also the form's key. Without a session it shows the sign-in. */
extern const struct protocol console_protocol;
/* For the sign-in itself. */
extern const struct protocol console_open_protocol;

#define CONSOLE(verb, route, operation_name) \
    .method = (verb), .path = (route), .name = (operation_name), .on_worker = true

/* The call's `protocol_state`. */
struct visit {
    struct session session;
    const struct node *form; /* what a POST has sent, empty values too */
};

/* Adds the pairs of a query or of a form's body to an object. */
void console_read_pairs(struct arena *arena, struct span pairs, struct node *values);

/* A view for templates/console/frame.html. */
struct view console_start(struct call *call, const struct console_section *section,
                          const char *title);

/* Answers 303 to a place below /admin. */
struct problem console_redirect(struct call *call, const char *place);

/* Has the browser keep the session, or with NULL forget it. */
void console_set_cookie(struct call *call, const struct session *session);

/* Runs an operation as the signed-in admin. Gives its reply as a tree, or NULL if it has none. */
struct problem console_call(struct call *call, const struct operation *operation,
                            const struct node *values, struct node **reply);

/* Adds `facts` for {{>console/facts}}: a reply's values, each with its label. */
void console_show_facts(struct view view, const struct node *reply);

/* Adds a field to a list for {{>console/input}}, with its value and marked if it is at fault. */
void console_show_input(struct view inputs, const struct field *field, const struct node *values,
                        const struct problem *problem);

/* Adds `text` and `time` for {{>console/value}}. */
void console_show_value(struct view view, const struct node *value);

/* Such a text is given even when it is empty, so that it can be cleared. */
bool console_is_long_text(const struct field *field);
