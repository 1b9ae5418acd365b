/* The addresses that keep meeting the limits on one address. */
#include "handlers/api/common.h"
#include "handlers/api/operations.h"
#include "handlers/api/protocol.h"
#include "handlers/site.h"
#include "server/rules/limit_hits.h"

struct limit_hit_page {
    struct limit_hit_list addresses;
    const char *next;
};

static const struct field hit_fields[] = {
    FIELD(struct limit_hit, address, &type_text, REQUIRED, "An IPv4 address or an IPv6 /64."),
    FIELD(struct limit_hit, limit, &type_text, REQUIRED,
          "The setting that refused it, or zip_memory."),
    FIELD(struct limit_hit, refusals, &type_count, REQUIRED),
    FIELD(struct limit_hit, minutes, &type_count, REQUIRED,
          "In how many different minutes it was refused."),
    FIELD(struct limit_hit, first_at, &type_time, REQUIRED),
    FIELD(struct limit_hit, last_at, &type_time, REQUIRED),
    FIELDS_END,
};

static const struct field page_fields[] = {
    NEXT_FIELD(struct limit_hit_page),
    FIELD(struct limit_hit_page, addresses,
          TYPE(LIST_OF(TYPE(OBJECT_OF(struct limit_hit, "limit_hit", hit_fields)))), REQUIRED,
          "The most minutes first. An address is listed until a day after its last refusal."),
    FIELDS_END,
};

static struct problem list_limit_hits(struct call *call, const void *input, void *output)
{
    struct limit_hit_page *page = output;
    page->addresses = limit_hits_list(call->site->limit_hits, call->caller->now, call->arena);
    page->next = PAGING_CUT(call->arena, input, page->addresses);
    return NO_PROBLEM;
}

const struct operation limit_operations[] = {
    {
        .method = "GET",
        .path = "/api/v1/admin/limits",
        .name = "list_limit_hits",
        .summary = "List the addresses that keep meeting a limit",
        .protocol = &api_protocol,
        .role = ROLE_ADMIN,
        .on_worker = true,
        .input = &type_paging,
        .output = TYPE(OBJECT_OF(struct limit_hit_page, "limits", page_fields)),
        .run = list_limit_hits,
    },
    OPERATIONS_END,
};
