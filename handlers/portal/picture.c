#include "handlers/portal/picture.h"

#include "handlers/wire/summary.h"

enum {
    MAX_MESSAGE_CHARACTERS = 90,
    CHARACTER_WIDTH = 6,
    PICTURE_PADDING = 7,
};

static struct problem decode_as_page(struct call *call)
{
    return page_protocol.decode(call);
}

static bool from_page_cache(struct call *call)
{
    return page_protocol.from_cache(call);
}

static void encode_as_page(struct call *call)
{
    page_protocol.encode(call);
}

/* A wrong parameter is spelled out for whoever pasted it. Other refusals show a short title. */
static void refuse(struct call *call, const struct problem *problem)
{
    const struct node detail = {NODE_TEXT, .text = span_of(problem->detail)};
    const char *message = problem->field[0]
                              ? summary_of(call->arena, &detail, MAX_MESSAGE_CHARACTERS)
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

const struct protocol picture_protocol = {.decode = decode_as_page,
                                          .from_cache = from_page_cache,
                                          .encode = encode_as_page,
                                          .refuse = refuse};
