/* How the launcher updates itself. A release's manifest may name a launcher, and the install then
 * moves to it in three steps, so that a broken one never replaces one that works:
 *
 *   1. After an update check, the launcher downloads the *successor* and runs its `self-test`,
 *      which must be able to verify the server's metadata.
 *   2. At the next start, the launcher hands over to the successor, and stays until that ends.
 *   3. Once the successor has started the game, it copies itself over the install's own launcher.
 *
 * If the successor fails in step 1 or 2, it is retired, and the launcher starts the game itself.
 * Any launcher outside the install, such as an old starter, hands over in the same way, and its own
 * file is never changed. The files are in .launcher/self/:
 *
 *     seen         the last release whose launcher was considered, and that launcher's build
 *     untested     the download during step 1, with a copy of the trusted metadata in test/
 *     successor    the program that waits for step 2
 *     handover     exists from the handover until the other launcher gets to start the game
 *     retired/     an empty file for each build that was replaced or has failed
 *
 * A lower version is never taken. Two builds with the same version are ordered by the releases that
 * brought them, and a retired build is never taken again. */
#pragma once

#include "base/os/process.h"
#include "client/launcher/install.h"
#include "formats/starter/starter.h"

/* Returns the path of the install's own launcher, which only some installs have. */
const char *self_installed_path(struct install *install);

/* Makes the running program the install's own launcher, unless that is intact and no older. */
struct problem self_install(struct install *install);

/* Step 1. It needs the network only if there is a successor, and does nothing while another
 * launcher has the install's lock. */
struct problem self_update_check(struct install *install);

/* The work of `self-test`. It changes nothing but its own copy of the trusted metadata. */
struct problem self_update_test(struct install *install);

/* Step 2. If the install has a newer launcher, runs that with `arguments`. Returns true, with the
 * way that it ended, unless the caller must start the game itself. */
bool self_update_hand_over(struct install *install, const char *const *arguments, size_t count,
                           struct process_ending *ending);

/* Step 3. Call this after each attempt to start the game. */
void self_update_note_start(struct install *install, bool started);
