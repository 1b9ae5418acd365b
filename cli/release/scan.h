/* Builds a release's manifest from a folder on disk. */
#pragma once

#include "formats/tuf/manifest.h"

/* Lists the folder into a manifest that already has its id and notes, sets its entry point, and
 * validates it. The files are not hashed yet. `entry` is the path as it was typed, either absolute
 * or relative to the folder. */
struct problem release_folder_scan(struct arena *arena, const char *folder, const char *entry,
                                   struct manifest *manifest);

/* Hashes each file of a scanned manifest, sets its blocks, and shows progress. `indexes` gets the
 * chunk index of each item, in the arena. */
struct problem release_folder_hash(struct arena *arena, const char *folder,
                                   struct manifest *manifest, struct span **indexes);

/* Warns of each link of a scanned manifest that leads to nothing. */
void release_folder_warn_of_links(const char *folder, const struct manifest *manifest);

/* Returns whether `path` exists and, with links resolved, is the folder or is inside it. */
bool release_folder_contains(const char *folder, const char *path);

/* Warns if the entry point is a program for another system than the platform's name says. */
void release_folder_warn_of_entry(const char *folder, const struct manifest *manifest);
