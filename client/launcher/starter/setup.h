/* What a starter does before it runs the game: it finds its install, or makes one.
 *
 * A starter's install has the starter itself as its own launcher, which the menu entry starts, and
 * .launcher/self/game, which holds the game's identity and title. So that launcher goes on finding
 * its game after a plain launcher has replaced it (see self_update.h). */
#pragma once

#include "client/launcher/display.h"
#include "client/launcher/install.h"
#include "formats/starter/starter.h"

/* What the running program knows of its game. Start with a zeroed struct. */
struct setup {
    const char *path;   /* of the program */
    const char *folder; /* of its install, which may not exist yet */
    bool is_installed;  /* the program is that install's own launcher */
    bool is_starter;
    struct starter starter;
    /* Set by setup_install(): another starter installed the game meanwhile, and starts it. */
    bool is_second_click;
};

/* Returns whether the program is a starter or an install's own launcher. It is quick. */
bool setup_has_game(void);

/* Checks the program's own file, and fills `setup` in the arena. It changes nothing. */
struct problem setup_read(struct arena *arena, struct setup *setup);

/* Opens the zeroed `install`, whose display must be set. It installs the game unless that has been
 * done, and brings the install's own launcher and its menu entry up to date. It needs the network
 * only to install or to repair. */
struct problem setup_install(struct setup *setup, struct install *install);

/* Returns the title of the install's game, or else the name of its folder. */
const char *setup_title(struct install *install);

/* Returns the id of the install's menu entry. */
const char *setup_menu_id(struct install *install);
