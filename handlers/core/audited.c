#include "handlers/core/audited.h"

#include "handlers/core/waiter.h"
#include "handlers/wire/summary.h"
#include "server/access/audit.h"

enum {
    LONGEST_VALUE = 120,
};

/* Uploads are left out. They change nothing until metadata names them, and a release has
 * thousands. */
bool audited_covers(const struct call *call)
{
    const struct operation *operation = call->operation;
    const bool is_designer = operation->role == ROLE_BUILDER && call->role != ROLE_GAME;
    return (operation->role == ROLE_ADMIN || operation->role == ROLE_PUBLISHER || is_designer) &&
           strcmp(operation->method, "GET") != 0 && !operation->take_piece &&
           !(is_designer && operation->only_reads);
}

/* Describes only the operation's declared fields, so nothing else that was sent is logged. */
static const char *detail_of(struct call *call, const struct node *values)
{
    const struct operation *operation = call->operation;
    const struct node *body =
        !values && call->protocol->sent_values && !operation->decodes_on_worker
            ? call->protocol->sent_values(call)
            : NULL;
    const char *detail = "";
    for (const struct field *field = operation->input ? operation->input->fields : NULL;
         field && field->name; field++) {
        const struct node *source = values ? values : field->flags & IN_PATH ? call->path : body;
        const struct node *value = node_find(source, field->name);
        if (value)
            detail = arena_format(call->arena, "%s%s%s: %s", detail, detail[0] ? "; " : "",
                                  field->name, summary_of(call->arena, value, LONGEST_VALUE));
    }
    return detail;
}

struct problem audited_run(struct call *call, const struct node *values)
{
    const struct operation *operation = call->operation;
    if (!audited_covers(call))
        return waiter_run(call);

    struct store *store = call->app->services.store;
    char address[ADDRESS_TEXT_SIZE];
    address_format(&call->caller->address, address);
    struct audit_row row = {.token = &call->token->id,
                            .address = address,
                            .action = operation->name,
                            .detail = detail_of(call, values)};
    TRY(audit_begin(store, &row));
    const struct problem outcome = waiter_run(call);
    row.summary = call->audit_summary;
    return audit_end(store, &row, outcome);
}
