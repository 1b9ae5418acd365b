/* The subcommands of `muster release` that have files of their own, and what they share. */
#pragma once

#include "cli/shared/publisher.h"

extern const struct command release_recall_command;
extern const struct command release_prune_command;
extern const struct command release_export_command;

/* Returns whether --version and --platform select a release. An empty platform selects all. */
bool release_is_selected(const struct release_id *selection, const struct release_id *id);

#define VERSION_OPTION "--version", "V", PUBLISHER_AT(version), OPTION_REQUIRED, "Such as 1.4.0"
#define PLATFORM_FILTER_OPTION \
    "--platform", "P", PUBLISHER_AT(platform), 0, "Only this platform (default: all)"
#define PUBLIC_SERVER_OPTION "--server", "URL", PUBLISHER_AT(server), OPTION_REQUIRED, "The server"
