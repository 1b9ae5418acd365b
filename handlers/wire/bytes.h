/* Opaque bytes, as base64. */
#pragma once

#include "handlers/wire/type.h"

/* The C type is struct span. A span with NULL data is written as null. */
extern const struct type type_bytes;
extern const struct type type_key; /* 32 bytes, such as a struct public_key */
