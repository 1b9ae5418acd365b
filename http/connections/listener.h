/* The listening socket. */
#pragma once

#include "server/settings/settings.h"

/* Gives a socket that does not block, and the port that it took. */
struct problem listener_open(const struct listen_address *address, int *socket, uint16_t *port);
