/* A scalar that may be a string, a number or a boolean. */
#pragma once

#include "base/types/value.h"
#include "handlers/wire/type.h"

extern const struct type type_value; /* struct value. Null is read as VALUE_NONE */
