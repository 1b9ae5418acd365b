/* Opaque bytes, as base64. */
#pragma once

#include "handlers/wire/type.h"

/* struct span. NULL data is null. */
extern const struct type type_bytes;
