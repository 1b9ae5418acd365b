/* From the console to the API's operations, and from their types and replies to views. */
#include "base/text/timestamp.h"
#include "handlers/console/console.h"
#include "handlers/core/audited.h"
#include "handlers/wire/decode.h"
#include "handlers/wire/encode.h"
#include "handlers/wire/parse.h"
#include "handlers/wire/summary.h"

enum {
    LONGEST_SHOWN = 20000,
    LONG_TEXT = 1000, /* a text that may be this long gets several lines to type in */
};

struct problem console_call(struct call *call, const struct operation *operation,
                            const struct node *values, struct node **reply)
{
    struct call inner = *call;
    inner.operation = operation;
    inner.input = operation->input ? arena_alloc(call->arena, 1, operation->input->size) : NULL;
    inner.output = operation->output ? arena_alloc(call->arena, 1, operation->output->size) : NULL;
    if (operation->input)
        TRY(decode(call->arena, operation->input, &(struct sources){values, values, NULL},
                   inner.input));
    TRY(audited_run(&inner, values));
    *reply = NULL;
    if (!operation->output)
        return NO_PROBLEM;
    struct buffer json = {0};
    encode(&json, SYNTAX_JSON, operation->output, inner.output);
    const struct problem problem =
        parse_json(call->arena, (struct span){json.data, json.length}, reply);
    buffer_free(&json);
    return problem;
}

static const char *spell_bytes(struct arena *arena, int64_t bytes)
{
    return arena_format(arena, "%sB", view_compact(arena, (double)bytes));
}

void console_show_value(struct view view, const struct node *value)
{
    int64_t wall = 0;
    const bool is_time = value && value->kind == NODE_TEXT &&
                         value->text.length == strlen("2026-01-05T12:00:00Z") &&
                         timestamp_parse(value->text, &wall);
    const bool is_size = value && value->kind == NODE_INTEGER && strstr(value->name, "_bytes");
    const char *text = is_size ? spell_bytes(view.arena, value->integer)
                               : summary_of(view.arena, value, LONGEST_SHOWN);
    view_time(view, "time", is_time ? wall : 0);
    view_text(view, "text", text);
    view_flag(view, "has_lines", strchr(text, '\n'));
}

void console_show_facts(struct view view, const struct node *reply)
{
    const struct view facts = view_list(view, "facts");
    const struct view warnings = view_list(view, "warnings");
    NODE_EACH (value, reply) {
        if (strcmp(value->name, "warnings") == 0) {
            NODE_EACH (warning, value)
                view_text(warnings, NULL, summary_label(view.arena, warning->text.data));
            continue;
        }
        const struct view fact = view_item(facts);
        view_text(fact, "label", summary_label(view.arena, value->name));
        view_flag(fact, "is_secret", strcmp(value->name, "token") == 0);
        console_show_value(fact, value);
    }
}

bool console_is_long_text(const struct field *field)
{
    return field->type->read == scalar_read_text && field->type->max >= LONG_TEXT;
}

void console_show_input(struct view inputs, const struct field *field, const struct node *values,
                        const struct problem *problem)
{
    const struct view input = view_item(inputs);
    const char *value = summary_of(inputs.arena, node_find(values, field->name), LONGEST_SHOWN);
    const bool is_time = field->type == &type_time;
    view_text(input, "name", field->name);
    view_text(input, "label", summary_label(inputs.arena, field->name));
    view_text(input, "about", field->about);
    view_text(input, "value", value);
    view_text(input, "hint", is_time ? "2026-01-05 12:00, in UTC" : field->fallback);
    view_flag(input, "required", field->flags & REQUIRED);
    view_flag(input, "at_fault", strcmp(problem->field, field->name) == 0);
    view_flag(input, "is_long", console_is_long_text(field));
    view_flag(input, "has_options", field->type->choices);
    const struct view options = view_list(input, "options");
    for (const char *const *choice = field->type->choices; choice && *choice; choice++) {
        const struct view option = view_item(options);
        view_text(option, "choice", *choice);
        view_flag(option, "selected", strcmp(*choice, value) == 0);
    }
}
