/* From a folder on disk to a manifest. */
#pragma once

#include "formats/tuf/manifest.h"

/* Fills the items and the entry point of a manifest that has its id and notes, and checks it, all
 * but the hashes. `entry` is as it was typed. */
struct problem release_folder_scan(struct arena *arena, const char *folder, const char *entry,
                                   struct manifest *manifest);

/* Fills in the hashes. */
struct problem release_folder_hash(const char *folder, struct manifest *manifest);

/* Whether `path` exists, and is the folder or in it. */
bool release_folder_holds(const char *folder, const char *path);
