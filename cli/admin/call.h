/* Runs one command of `muster admin` by calling an operation of the API. The method and the path
 * come from the server's own table of operations. */
#pragma once

#include "base/terminal/options.h"

enum {
    ADMIN_MAX_VALUES = 9,
};

struct admin_options {
    const char *server;
    bool json;
    bool preview;
    /* Each value is sent in the field that its option is named after: --message-of-the-day as
     * message_of_the_day, and KIND as kind. */
    const char *values[ADMIN_MAX_VALUES];
};

struct admin_action {
    const char *operation; /* its name in the table of operations */
    const struct option_row *rows;
    const char *kind; /* the kind of rule that the command implies, or NULL */
};

/* Makes the call, prints the reply as a table or as JSON, and returns the exit status. */
int admin_call(const struct admin_action *action, const struct admin_options *options);
