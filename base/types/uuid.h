/* The ids that peers and installs make for themselves. */
#pragma once

#include "base/text/span.h"

enum {
    UUID_TEXT_SIZE = 37,
};

struct uuid {
    uint8_t bytes[16];
};

/* Parses a UUID in either case, with or without hyphens. It may be in braces or follow
 * "urn:uuid:". */
bool uuid_parse(struct span text, struct uuid *uuid);

/* Writes the UUID in lower case with hyphens, and returns `text`. */
char *uuid_format(const struct uuid *uuid, char text[UUID_TEXT_SIZE]);
