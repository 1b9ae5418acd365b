/* Tells a picture's type and size from its first bytes, without decoding it. */
#pragma once

#include "base/text/span.h"

struct picture_facts {
    const char *media_type; /* NULL unless it is a PNG, a JPEG or a WebP */
    uint32_t width;
    uint32_t height;
};

struct picture_facts picture_identify(struct span bytes);
