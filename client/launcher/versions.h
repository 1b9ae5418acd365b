/* The versions that an install holds, and which of them is current. The player's files move to the
 * current one (see player_files.h). Each function that changes them takes the lock on .launcher/
 * for a short time (see install.h), and leaves the install usable if it is killed at any point. */
#pragma once

#include "client/launcher/install.h"
#include "formats/tuf/manifest.h"

/* How a version has run so far. It is saved in .launcher/marks/VERSION. */
enum version_mark {
    MARK_UNTRIED,
    MARK_FAILED_ONCE,
    MARK_GOOD,        /* it outlasted the trial period, or exited with status 0 */
    MARK_ROLLED_BACK, /* updates skip it from now on */
};

struct version_list {
    struct spelled_version *items; /* the newest first */
    size_t count;
};

/* Lists the folders in versions/ that have a saved manifest. Any other is not the launcher's, and
 * is left alone. */
struct version_list versions_list(struct install *install);

/* A mark that is missing or unreadable counts as MARK_UNTRIED. */
enum version_mark versions_read_mark(struct install *install,
                                     const struct spelled_version *version);

const char *versions_folder(struct install *install, const struct spelled_version *version);
const char *versions_manifest_path(struct install *install, const struct spelled_version *version);
struct problem versions_read_manifest(struct install *install,
                                      const struct spelled_version *version,
                                      struct manifest *manifest);

/* Finds the version that launch.conf names. If that file cannot be read or that version is missing,
 * it finds the newest version that was not rolled back. Returns PROBLEM_NOT_FOUND if there is none.
 */
struct problem versions_current(struct install *install, struct launch_target *launch);

/* Moves `staging`, which must be complete and synced to disk, into versions/, and makes it
 * current. */
struct problem versions_add(struct install *install, const char *staging,
                            const struct manifest *manifest, struct span manifest_bytes);

/* Deletes all versions except the current one, the one before it, the newest that is marked good,
 * and those that are running. The caller must hold the install's lock. */
struct problem versions_prune(struct install *install);

/* Deletes every version, except for the player's files: see player_files_leave(). It fails while a
 * game is running. The caller must hold the install's lock. */
struct problem versions_remove_all(struct install *install);

/* Marks the current version as rolled back, and makes the one before it current. */
struct problem versions_roll_back(struct install *install, struct launch_target *from,
                                  struct launch_target *to);

/* Makes a version that the install holds current. */
struct problem versions_switch_to(struct install *install, const struct spelled_version *version);

/* Marks a version as rolled back, so that no rollback leads to it. It may stay current. */
struct problem versions_ban(struct install *install, const struct spelled_version *version);

/* Lets updates install the versions that were rolled back again. */
struct problem versions_lift_bans(struct install *install);

struct pinned_version {
    struct launch_target launch;
    int lock;   /* a shared lock on the version's folder */
    bool alone; /* no version of the install was running */
    /* The path to execute. It goes through the link `current`, unless another version is still
     * running through that. */
    const char *program;
};

/* Finds the version to start: the current one, unless another is running with the player's files.
 * Keeps it from being deleted for as long as any process has `lock` open. The caller closes `lock`.
 */
struct problem versions_pin_current(struct install *install, struct pinned_version *pinned);

/* Records whether a run of `version` got through its trial period. A failure is ignored while the
 * install has another game running, which may be its cause. The second failure in a row of a
 * version that has never run well rolls it back, and then `to` is the new current version.
 * Otherwise `to` is zeroed. */
struct problem versions_record_run(struct install *install, const struct spelled_version *version,
                                   bool ran_well, struct launch_target *to);
