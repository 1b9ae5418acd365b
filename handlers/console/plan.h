/* What the console shows. It has no logic of its own: each listing and each form is an operation of
 * the API, found by its name, and its columns and inputs come from that operation's types. */
#pragma once

#include "handlers/core/operation.h"

/* `link` is below /admin/. A {name} in it stands for that value of the row. */
struct console_link {
    const char *label;
    const char *link;
};

struct console_listing {
    const char *title;
    const char *operation;
    const char *fixed;   /* a query that is always given, or NULL */
    const char *columns; /* by commas; NULL for a reply that is no list */
    const char *search;  /* the inputs to search by, or NULL */
    const char *empty;
    struct console_link actions[4]; /* for each row */
};

struct console_section {
    const char *name;
    const char *title;
    const char *about;
    const char *parent; /* for one that is not in the navigation */
    struct console_link buttons[2];
    struct console_listing listings[3];
};

struct console_form {
    const char *name;
    const char *title; /* also on its button */
    const char *operation;
    const char *section;   /* where it leads back to */
    const char *done;      /* what that then says; NULL to show the reply instead */
    const char *fixed;     /* a query of inputs that are not shown, or NULL */
    const char *filled_by; /* an operation whose reply fills the inputs, or NULL */
};

/* Ended by a NULL name. */
extern const struct console_section console_sections[];

/* NULL for an unknown name. */
const struct console_section *console_find_section(const char *name);
const struct console_form *console_find_form(const char *name);
