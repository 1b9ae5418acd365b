/* What the operations on releases share. */
#pragma once

#include "handlers/core/operation.h"
#include "server/releases/releases.h"
#include "server/releases/uptake.h"

extern const struct operation update_operations[];     /* for games and launchers */
extern const struct operation publishing_operations[]; /* for the admin's commands */

extern const struct type type_label;           /* struct label */
extern const struct type type_spelled_version; /* struct spelled_version */
extern const struct type type_digest;          /* struct digest */

/* Returns the current repository, and holds it until the request ends. */
const struct repository *call_repository(struct call *call);

struct release_groups {
    struct release_list *items;
    size_t count;
};

/* Returns the current releases with one list for each version, the newest first. */
struct release_groups call_releases_by_version(struct call *call);

/* Returns the public URL of a release's manifest. */
const char *call_manifest_url(struct call *call, const struct release *release);
