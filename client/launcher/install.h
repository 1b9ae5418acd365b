/* muster-launcher installs, starts and updates a game. This header describes the folder that it
 * works on, an "install":
 *
 *     launch.conf      the current version and its entry point; only ever replaced atomically
 *     launcher.conf    the settings
 *     versions/V/      complete versions: each is built in staging/, and renamed into place
 *     current          a symbolic link to one of them, where the drive has links
 *     muster-launcher  the install's own launcher, if a starter or a self-update has put it there
 *     set-aside/       the player's files whose names a release has taken
 *     .launcher/
 *         trusted/     verified TUF metadata
 *         manifests/   the manifest of each version
 *         marks/       how each version has run: see enum version_mark
 *         urgent       exists while a critical update or a recall is waiting
 *         rollbacks/   reports that the server has not had yet
 *         self/        what starter/setup.h and starter/self_update.h keep
 *         locks/       on Windows, a file for each of the locks below
 *         staging/, downloads/, trash/     unfinished work
 *
 * run.h starts the game, update.h fetches releases, assemble.h builds a version's folder,
 * versions.h switches between versions, and player_files.h takes saved games along.
 *
 * The launcher has one thread, but any number of launcher processes may work on an install, and
 * each may be killed at any point. They lock three folders, in this order:
 *
 *   1. The install itself, exclusively, for a whole update, repair or prune (update.c).
 *   2. .launcher/, exclusively, for each short change to versions/, launch.conf, current or a
 *      mark (versions.c).
 *   3. versions/V/, shared, while a game runs from it. Other launchers test this lock, and never
 *      wait for it.
 *
 * Before any of these, a starter locks .launcher/self/ while it sets the install up (setup.c).
 *
 * Everything that the launcher's functions return is allocated in the install's arena. */
#pragma once

#include "base/types/uuid.h"
#include "formats/tuf/release_id.h"

struct install {
    struct arena arena;
    const char *folder;      /* absolute */
    struct display *display; /* NULL unless a player is watching: see display.h */

    /* The settings from launcher.conf. Durations are in milliseconds. */
    const char *server;
    struct label platform;
    struct label track;
    struct uuid id;
    int64_t first_check; /* from the game's start to the first update check */
    int64_t check_every; /* the time between update checks; 0 turns them off */
    int64_t trial;       /* a version that runs this long is marked good */
};

/* What launch.conf holds. */
struct launch_target {
    struct spelled_version version; /* empty where nothing is installed yet */
    const char *entry;              /* the program, relative to the version's folder */
};

/* Resolves `folder`, which must exist, and sets the default settings. `install` must start zeroed,
 * and needs install_close() even after a failure. */
struct problem install_open(const char *folder, struct install *install);
void install_close(struct install *install);

/* Returns the absolute path for a formatted path inside the install. */
PRINTF_LIKE(2) const char *install_path(struct install *install, const char *format, ...);

enum install_lock {
    INSTALL_LOCK_UPDATE, /* the first of the locks above */
    INSTALL_LOCK_SWITCH, /* the second */
};

/* `kind` is as for file_lock(). The caller releases `lock` with file_close(). */
struct problem install_lock(struct install *install, enum install_lock which, int kind, int *lock);

/* These read and write launcher.conf. A later line overrides an earlier one, and an error names its
 * line. Writing saves only the server, the platform, the track and the id. */
struct problem install_read_settings(struct install *install);
struct problem install_write_settings(struct install *install);

/* These read launch.conf, and replace it atomically. */
struct problem install_read_launch(struct install *install, struct launch_target *launch);
struct problem install_write_launch(struct install *install, const struct launch_target *launch);
