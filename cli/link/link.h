/* `muster link` checks a deployment: one copy receives files, and another sends one. A file goes as
 * a teleport, whose name is the file's and whose state is its content. Links are made only through
 * libmuster's public functions, as in a game. */
#pragma once

#include "base/problem.h"
#include "client/lib/muster.h"

/* What both sides keep. Each side's own struct starts with it, and is the callbacks' `user`. */
struct link_check {
    struct muster *muster;
    struct problem failure; /* ends the run */
    bool is_done;
    bool gives_up; /* on a failure that may pass, such as a server that does not answer */
};

/* Opens the library, and polls it until the check is done or has failed, or a signal ends it. It
 * calls `step` after each poll. */
struct problem link_check_run(struct link_check *check, struct muster_options options,
                              const struct muster_link_options *link_options,
                              void (*step)(struct link_check *check, int64_t steady));

/* `listing` is a name for the server list, or NULL. */
struct problem link_receive(struct muster_options options, bool relay_only, const char *folder,
                            const char *listing);

/* `to` is a handle, or NULL for any contact. */
struct problem link_send(struct muster_options options, bool relay_only, const char *path,
                         const char *to);
