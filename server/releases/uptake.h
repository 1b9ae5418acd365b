/* Uptake: how many registered peers run a version. */
#pragma once

#include "db/releases.h"
#include "server/peers/peers.h"

/* Counts the peers that run the release's version. Peers do not report their platform, so all
 * releases of one version give the same count, which must not be added up. Any thread. */
int64_t release_uptake(const struct headcounts *headcounts, const struct release *release);
