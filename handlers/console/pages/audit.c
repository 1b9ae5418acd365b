/* The audit log, in words. */
#include "server/access/audit.h"
#include "handlers/api/common.h"
#include "handlers/console/pages/pages.h"
#include "handlers/wire/summary.h"

/* For an entry without a summary: its action needs none, it failed, or it is from an older Muster.
 */
struct action_wording {
    const char *action;
    const char *done;
    const char *tried;
    bool hides_detail; /* what was sent is not for reading */
};

static const struct action_wording wordings[] = {
    {"sign_in", "Signed in to the console", "sign in"},
    {"add_rule", "Added a rule", "add a rule"},
    {"delete_rule", "Ended a rule", "end a rule"},
    {"retract", "Retracted reports", "retract reports"},
    {"delete_species", "Deleted a species", "delete a species"},
    {"set_messages", "Changed the messages", "change the messages"},
    {"create_token", "Made a token", "make a token"},
    {"revoke_token", "Revoked a token", "revoke a token"},
    {"roll_out", "Changed a rollout", "change a rollout"},
    {"withdraw", "Withdrew a release", "withdraw a release"},
    {"prune_releases", "Pruned old releases", "prune old releases"},
    {"hand_over_metadata", "Published a signed list of releases",
     "publish a signed list of releases", true},
    {"make_server_key", "Had the server make a signing key", "have the server make a signing key"},
    {"make_blocks", "Had a release's files compressed", "have a release's files compressed", true},
    {"reload_settings", "Reloaded the settings", "reload the settings"},
    {"backup", "Made a backup", "make a backup", true},
    {"restore", "Restored a backup", "restore a backup", true},
};

static void show_action(struct view view, const struct audit_row *row, bool is_done)
{
    const struct action_wording *wording = NULL;
    for (size_t i = 0; i < COUNT_OF(wordings); i++)
        if (strcmp(wordings[i].action, row->action) == 0)
            wording = &wordings[i];
    const char *text = row->summary ? row->summary
                       : !wording   ? summary_label(view.arena, row->action)
                       : is_done    ? wording->done
                                    : arena_format(view.arena, "Tried to %s", wording->tried);
    view_text(view, "what", text);
    view_text(view, "detail",
              row->summary || (wording && wording->hides_detail) ? NULL : row->detail);
}

int64_t show_audit(struct call *call, struct view view, int64_t before, size_t max)
{
    const struct audit_rows all = audit_list(call->reader, call->arena, before, (int64_t)max + 1);
    const struct view rows = view_list(view, "audit");
    for (size_t i = 0; i < MIN(all.count, max); i++) {
        const struct audit_row *entry = &all.items[i];
        const struct view row = view_item(rows);
        const bool is_done = entry->outcome && strcmp(entry->outcome, "done") == 0;
        show_action(row, entry, is_done);
        view_time(row, "time", entry->at);
        view_integer(row, "token", entry->token ? *entry->token : 0);
        view_text(row, "token_name", entry->token_name);
        view_text(row, "address", entry->address);
        view_flag(row, "is_done", is_done);
        view_text(row, "failure",
                  entry->outcome && !is_done ? summary_label(call->arena, entry->outcome) : NULL);
    }
    view_flag(view, "has_audit", all.count);
    return all.count > max ? all.items[max - 1].id : 0;
}

CONSOLE_HANDLER(audit_page)
{
    const struct view view = console_start(call, "audit", "Audit log");
    struct paging paging = {0};
    if (console_read_query(call, view, &type_paging, &paging))
        console_show_more(call, view, show_audit(call, view, paging.cursor, CONSOLE_PAGE_ROWS));
    return page_render(call, "console/audit", view);
}
