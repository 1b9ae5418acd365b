/* Carries out one command of `muster admin`: a call to the operation of that name, whose method,
 * path and fields come from the table of operations. */
#pragma once

#include "base/terminal/options.h"

enum {
    ADMIN_MAX_VALUES = 8,
};

struct admin_options {
    const char *server;
    bool json;
    bool preview;
    /* Each is sent as the field that its option is named after: --message-of-the-day as
     * message_of_the_day, and KIND as kind. */
    const char *values[ADMIN_MAX_VALUES];
};

struct admin_task {
    const char *operation;
    const struct option_row *rows;
    const char *kind; /* of rule, where the command implies one */
};

/* Prints the reply as a table, and gives the exit status. */
int admin_perform(const struct admin_task *task, const struct admin_options *options);
