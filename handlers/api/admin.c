/* What an admin reads about the server itself: its health in full, and its audit log. */
#include "handlers/api/common.h"
#include "handlers/api/operations.h"
#include "handlers/api/protocol.h"
#include "server/access/audit.h"
#include "server/health.h"

static const struct field link_fields[] = {
    FIELD(struct link_stats, listen, &type_text, OPTIONAL, "The UDP port, or null without links."),
    FIELD(struct link_stats, sessions, &type_count, REQUIRED, "Peers with a live session."),
    FIELD(struct link_stats, relayed_bytes, &type_count, REQUIRED, "Since the start."),
    FIELD(struct link_stats, dropped, &type_count, REQUIRED, "Datagrams, since the start."),
    FIELDS_END,
};

static const struct field health_fields[] = {
    FIELD(struct health, can_store, &type_boolean, REQUIRED),
    FIELD(struct health, version, &type_text, REQUIRED, "Muster's."),
    FIELD(struct health, peers, &type_count, REQUIRED, "Registered."),
    FIELD(struct health, reporters, &type_count, REQUIRED, "Peers whose reports count."),
    FIELD(struct health, listed_servers, &type_count, REQUIRED),
    FIELD(struct health, links, TYPE(OBJECT_OF(struct link_stats, "links", link_fields)), REQUIRED),
    FIELD(struct health, database_bytes, &type_count, REQUIRED),
    FIELD(struct health, free_bytes, &type_count, REQUIRED, "On the data folder's disk."),
    FIELD(struct health, reports_since, &type_time, BY_POINTER,
          "The oldest kept report, which bounds a retraction."),
    FIELD(struct health, root_expires, &type_time, BY_POINTER),
    FIELD(struct health, targets_expires, &type_time, BY_POINTER),
    FIELD(struct health, warnings, TYPE(LIST_OF(&type_text)), REQUIRED, "What needs an admin."),
    FIELDS_END,
};

static struct problem get_health(struct call *call, const void *input UNUSED, void *output)
{
    *(struct health *)output =
        health_check(call->app, call->reader, call->caller->now, call->arena);
    return NO_PROBLEM;
}

static const struct field entry_fields[] = {
    FIELD(struct audit_row, id, &type_count, REQUIRED),
    FIELD(struct audit_row, at, &type_time, REQUIRED),
    FIELD(struct audit_row, token, &type_count, BY_POINTER,
          "Its id, or null for a command on the data folder."),
    FIELD(struct audit_row, token_name, &type_text, OPTIONAL),
    FIELD(struct audit_row, address, &type_text, OPTIONAL),
    FIELD(struct audit_row, action, &type_text, REQUIRED, "The operation's name."),
    FIELD(struct audit_row, detail, &type_text, REQUIRED, "What was sent."),
    FIELD(struct audit_row, outcome, &type_text, OPTIONAL,
          "done, a problem's code, or null if the server stopped meanwhile."),
    FIELD(struct audit_row, summary, &type_text, OPTIONAL,
          "What it did, in words, where the detail does not say."),
    FIELDS_END,
};

struct audit_page {
    struct audit_rows entries;
    const char *next;
};

static const struct field audit_page_fields[] = {
    NEXT_FIELD(struct audit_page),
    FIELD(struct audit_page, entries,
          TYPE(LIST_OF(TYPE(OBJECT_OF(struct audit_row, "entry", entry_fields)))), REQUIRED,
          "Newest first."),
    FIELDS_END,
};

static struct problem list_audit(struct call *call, const void *input, void *output)
{
    const struct paging *paging = input;
    struct audit_page *page = output;
    page->entries = audit_list(call->reader, call->arena, paging->cursor, paging->limit + 1);
    if (page->entries.count > (size_t)paging->limit)
        page->next = arena_format(call->arena, "%zu",
                                  (size_t)page->entries.items[--page->entries.count - 1].id);
    return NO_PROBLEM;
}

#define FOR_ADMINS .protocol = &api_protocol, .role = ROLE_ADMIN, .on_worker = true

const struct operation admin_operations[] = {
    {
        FOR_ADMINS,
        .method = "GET",
        .path = "/api/v1/admin/health",
        .name = "show_health",
        .summary = "Show the server's condition, and what needs an admin",
        .output = TYPE(OBJECT_OF(struct health, "health", health_fields)),
        .run = get_health,
    },
    {
        FOR_ADMINS,
        .method = "GET",
        .path = "/api/v1/admin/audit",
        .name = "list_audit",
        .summary = "List what admins, publishers and builders have done",
        .input = &type_paging,
        .output = TYPE(OBJECT_OF(struct audit_page, "audit", audit_page_fields)),
        .run = list_audit,
    },
    OPERATIONS_END,
};
