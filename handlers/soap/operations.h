/* Terrarium's services, one list for each file. */
#pragma once

#include "handlers/operation.h"

extern const struct operation discovery_operations[];
extern const struct operation reporting_operations[];
