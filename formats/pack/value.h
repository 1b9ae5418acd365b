/* The stored form of a value: its kind, and then its content. */
#pragma once

#include "base/types/value.h"
#include "formats/pack/pack.h"

/* The value must not be VALUE_NONE. */
void pack_value(struct buffer *out, struct value value);

/* A text points into the record. */
struct value unpack_value(struct unpacker *from);
