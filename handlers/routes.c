#include "handlers/routes.h"

#include "handlers/api/operations.h"
#include "handlers/pages/operations.h"
#include "handlers/soap/operations.h"

const struct route_group route_groups[] = {
    {"Peers", peer_operations},
    {"Population", population_operations},
    {"History", history_operations},
    {"Server", server_operations},
    {"Terrarium discovery", discovery_operations},
    {"Terrarium reporting", reporting_operations},
    {"Static files", static_operations},
    {0},
};
