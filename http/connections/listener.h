/* The listening socket. */
#pragma once

#include "base/problem.h"

/* Opens a non-blocking socket that listens on the host and `*port`. If `*port` is 0, it is set to
 * the port that the kernel chose. A problem names the setting. */
struct problem listener_open(const char *setting, const char *host, uint16_t *port, int *socket);
