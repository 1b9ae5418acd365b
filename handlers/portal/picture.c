#include "handlers/portal/picture.h"

#include "handlers/wire/summary.h"

enum {
    MAX_MESSAGE_CHARACTERS = 90,
    CHARACTER_WIDTH = 6,
    PICTURE_PADDING = 7,
};

/* A wrong parameter is spelled out for whoever pasted it. Other refusals show a short title. */
static void refuse(struct call *call, const struct problem *problem)
{
    const char *message =
        problem->field[0] ? summary_of_text(call->arena, problem->detail, MAX_MESSAGE_CHARACTERS)
                          : problem_kind(problem->code)->title;
    const int64_t text_width = CHARACTER_WIDTH * (int64_t)strlen(message);
    const struct view view = page_start_error(call, problem);
    view_text(view, "message", message);
    view_integer(view, "text_x", PICTURE_PADDING);
    view_integer(view, "text_width", text_width);
    view_integer(view, "width", text_width + 2 * PICTURE_PADDING);
    page_add_headers(call->request, MEDIA_SVG);
    request_reply_header(call->request, "Cache-Control", "no-cache");
    request_reply_header(call->request, "Content-Type", MEDIA_SVG);
    page_render(call, "embeds/refusal.svg", view);
}

const struct protocol picture_protocol = {
    .decode = page_decode, .from_cache = page_from_cache, .encode = page_encode, .refuse = refuse};
