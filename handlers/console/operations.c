#include "handlers/console/operations.h"

#include "handlers/console/form.h"
#include "handlers/console/pages/pages.h"

#define CONSOLE_ROUTE(verb, route, operation_name, function) \
    .method = (verb), .path = "/admin" route, .name = (operation_name), .on_worker = true, \
    .run = (function)
#define CONSOLE_GET(route, operation_name, function) \
    CONSOLE_ROUTE("GET", route, operation_name, function), .protocol = &console_protocol

const struct operation console_operations[] = {
    {CONSOLE_GET("", "console", overview_page)},
    {CONSOLE_GET("/overview", "console_section", overview_page)},
    {CONSOLE_GET("/health", "console_section", overview_page)},
    {CONSOLE_GET("/moderation", "console_section", moderation_page)},
    {CONSOLE_GET("/suspects", "console_section", moderation_page)},
    {CONSOLE_GET("/sender", "console_section", sender_page)},
    {CONSOLE_GET("/reports", "console_section", reports_page)},
    {CONSOLE_GET("/peers", "console_section", peers_page)},
    {CONSOLE_GET("/limits", "console_section", limits_page)},
    {CONSOLE_GET("/rules", "console_section", rules_page)},
    {CONSOLE_GET("/blacklist", "console_section", species_page)},
    {CONSOLE_GET("/releases", "console_section", releases_page)},
    {CONSOLE_GET("/messages", "console_section", form_get_messages)},
    {CONSOLE_GET("/crashes", "console_section", crashes_page)},
    {CONSOLE_GET("/crash-reports", "console_section", crash_reports_page)},
    {CONSOLE_GET("/bugs", "console_section", bugs_page)},
    {CONSOLE_GET("/usage", "console_section", usage_page)},
    {CONSOLE_GET("/tokens", "console_section", tokens_page)},
    {CONSOLE_GET("/audit", "console_section", audit_page)},
    {CONSOLE_ROUTE("GET", "/world", "builder_page", builder_page),
     .protocol = &console_builder_protocol},
    {CONSOLE_GET("/do/{form}", "console_form", form_get)},
    {CONSOLE_ROUTE("POST", "/do/{form}", "console_send", form_post), .protocol = &console_protocol},
    {CONSOLE_ROUTE("POST", "", "console_sign_in", console_sign_in),
     .protocol = &console_open_protocol},
    /* Signing out needs no worker, and cannot be refused. */
    {.method = "POST",
     .path = "/admin/sign-out",
     .name = "console_sign_out",
     .protocol = &console_open_protocol,
     .is_unlimited = true,
     .run = console_sign_out},
    OPERATIONS_END,
};
