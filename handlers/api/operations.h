/* The REST operations, one list for each file. */
#pragma once

#include "handlers/core/operation.h"

extern const struct operation peer_operations[];
extern const struct operation server_list_operations[];
extern const struct operation population_operations[];
extern const struct operation history_operations[];
extern const struct operation species_operations[];
extern const struct operation message_operations[];
extern const struct operation feedback_operations[];
extern const struct operation rule_operations[];
extern const struct operation suspect_operations[];
extern const struct operation retraction_operations[];
extern const struct operation token_operations[];
extern const struct operation admin_operations[];
extern const struct operation limit_operations[];
extern const struct operation server_operations[];
extern const struct operation metrics_operations[];
