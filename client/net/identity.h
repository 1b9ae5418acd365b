/* The ids of peers and installs, and the environment in which the launcher starts a game. */
#pragma once

#include "base/types/uuid.h"

/* The launcher sets these environment variables, and libmuster takes its defaults from them. */
#define LAUNCH_SERVER "MUSTER_LAUNCH_SERVER"
#define LAUNCH_VERSION "MUSTER_LAUNCH_VERSION"
#define LAUNCH_PLATFORM "MUSTER_LAUNCH_PLATFORM"
#define LAUNCH_TRACK "MUSTER_LAUNCH_TRACK"
#define LAUNCH_INSTALL "MUSTER_LAUNCH_INSTALL"
#define LAUNCH_FOLDER "MUSTER_LAUNCH_FOLDER"

/* Returns a version 4 UUID from a cryptographic random source, so it can serve as a secret. */
struct uuid identity_random_uuid(void);
