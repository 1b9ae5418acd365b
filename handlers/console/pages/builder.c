/* The world builder. Its script, static/world/builder/, does the rest through the API. */
#include "handlers/console/pages/pages.h"

CONSOLE_HANDLER(builder_page)
{
    const struct view view = console_start(call, "world", "World builder");
    view_flag(view, "is_admin", call->role == ROLE_ADMIN);
    view_flag(view, "is_limited", call->token->rectangle);
    view_integer(view, "token_id", call->token->id);
    return page_render(call, "world/builder", view);
}
