/* The draft of one of the console's forms. Its bytes also serve as the text that someone types. */
#include "handlers/console/draft.h"
#include "tests/fuzz/support/fuzz.h"

void fuzz(struct arena *arena, struct span input)
{
    size_t read = 0;
    NODE_EACH (value, draft_unpack(arena, input)) {
        EXPECT(value->kind == NODE_TEXT && !value->text.data[value->text.length]);
        read += strlen(value->name) + 1 + value->text.length;
    }
    EXPECT(read <= input.length);

    struct node *typed = node_add(arena, NULL, NULL, NODE_OBJECT);
    node_add(arena, typed, "typed", NODE_TEXT)->text = input;
    node_add_text(arena, typed, "form_key", "dropped");
    node_add_text(arena, typed, "last", "");
    const struct node *form = draft_unpack(arena, span_of(draft_pack(arena, typed)));
    EXPECT(form->count == 2 && fuzz_same(node_find(form, "typed")->text, input));
    EXPECT(!node_find(form, "last")->text.length);
}
