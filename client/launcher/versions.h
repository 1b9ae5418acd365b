/* The versions that an install holds, and which of them is current. Each call is a short step under
 * one lock, so that any number of launchers may work on a folder, and be killed at any point.
 *
 * A running game holds a shared lock on its version's folder. */
#pragma once

#include "client/launcher/install.h"
#include "formats/tuf/manifest.h"

/* What is known of how a version runs. */
enum mark {
    MARK_UNTRIED,
    MARK_FAILED_ONCE,
    MARK_GOOD,
    MARK_REFUSED, /* it was rolled back */
};

struct version_list {
    struct spelled_version *items; /* the newest first */
    size_t count;
};

struct version_list versions_list(struct install *install);
enum mark versions_mark(struct install *install, const struct spelled_version *version);

const char *versions_folder(struct install *install, const struct spelled_version *version);
const char *versions_manifest_path(struct install *install, const struct spelled_version *version);
struct problem versions_manifest(struct install *install, const struct spelled_version *version,
                                 struct manifest *manifest);

/* What launch.conf says, or where it or its version is lost, the newest version that was not rolled
 * back. PROBLEM_NOT_FOUND if nothing is installed. */
struct problem versions_current(struct install *install, struct launch *launch);

/* Moves a whole and synced folder onto the shelf, and makes it current. */
struct problem versions_add(struct install *install, const char *built,
                            const struct manifest *manifest, struct span manifest_bytes);

/* Deletes all versions but the current one, the one before it, the last that has run well, and
 * those that run. One caller at a time: see update.h. */
struct problem versions_prune(struct install *install);

/* Leaves the current version for good, and goes back to the one before. */
struct problem versions_roll_back(struct install *install, struct launch *from, struct launch *to);

struct running {
    struct launch launch;
    int lock;
    const char *program; /* through the link, unless another version is running through it */
};

/* Keeps the current version from being deleted for as long as `lock` is open in any process. */
struct problem versions_take(struct install *install, struct running *running);

/* Notes how a run began. Rolls back, and fills `to`, after the second failure in a row of a version
 * that has never run well. */
struct problem versions_judge(struct install *install, const struct spelled_version *version,
                              bool ran_well, struct launch *to);
