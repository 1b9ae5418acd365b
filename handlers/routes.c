#include "handlers/routes.h"

#include "handlers/api/armorial/common.h"
#include "handlers/api/operations.h"
#include "handlers/api/protocol.h"
#include "handlers/api/releases.h"
#include "handlers/api/world/common.h"
#include "handlers/console/operations.h"
#include "handlers/live/hub.h"
#include "handlers/portal/armorial/common.h"
#include "handlers/portal/bars/bars.h"
#include "handlers/portal/downloads/downloads.h"
#include "handlers/portal/operations.h"
#include "handlers/portal/picture.h"
#include "handlers/portal/statistics/authors.h"
#include "handlers/soap/operations.h"
#include "handlers/soap/protocol.h"
#include "handlers/wire/media.h"

#include <stdlib.h>

const struct route_group route_groups[] = {
    {"Peers", peer_operations},
    {"Server list", server_list_operations},
    {"Population", population_operations},
    {"History", history_operations},
    {"Species", species_operations},
    {"Messages", message_operations},
    {"Feedback", feedback_operations},
    {"Rules", rule_operations},
    {"Cheats", suspect_operations},
    {"Retraction", retraction_operations},
    {"Armorial templates", template_operations},
    {"Armorial objects", object_operations},
    {"Armorial tags", tag_operations},
    {"World map", map_operations},
    {"World edits", edit_operations},
    {"World backgrounds", background_operations},
    {"Behaviours", behaviour_operations},
    {"Tickets", ticket_operations},
    {"Areas", area_operations},
    {"Live world", live_operations},
    {"World pages", world_page_operations},
    {"Player bars", bar_operations},
    {"Armorial lists", armorial_list_operations},
    {"Armorial profiles", profile_operations},
    {"Updates", update_operations},
    {"Publishing", publishing_operations},
    {"Administration", admin_operations},
    {"Tokens", token_operations},
    {"Limits", limit_operations},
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
    {"Servers", server_page_operations},
    {"Downloads", download_page_operations},
    {"Files for players", download_file_operations},
    {"Pictures to embed", embed_operations},
    {"Reference", reference_operations},
    {"Console", console_operations},
    {"Static files", static_operations},
    {0},
};

/* Terrarium's services are also found below terrarium.root. Its client appends "/service" to the
 * address that the player typed, which may end in a slash, so they may start with several. */
static const char *resolve_terrarium_alias(const struct call *call, const char *path,
                                           const struct protocol **only)
{
    const char *inner = router_path_below(path, app_settings(call->app)->terrarium.root);
    inner = inner ? inner : path;
    while (inner[0] == '/' && inner[1] == '/')
        inner++;
    *only = &soap_protocol;
    return inner == path ? NULL : inner;
}

static const char *resolve_alias(const struct call *call, const char *path,
                                 const struct protocol **only)
{
    *only = &world_protocol;
    const char *usual = world_resolve_alias(path);
    return usual ? usual : resolve_terrarium_alias(call, path, only);
}

/* A browser gets an error page, except under /api. A mistyped picture is still a picture. */
static const struct protocol *fallback(const struct call *call, const char *path)
{
    static const char *const picture_roots[] = {"/armorial/bars", "/Armorial/Character",
                                                "/charts/species", "/badges"};
    for (size_t i = 0; i < COUNT_OF(picture_roots); i++)
        if (router_path_below(path, picture_roots[i]))
            return &picture_protocol;
    const bool wants_page =
        media_prefers_to_data(request_header(call->request, "Accept"), "text/html");
    return wants_page && !router_path_below(path, "/api") ? &page_protocol : &api_protocol;
}

const struct route_table route_table = {route_groups, resolve_alias, fallback};

const struct operation *routes_named(const char *name)
{
    for (const struct route_group *group = route_groups; group->title; group++)
        for (const struct operation *row = group->operations; row->path; row++)
            if (strcmp(row->name, name) == 0)
                return row;
    abort();
}
