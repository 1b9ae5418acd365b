/* Crash, bug and usage reports: anyone sends them, and admins read them. */
#include "server/feedback/feedback.h"
#include "handlers/api/common.h"
#include "handlers/api/operations.h"
#include "handlers/api/protocol.h"

#define TEXT(name, member, ...) FIELD_AS(name, struct feedback_row, member, &type_text, __VA_ARGS__)
#define NUMBER(member, min, ...) \
    FIELD(struct feedback_row, member, TYPE(INTEGER_FROM(min, INT32_MAX)), __VA_ARGS__)
#define STAMP_FIELDS \
    FIELD(struct feedback_row, id, &type_count, REQUIRED), \
        FIELD(struct feedback_row, at, &type_time, REQUIRED)
#define SYSTEM_FIELDS \
    TEXT("version", version, OPTIONAL, "The game's."), \
        TEXT("platform", platform, OPTIONAL, "The operating system."), \
        TEXT("runtime", runtime, OPTIONAL, "Such as the engine's version.")

/* `needed` is REQUIRED in a request. Terrarium may leave out anything, so it is not in a reply. */
#define CRASH_FIELDS(needed) \
    SYSTEM_FIELDS, TEXT("log", text, needed, "The error, and then its stack."), \
        TEXT("comment", comment, OPTIONAL, "The player's."), TEXT("email", contact, OPTIONAL)
#define BUG_FIELDS(needed) \
    TEXT("title", title, needed), TEXT("description", text, OPTIONAL), \
        TEXT("area", comment, OPTIONAL, "The part of the game."), \
        TEXT("version", version, OPTIONAL, "The game's.")
/* Likewise `min` is 0 in a request, but lower in a reply, since Terrarium may send any Int32. */
#define USAGE_FIELDS(min) \
    SYSTEM_FIELDS, TEXT("channel", channel, OPTIONAL), \
        NUMBER(minutes, min, REQUIRED, "Played since the last report."), \
        NUMBER(creatures, min, OPTIONAL), NUMBER(peers, min, OPTIONAL, "That the game knew of.")

static const struct field new_crash_fields[] = {CRASH_FIELDS(REQUIRED), FIELDS_END};
static const struct field new_bug_fields[] = {BUG_FIELDS(REQUIRED), FIELDS_END};
static const struct field new_usage_fields[] = {USAGE_FIELDS(0), FIELDS_END};
static const struct field crash_fields[] = {STAMP_FIELDS, TEXT("cause", cause, REQUIRED),
                                            CRASH_FIELDS(OPTIONAL), FIELDS_END};
static const struct field bug_fields[] = {
    STAMP_FIELDS, BUG_FIELDS(OPTIONAL),
    TEXT("platform", platform, OPTIONAL, "Only Terrarium sends it."),
    TEXT("email", contact, OPTIONAL, "Only Terrarium sends it."), FIELDS_END};
static const struct field usage_fields[] = {STAMP_FIELDS, USAGE_FIELDS(INT32_MIN), FIELDS_END};

static struct problem submit(struct call *call, enum feedback_kind kind, const void *input)
{
    feedback_submit(call->app->feedback, kind, input, call->caller, call->arena, call_await(call));
    return NO_PROBLEM;
}

static struct problem report_crash(struct call *call, const void *input, void *output UNUSED)
{
    return submit(call, FEEDBACK_CRASH, input);
}

static struct problem report_bug(struct call *call, const void *input, void *output UNUSED)
{
    return submit(call, FEEDBACK_BUG, input);
}

static struct problem report_usage(struct call *call, const void *input, void *output UNUSED)
{
    return submit(call, FEEDBACK_USAGE, input);
}

struct feedback_query {
    struct crash_filter only;
    struct paging paging;
};

static const struct field query_fields[] = {PAGING_FIELDS(struct feedback_query), FIELDS_END};
static const struct type query_type = {OBJECT_OF(struct feedback_query, "query", query_fields)};
static const struct field cause_query_fields[] = {
    FIELD_AS("cause", struct feedback_query, only.cause, &type_text, OPTIONAL,
             "Only this group's."),
    FIELD_AS("version", struct feedback_query, only.version, &type_text, OPTIONAL,
             "Only this version, as the game spelled it."),
    PAGING_FIELDS(struct feedback_query),
    FIELDS_END,
};

struct feedback_page {
    struct feedback_rows rows;
    struct crash_groups groups;
    const char *next;
};

#define PAGE_OF(name, member, item, item_fields, about) \
    TYPE(OBJECT_OF( \
        struct feedback_page, name, \
        ((const struct field[]){ \
            NEXT_FIELD(struct feedback_page), \
            FIELD_AS(name, struct feedback_page, member, \
                     TYPE(LIST_OF(TYPE(OBJECT_OF(item, "item", item_fields)))), REQUIRED, about), \
            FIELDS_END})))

/* Takes a list that was read with one more than the page's limit. Drops that member if it is
 * there, and returns the page's `next`. */
static const char *finish_page(struct arena *arena, const struct paging *paging, size_t *count)
{
    if (*count <= (size_t)paging->limit)
        return NULL;
    --*count;
    return arena_format(arena, "%zu", (size_t)paging->cursor + *count);
}

static struct problem list(struct call *call, enum feedback_kind kind,
                           const struct feedback_query *query, struct feedback_page *page)
{
    page->rows = feedback_list(call->reader, call->arena, kind, query->only, query->paging.cursor,
                               query->paging.limit + 1);
    page->next = finish_page(call->arena, &query->paging, &page->rows.count);
    return NO_PROBLEM;
}

static struct problem list_crash_reports(struct call *call, const void *input, void *output)
{
    return list(call, FEEDBACK_CRASH, input, output);
}

static struct problem list_bugs(struct call *call, const void *input, void *output)
{
    return list(call, FEEDBACK_BUG, input, output);
}

static struct problem list_usage(struct call *call, const void *input, void *output)
{
    return list(call, FEEDBACK_USAGE, input, output);
}

static const struct field group_fields[] = {
    FIELD(struct crash_group, cause, &type_text, REQUIRED, "Stands for the log's first lines."),
    FIELD(struct crash_group, title, &type_text, OPTIONAL, "The latest log's first line."),
    FIELD(struct crash_group, count, &type_count, REQUIRED),
    FIELD(struct crash_group, version, &type_text, OPTIONAL, "The latest report's."),
    FIELD(struct crash_group, versions, &type_count, REQUIRED, "How many it was seen in."),
    FIELD(struct crash_group, first_at, &type_time, REQUIRED),
    FIELD(struct crash_group, last_at, &type_time, REQUIRED),
    FIELDS_END,
};

static struct problem list_crashes(struct call *call, const void *input, void *output)
{
    const struct paging *paging = &((const struct feedback_query *)input)->paging;
    struct feedback_page *page = output;
    page->groups =
        feedback_crash_groups(call->reader, call->arena, paging->cursor, paging->limit + 1);
    page->next = finish_page(call->arena, paging, &page->groups.count);
    return NO_PROBLEM;
}

#define SEND_OPERATION(address, root, fields) \
    .method = "POST", .path = (address), .protocol = &api_protocol, .status = 204, \
    .input = TYPE(OBJECT_OF(struct feedback_row, root, fields))
#define LIST_OPERATION(address) \
    .method = "GET", .path = (address), .example = (address), .protocol = &api_protocol, \
    .role = ROLE_ADMIN, .on_worker = true

const struct operation feedback_operations[] = {
    {
        SEND_OPERATION("/api/v1/crashes", "crash", new_crash_fields),
        .name = "report_crash",
        .summary = "Report a crash",
        .example = "{\"version\": \"1.4.0\", \"log\": \"Division by zero\\n  at World.Tick\"}",
        .run = report_crash,
    },
    {
        SEND_OPERATION("/api/v1/bugs", "bug", new_bug_fields),
        .name = "report_bug",
        .summary = "Report a bug",
        .example = "{\"title\": \"Teleporter sticks\", \"description\": \"It stops at the edge.\"}",
        .run = report_bug,
    },
    {
        SEND_OPERATION("/api/v1/usage", "usage", new_usage_fields),
        .name = "report_usage",
        .summary = "Report time played",
        .example = "{\"version\": \"1.4.0\", \"minutes\": 60}",
        .run = report_usage,
    },
    {
        LIST_OPERATION("/api/v1/admin/crashes"),
        .name = "list_crashes",
        .summary = "List the crashes, grouped by cause",
        .input = &query_type,
        .output =
            PAGE_OF("crashes", groups, struct crash_group, group_fields, "Most frequent first."),
        .run = list_crashes,
    },
    {
        LIST_OPERATION("/api/v1/admin/crashes/reports"),
        .name = "list_crash_reports",
        .summary = "List the crash reports themselves",
        .input = TYPE(OBJECT_OF(struct feedback_query, "query", cause_query_fields)),
        .output = PAGE_OF("reports", rows, struct feedback_row, crash_fields, "Newest first."),
        .run = list_crash_reports,
    },
    {
        LIST_OPERATION("/api/v1/admin/bugs"),
        .name = "list_bugs",
        .summary = "List the bug reports",
        .input = &query_type,
        .output = PAGE_OF("bugs", rows, struct feedback_row, bug_fields, "Newest first."),
        .run = list_bugs,
    },
    {
        LIST_OPERATION("/api/v1/admin/usage"),
        .name = "list_usage",
        .summary = "List the usage reports",
        .input = &query_type,
        .output = PAGE_OF("usage", rows, struct feedback_row, usage_fields, "Newest first."),
        .run = list_usage,
    },
    OPERATIONS_END,
};
