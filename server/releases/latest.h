/* The latest version, for a game that names neither its platform nor its install. */
#pragma once

#include "server/releases/releases.h"

/* Finds the newest version that is on the stable track for any platform, is rolled out to 100%, and
 * is neither withdrawn nor a prerelease. Returns false if there is none. Any thread. */
bool releases_latest_stable(struct releases *releases, struct version *latest);
