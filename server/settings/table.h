/* The table of settings. A new one is a member of struct settings, a row here, and a row in
 * docs/settings.md, which a test compares with this table. */
#pragma once

#include "server/settings/values.h"

struct setting {
    const char *name;
    size_t offset;
    const struct setting_kind *kind;
    const char *fallback; /* the default, as one would write it */
    const char *about;
};

/* Ended by a NULL name. */
extern const struct setting setting_table[];
