/* The table of settings. To add a setting, add a member to struct settings, a row to table.c, and a
 * row to docs/settings.md. A test compares that page with the table. */
#pragma once

#include "server/settings/values.h"

enum setting_change {
    AT_START, /* a change takes effect only after a restart */
    LIVE,     /* a reload changes it, so code must read it from the current settings on each use */
};

struct setting {
    const char *name;
    size_t offset; /* in struct settings */
    const struct setting_kind *kind;
    const char *fallback; /* as it would be written in a settings file */
    const char *about;
    enum setting_change change;
};

/* The table ends with a NULL name. */
extern const struct setting setting_table[];
