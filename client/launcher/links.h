/* Stands copies in for a release's symbolic links, on Windows and on drives that have none. */
#pragma once

#include "client/launcher/install.h"
#include "formats/tuf/manifest.h"

/* Replaces each link in the manifest with a copy of the items that it leads to. A link is dropped
 * if it leads to nothing, or to a folder that it is inside. The result is sorted. Each item differs
 * from its original only in its path. Refuses links that would make over a million copies. */
struct problem links_expand(struct arena *arena, struct manifest *manifest);

/* Calls links_expand() if the manifest has a link and the install's drive cannot hold one. The
 * caller must hold the install's lock. */
struct problem links_fit_to_drive(struct install *install, struct manifest *manifest);
