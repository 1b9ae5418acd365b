/* Gives a data folder a simulated past, by playing the cast against the real app on a fast clock.
 */
#pragma once

#include "cli/simulation/cast.h"

/* From the wall time `from` up to the present. Shows its progress on standard error. */
struct problem past_play(struct cast *cast, const struct settings *settings, int64_t from);
