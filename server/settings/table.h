/* The table of settings. A new one is a member of struct settings, a row here, and a row in
 * docs/settings.md, which a test compares with this table. */
#pragma once

#include "server/settings/values.h"

enum setting_change {
    AT_START,
    LIVE, /* a reload changes it, so it must be read from parts->settings on each use */
};

struct setting {
    const char *name;
    size_t offset;
    const struct setting_kind *kind;
    const char *fallback; /* the default, as one would write it */
    const char *about;
    enum setting_change change;
};

/* Ended by a NULL name. */
extern const struct setting setting_table[];
