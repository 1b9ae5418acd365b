/* How a peer or an install is known, and what the launcher tells the game about itself. */
#pragma once

#include "base/types/uuid.h"

/* Environment variables. */
#define LAUNCH_SERVER "MUSTER_LAUNCH_SERVER"
#define LAUNCH_VERSION "MUSTER_LAUNCH_VERSION"
#define LAUNCH_PLATFORM "MUSTER_LAUNCH_PLATFORM"
#define LAUNCH_TRACK "MUSTER_LAUNCH_TRACK"
#define LAUNCH_INSTALL "MUSTER_LAUNCH_INSTALL"
#define LAUNCH_FOLDER "MUSTER_LAUNCH_FOLDER"

/* A random UUID that nobody can guess. */
struct uuid identity_new(void);
