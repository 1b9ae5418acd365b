/* An installed game's folder.
 *
 *     launch.conf      the current version and its entry point, only ever replaced whole
 *     launcher.conf    the settings
 *     versions/V/      whole versions: each is built elsewhere, and renamed into place
 *     current          a link to one of them, through which the game starts
 *     .launcher/       trusted/, manifests/, marks/, and work in hand */
#pragma once

#include "base/types/uuid.h"
#include "formats/tuf/release_id.h"

struct install {
    struct arena arena;
    const char *folder; /* absolute */

    /* The settings. Durations are milliseconds. */
    const char *server;
    struct label platform;
    struct label track;
    struct uuid id;
    int64_t first_check;
    int64_t check_every; /* 0 for never */
    int64_t trial;       /* a game that lasts this long has run well */
};

struct launch {
    struct spelled_version version; /* empty where nothing is installed yet */
    const char *entry;
};

/* Finds the folder of a zeroed install, and gives the settings their defaults. */
struct problem install_open(const char *folder, struct install *install);
void install_close(struct install *install);

PRINTF_LIKE(2) const char *install_path(struct install *install, const char *format, ...);

struct problem install_read_settings(struct install *install);
struct problem install_write_settings(struct install *install);

struct problem install_read_launch(struct install *install, struct launch *launch);
struct problem install_write_launch(struct install *install, const struct launch *launch);
