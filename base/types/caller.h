/* What the server itself knows about a call. None of it comes from the body. */
#pragma once

#include "base/clock.h"
#include "base/types/address.h"

struct caller {
    struct address address; /* from the socket, or from a trusted proxy */
    struct instant now;
};
