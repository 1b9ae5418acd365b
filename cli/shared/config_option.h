/* --config, for the commands that run no server. The server's settings file gives them its data
 * folder (--data) and its address (--server), unless the command line does. */
#pragma once

#include "base/terminal/options.h"

extern const struct defaults_option config_option;
