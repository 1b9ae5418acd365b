/* The console's forms, at /admin/do/NAME. Every change goes through the same steps:
 *
 *     prepare   fills in current values, and notes the state that the admin is looking at
 *     decode    validates the values, into the form's own struct
 *     review    works out what the change would hit, and says so in words
 *     act       runs the API's operation, which writes the audit log
 *
 * A GET stops after the review, and so does a POST with `preview`. The page carries hashes of the
 * state and of the reviewed effect. If either differs when the form comes back, nothing is done,
 * and the page is shown again. A form that is sent twice leads to the outcome of the first. */
#pragma once

#include "handlers/console/console.h"

enum input_control {
    INPUT_TEXT,
    INPUT_NUMBER,
    INPUT_TIME,
    INPUT_LINES, /* several lines. Unlike the others, it may be given as empty */
    INPUT_CHOICE,
    INPUT_HIDDEN,
};

struct form_input {
    const char *name;
    const char *label;
    enum input_control control;
    const char *about;
    const char *hint;           /* an example, shown while it is empty */
    const char *const *choices; /* ended by NULL */
};

/* One request's form. */
struct form {
    struct call *call;
    struct arena *arena;
    const struct form_kind *kind;
    struct view view;
    struct view preview; /* the part of the view that shows the review */
    struct node *values; /* by the names of the inputs */

    /* `prepare` may change these. */
    const char *title;
    const char *lead;
    struct form_input *inputs;
    const char *state; /* what someone else could change; it depends only on hidden inputs */

    /* `review` sets these. */
    const char *effect;  /* one sentence, which differs whenever the outcome would */
    const char *confirm; /* the button's label, or NULL if there is nothing to do */
    struct view facts;   /* a list, for console_add_fact() */
    struct view warnings;
    /* Like `effect`, this must not differ from the preview's when the form is confirmed. It holds
     * what is too changeable to state exactly, such as which warnings there are. */
    const char *circumstances;
    const char *extra_name; /* a button before that one, which also sends this name as true */
    const char *extra_label;
    bool extra_is_main; /* it is the one that stands out */
    void *findings;     /* for `act` and `illustrate` */

    /* `act` may change these. */
    const char *place;   /* the page that follows */
    const char *message; /* form_run() adds each operation's summary */
    const char *secret;
};

struct form_kind {
    const char *name;
    const char *section; /* where it belongs, and leads back to */
    const char *title;
    const char *lead;
    const struct form_input *inputs; /* ended by a NULL name */
    const struct type *type;         /* of the decoded values */
    bool is_harmless;                /* it needs no preview, and `title` labels its button */

    /* All but `act` are optional. A problem is shown on the form. */
    void (*prepare)(struct form *form);
    struct problem (*review)(struct form *form, const void *input);
    struct problem (*act)(struct form *form, const void *input);
    /* Adds what only the page needs, such as a chart, after a review. */
    struct problem (*illustrate)(struct form *form, const void *input);
};

extern const struct form_kind add_rule_form, blacklist_form, end_rule_form, retract_form,
    delete_species_form, roll_out_form, withdraw_form, messages_form, create_token_form,
    revoke_token_form;

CONSOLE_HANDLER(form_get);
CONSOLE_HANDLER(form_post);
CONSOLE_HANDLER(form_get_messages);

/* Returns one of the form's inputs, which must exist. */
struct form_input *form_input(struct form *form, const char *name);

/* Returns an input's value, or NULL if it is missing or blank. */
const char *form_value(const struct form *form, const char *name);
void form_set(struct form *form, const char *name, const char *text);

PRINTF_LIKE(2) void form_warn(struct form *form, const char *format, ...);

/* Returns a keyed hash of the text, in hexadecimal. */
const char *form_hash(const struct form *form, const char *text);

/* Runs an API operation as the signed-in admin: FORM_RUN(form, "delete_rule", NULL, "id", id). A
 * name whose value is NULL is left out. `output` is the operation's zeroed struct, or NULL. */
#define FORM_RUN(form, operation, output, ...) \
    form_run((form), (operation), (output), (const char *const[]){__VA_ARGS__, NULL})
struct problem form_run(struct form *form, const char *name, void *output,
                        const char *const *pairs);
