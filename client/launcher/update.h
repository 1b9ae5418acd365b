/* Installs, updates and repairs a game. Each function holds the install's lock (see install.h), so
 * one runs at a time and the others wait. Each prints what it did, and leaves the current version
 * intact if it fails or is killed. */
#pragma once

#include "client/launcher/install.h"

struct first_install_options {
    const char *server;
    const char *root;     /* the path of the root.json that ships with the game */
    const char *platform; /* NULL for this machine's */
    const char *track;    /* NULL for the default */
};

/* Creates `folder` if needed, opens the zeroed `install` on it, and installs the newest release.
 * If the folder already has a game, this repairs it (see restore_trust.h), or fails if it needs no
 * repair. */
struct problem update_first_install(struct install *install, const char *folder,
                                    const struct first_install_options *first);

/* Installs the release that the server offers, if there is one. Otherwise, if the current version
 * has been recalled, it goes back to the recall's fallback. With `background`, it prints only
 * that a new version is ready, and returns PROBLEM_ALREADY_EXISTS instead of waiting for the
 * lock. */
struct problem update_now(struct install *install, bool background);

/* Returns whether an earlier check found a critical update or a recall, and did not get to finish.
 */
bool update_is_urgent(struct install *install);

/* Like update_now() in the foreground, but it leaves standard output to the game. */
struct problem update_before_start(struct install *install);

/* Deletes the versions that are no longer needed. Does nothing if another launcher has the lock. */
void update_prune(struct install *install);

/* Checks every file of the current version, and repairs those that differ. It contacts the server
 * only if something is damaged. */
struct problem update_verify(struct install *install);
