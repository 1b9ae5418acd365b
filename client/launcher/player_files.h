/* The player's own files: whatever is in a version's folder and not in its manifest, such as the
 * saved games that a game writes beside itself. They follow the current version, and are never
 * deleted. Each is moved by one rename, so a kill leaves it in the old place or the new. */
#pragma once

#include "client/launcher/install.h"
#include "formats/tuf/manifest.h"

/* Moves the player's files from one version's folder to the same paths in another's. A file whose
 * name is taken goes to set-aside/, and a message names it. Between two of the player's files, the
 * newer keeps the name. After success, `from` holds nothing of the player's.
 *
 * The caller must hold the lock on .launcher/, and `from` must not be running. */
struct problem player_files_move(struct install *install, const struct spelled_version *from,
                                 const struct spelled_version *to);

/* Returns whether the version's folder has anything of the player's. */
bool player_files_exist(struct install *install, const struct spelled_version *version);

/* When the install leaves `from` for `to`, brings back what was set aside because `from` had taken
 * its name, if `to` has not. The caller must hold the lock on .launcher/. */
struct problem player_files_bring_back(struct install *install, const struct spelled_version *from,
                                       const struct spelled_version *to);

/* Before a repair, sets aside what stands at one of the manifest's paths and is of another kind,
 * such as a folder in a file's place. The caller must hold the install's lock. */
struct problem player_files_make_way(struct install *install, const struct manifest *manifest);

/* For an uninstall: deletes the release's files from the version's folder, its entry point first,
 * and leaves the player's where they are. If there are any, versions/uninstalled.txt names the
 * version. */
struct problem player_files_leave(struct install *install, const struct spelled_version *version);

/* These bring what an uninstall has left into a new install. The first frees the old version's
 * name before a version is added, and the second moves the files to that. Mostly they do nothing.
 */
struct problem player_files_free_name(struct install *install);
struct problem player_files_take_back(struct install *install, const struct spelled_version *to);

/* Prints a line for each of the player's files in the version's folder. */
void player_files_report(struct install *install, const struct spelled_version *version);
