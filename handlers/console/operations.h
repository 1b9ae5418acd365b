/* The console's routes. console.h describes its design. */
#pragma once

#include "handlers/core/operation.h"

extern const struct operation console_operations[];
