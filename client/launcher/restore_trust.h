/* Repairs an install that can no longer update, because its settings or its trusted root are
 * damaged, or its server has begun again with other keys. The game and the player's files are not
 * touched.
 */
#pragma once

#include "client/launcher/update.h"
#include "formats/tuf/metadata.h"

/* Makes the install, which must have a game, trust `root` and use the server in `first`. It changes
 * nothing unless that server's metadata verifies under `root`. An install that needs no repair is
 * PROBLEM_ALREADY_EXISTS. Takes the install's lock. */
struct problem restore_trust(struct install *install, const struct first_install_options *first,
                             const struct tuf_metadata *root);

/* Adds to a problem with the trusted root, if there is one, the command that repairs it. */
struct problem restore_trust_advice(struct problem problem);
