/* Terrarium's services, one list for each file. */
#pragma once

#include "handlers/core/operation.h"

extern const struct operation discovery_operations[];
extern const struct operation reporting_operations[];
extern const struct operation species_service_operations[];
extern const struct operation chart_service_operations[];
extern const struct operation messaging_operations[];
extern const struct operation feedback_service_operations[];
