/* What changes an install. One of these runs on a folder at a time, and the others wait. Each
 * prints what it did, and leaves the current version whole if it fails or is killed. */
#pragma once

#include "client/launcher/install.h"

struct first_install {
    const char *server;
    const char *root;     /* the path of the root.json that ships with the game */
    const char *platform; /* or NULL */
    const char *track;    /* or NULL */
};

/* Opens `install` itself, making the folder if need be. */
struct problem update_first(struct install *install, const char *folder,
                            const struct first_install *first);

/* In the `background` it does not wait for its turn, and reports only a new version. */
struct problem update_now(struct install *install, bool background);

/* Deletes the versions that are no longer needed, unless it would have to wait for its turn. */
void update_tidy(struct install *install);

/* Repairs the current version. It needs the server only for what is damaged. */
struct problem update_verify(struct install *install);
