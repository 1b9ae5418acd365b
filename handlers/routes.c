#include "handlers/routes.h"

#include "handlers/api/armorial/common.h"
#include "handlers/api/operations.h"
#include "handlers/api/releases.h"
#include "handlers/console/console.h"
#include "handlers/portal/armorial/common.h"
#include "handlers/portal/bars/bars.h"
#include "handlers/portal/downloads.h"
#include "handlers/portal/operations.h"
#include "handlers/portal/statistics/authors.h"
#include "handlers/soap/operations.h"

#include <stdlib.h>

const struct route_group route_groups[] = {
    {"Peers", peer_operations},
    {"Population", population_operations},
    {"History", history_operations},
    {"Species", species_operations},
    {"Messages", message_operations},
    {"Feedback", feedback_operations},
    {"Rules", rule_operations},
    {"Cheats", retraction_operations},
    {"Armorial templates", template_operations},
    {"Armorial objects", object_operations},
    {"Armorial tags", tag_operations},
    {"Player bars", bar_operations},
    {"Armorial lists", roll_operations},
    {"Armorial profiles", profile_operations},
    {"Updates", update_operations},
    {"Publishing", publishing_operations},
    {"Administration", admin_operations},
    {"Server", server_operations},
    {"Monitoring", metrics_operations},
    {"Terrarium discovery", discovery_operations},
    {"Terrarium reporting", reporting_operations},
    {"Terrarium species", species_service_operations},
    {"Terrarium charts", chart_service_operations},
    {"Terrarium messaging", messaging_operations},
    {"Terrarium feedback", feedback_service_operations},
    {"Overview", overview_operations},
    {"Species list", species_list_operations},
    {"Species page", species_page_operations},
    {"Authors", author_operations},
    {"Comparison", compare_operations},
    {"Network", network_operations},
    {"Downloads", download_operations},
    {"Pictures to embed", embed_operations},
    {"Reference", reference_operations},
    {"Console sign-in", console_sign_in_operations},
    {"Console forms", console_form_operations},
    {"Console sections", console_section_operations},
    {"Static files", static_operations},
    {0},
};

const struct operation *routes_named(const char *name)
{
    for (const struct route_group *group = route_groups; group->title; group++)
        for (const struct operation *row = group->operations; row->path; row++)
            if (strcmp(row->name, name) == 0)
                return row;
    abort();
}
