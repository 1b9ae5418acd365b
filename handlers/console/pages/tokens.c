/* The valid tokens. */
#include "handlers/console/pages/pages.h"

CONSOLE_HANDLER(tokens_page)
{
    const struct view view = console_start(call, "tokens", "Tokens");
    const struct token_list all = tokens_list(call->app->tokens, call->arena);
    const size_t first = console_add_pager(call, view, all.count, CONSOLE_PAGE_ROWS);
    const struct view rows = view_list(view, "tokens");
    for (size_t i = first; i < MIN(all.count, first + CONSOLE_PAGE_ROWS); i++) {
        const struct token *token = &all.items[all.count - 1 - i];
        const struct view row = view_item(rows);
        view_integer(row, "id", token->id);
        view_text(row, "name", token->name);
        view_text(row, "role", role_name(token->role));
        view_text(row, "rectangle",
                  token->rectangle ? rectangle_describe(call->arena, token->rectangle) : NULL);
        view_time(row, "time", token->created_at);
        view_flag(row, "is_own", token->id == call->token->id);
    }
    return page_render(call, "console/tokens", view);
}
