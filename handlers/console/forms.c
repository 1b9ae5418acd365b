/* The console's forms. A link only ever opens one, filled in: nothing changes until it is sent. */
#include "handlers/console/console.h"
#include "handlers/routes.h"

struct form_query {
    const char *form;
};

static const struct field form_fields[] = {
    FIELD(struct form_query, form, &type_text, REQUIRED | IN_PATH),
    FIELDS_END,
};
static const struct type form_type = {OBJECT_OF(struct form_query, "query", form_fields)};

struct sheet {
    const struct console_form *form;
    const struct operation *operation;
    struct node *fixed;
};

static bool find_sheet(struct call *call, struct sheet *sheet)
{
    sheet->form = console_find_form(((const struct form_query *)call->input)->form);
    if (!sheet->form)
        return false;
    sheet->operation = routes_named(sheet->form->operation);
    sheet->fixed = node_add(call->arena, NULL, NULL, NODE_OBJECT);
    console_read_pairs(call->arena, span_of(sheet->form->fixed ? sheet->form->fixed : ""),
                       sheet->fixed);
    return true;
}

/* An operation with a `preview` is first run with it. Only the page that shows that reply has the
 * real button, and there the values can no longer be changed. */
static struct problem show_sheet(struct call *call, const struct sheet *sheet,
                                 const struct node *values, const struct problem *problem,
                                 const struct node *reply)
{
    const struct view view =
        console_start(call, console_find_section(sheet->form->section), sheet->form->title);
    view_text(view, "lead", sheet->operation->summary);
    view_text(view, "back", sheet->form->section);
    view_text(view, "form", sheet->form->name);
    view_text(view, "fault", problem->detail);
    const struct view inputs = view_list(view, "inputs");
    for (const struct field *field = sheet->operation->input->fields; field->name; field++)
        if (strcmp(field->name, "preview") == 0)
            view_flag(view, "needs_preview", true);
        else if (!node_find(sheet->fixed, field->name))
            console_show_input(inputs, field, values, problem);
    if (reply) {
        const struct node *preview = node_find(reply, "preview");
        view_flag(view, "previewed", preview && preview->truth);
        console_show_facts(view_object(view, "summary"), reply);
    }
    return page_render(call, "console/form", view);
}

static struct problem get_form(struct call *call, const void *input UNUSED, void *output UNUSED)
{
    struct sheet sheet;
    if (!find_sheet(call, &sheet))
        return problem_of(PROBLEM_NOT_FOUND, "the console has no such form");
    struct node *values = request_query(call->request);
    if (sheet.form->filled_by)
        TRY(console_call(call, routes_named(sheet.form->filled_by), values, &values));
    return show_sheet(call, &sheet, values, &(struct problem){0}, NULL);
}

static struct problem send_form(struct call *call, const void *input UNUSED, void *output UNUSED)
{
    const struct visit *visit = call->protocol_state;
    struct sheet sheet;
    if (!find_sheet(call, &sheet))
        return problem_of(PROBLEM_NOT_FOUND, "the console has no such form");
    struct node *values = node_add(call->arena, NULL, NULL, NODE_OBJECT);
    for (const struct field *field = sheet.operation->input->fields; field->name; field++) {
        const struct node *fixed = node_find(sheet.fixed, field->name);
        const struct node *given = fixed ? fixed : node_find(visit->form, field->name);
        if (given && (span_trim(given->text).length || console_is_long_text(field)))
            node_add(call->arena, values, field->name, NODE_TEXT)->text = given->text;
    }

    struct node *reply = NULL;
    const struct problem problem = console_call(call, sheet.operation, values, &reply);
    if (!problem.code && sheet.form->done)
        return console_redirect(
            call, arena_format(call->arena, "/%s?done=%s", sheet.form->section, sheet.form->name));
    call->request->reply.status = problem_kind(problem.code)->status;
    return show_sheet(call, &sheet, values, &problem, reply);
}

const struct operation console_form_operations[] = {
    {CONSOLE("GET", "/admin/do/{form}", "console_form"), .protocol = &console_protocol,
     .input = &form_type, .run = get_form},
    {CONSOLE("POST", "/admin/do/{form}", "console_send"), .protocol = &console_protocol,
     .input = &form_type, .run = send_form},
    OPERATIONS_END,
};
