/* The ids that peers and installs make for themselves. */
#pragma once

#include "base/text/span.h"

enum {
    UUID_TEXT_SIZE = 37,
};

struct uuid {
    uint8_t bytes[16];
};

/* In either case, with or without hyphens, and bare, in braces or after "urn:uuid:". */
bool uuid_parse(struct span text, struct uuid *uuid);

/* Returns `text`. */
char *uuid_format(const struct uuid *uuid, char text[UUID_TEXT_SIZE]);
