/* Gives a data folder a simulated history. It runs the server's real code on a manual clock, and
 * passes the players' registrations and reports straight to it. */
#pragma once

#include "cli/shared/simulation/players.h"

/* Simulates from the wall time `from` up to the present, and shows its progress on standard
 * error. */
struct problem past_simulate(struct simulation *simulation, const struct settings *settings,
                             int64_t from);
