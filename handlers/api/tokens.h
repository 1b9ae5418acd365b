/* The output of the operation create_token, which the console also reads. */
#pragma once

#include "base/types/cell.h"
#include "base/types/name.h"

struct wire_token {
    int64_t id;
    int64_t role; /* counted from ROLE_GAME */
    struct name name;
    int64_t created_at;
    const char *secret;
    const struct rectangle *rectangle;
};
