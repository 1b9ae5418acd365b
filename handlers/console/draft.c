#include "handlers/console/draft.h"

#include "base/text/escape.h"
#include "handlers/render/view.h"

const char *draft_pack(struct arena *arena, const struct node *form)
{
    struct buffer draft = {0};
    NODE_EACH (value, form) {
        if (strcmp(value->name, "form_key") == 0)
            continue;
        escape_url(&draft, span_of(value->name));
        buffer_add_char(&draft, '=');
        escape_url(&draft, value->text);
        buffer_add_char(&draft, '&');
    }
    return view_take(arena, &draft);
}

struct node *draft_unpack(struct arena *arena, struct span draft)
{
    struct node *values = node_add(arena, NULL, NULL, NODE_OBJECT);
    for (struct span value, name; span_split(&draft, '&', &value);)
        if (span_split(&value, '=', &name) && value.data)
            node_add(arena, values, unescape_url(arena, name).data, NODE_TEXT)->text =
                unescape_url(arena, value);
    return values;
}
