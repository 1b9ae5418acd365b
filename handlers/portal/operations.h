/* The statistics portal's operations, one list for each file. */
#pragma once

#include "handlers/core/operation.h"

extern const struct operation static_operations[];
extern const struct operation overview_operations[];
extern const struct operation species_list_operations[];
extern const struct operation species_page_operations[];
extern const struct operation compare_operations[];
extern const struct operation network_operations[];
extern const struct operation server_page_operations[];
extern const struct operation embed_operations[];
extern const struct operation reference_operations[];
extern const struct operation world_page_operations[];
