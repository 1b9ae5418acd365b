/* The statistics portal's operations, one list for each file. */
#pragma once

#include "handlers/operation.h"

extern const struct operation static_operations[];
