#include "handlers/console/form.h"

#include "handlers/core/audited.h"
#include "handlers/routes.h"
#include "handlers/wire/decode.h"
#include "server/access/submissions.h"

#include <assert.h>
#include <ctype.h>

enum {
    MAX_NUMBER_LENGTH = 40,
};

static const struct form_kind *const kinds[] = {
    &add_rule_form, &blacklist_form, &end_rule_form, &retract_form,      &delete_species_form,
    &roll_out_form, &withdraw_form,  &messages_form, &create_token_form, &revoke_token_form,
};

struct form_input *form_input(struct form *form, const char *name)
{
    struct form_input *input = form->inputs;
    while (input->name && strcmp(input->name, name) != 0)
        input++;
    assert(input->name);
    return input;
}

const char *form_value(const struct form *form, const char *name)
{
    const struct node *value = node_find(form->values, name);
    return value && span_trim(value->text).length ? value->text.data : NULL;
}

void form_set(struct form *form, const char *name, const char *text)
{
    struct node *value = form->values->first;
    while (value && strcmp(value->name, name) != 0)
        value = value->next;
    value = value ? value : node_add(form->arena, form->values, name, NODE_TEXT);
    value->text = span_of(text);
}

void form_warn(struct form *form, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    view_text(form->warnings, NULL, arena_vformat(form->arena, format, arguments));
    va_end(arguments);
    form->circumstances = arena_format(form->arena, "%s %s", form->circumstances, format);
}

/* Returns what a confirmation must have in common with its preview. */
static const char *reviewed_outcome(const struct form *form)
{
    return arena_format(form->arena, "%s %s", form->effect ? form->effect : "",
                        form->circumstances);
}

const char *form_hash(const struct form *form, const char *text)
{
    return console_handle(form->arena, secret_hash_text(&form->call->app->services.secret, text));
}

struct problem form_run(struct form *form, const char *name, void *output, const char *const *pairs)
{
    struct node *values = node_add(form->arena, NULL, NULL, NODE_OBJECT);
    for (; pairs[0]; pairs += 2)
        if (pairs[1])
            node_add_text(form->arena, values, pairs[0], pairs[1]);
    const struct operation *operation = routes_named(name);
    struct call inner = *form->call;
    inner.operation = operation;
    inner.input = arena_alloc(form->arena, 1, operation->input->size);
    inner.output = output || !operation->output
                       ? output
                       : arena_alloc(form->arena, 1, operation->output->size);
    TRY(decode(form->arena, operation->input, &(struct sources){values, values, NULL},
               inner.input));
    TRY(audited_run(&inner, values));
    if (inner.audit_summary)
        form->message = arena_format(form->arena, "%s%s%s.", form->message,
                                     form->message[0] ? " " : "", inner.audit_summary);
    return NO_PROBLEM;
}

static struct form open_form(struct call *call, const struct form_kind *kind, struct node *values)
{
    struct form form = {call,
                        call->arena,
                        kind,
                        console_start(call, kind->section, kind->title),
                        .values = values,
                        kind->title,
                        kind->lead,
                        .circumstances = "",
                        .place = arena_format(call->arena, "/%s", kind->section),
                        .message = ""};
    size_t count = 1;
    while (kind->inputs[count - 1].name)
        count++;
    form.inputs = memcpy(arena_alloc(call->arena, count, sizeof *form.inputs), kind->inputs,
                         count * sizeof *form.inputs);
    form.preview = view_object(form.view, "preview");
    form.facts = view_list(form.preview, "facts");
    form.warnings = view_list(form.preview, "warnings");
    if (kind->prepare)
        kind->prepare(&form);
    return form;
}

/* Returns a number as people type it, such as "1,000" or "50%", with only its digits. Any other
 * text is returned as it is, to be refused. */
static const char *plain_number(struct arena *arena, struct span typed)
{
    struct span rest = span_trim(typed);
    rest.length -= rest.length && rest.data[rest.length - 1] == '%';
    rest = span_trim(rest);
    const char *digits = "";
    for (struct span group; span_split(&rest, ',', &group);) {
        if (digits[0] && group.length != 3)
            return arena_copy(arena, typed.data, typed.length);
        digits = arena_format(arena, "%s%.*s", digits, SPAN_ARGUMENTS(group));
    }
    return digits;
}

/* Fills `input`, and runs the review. */
static struct problem review(struct form *form, void **input)
{
    struct node *given = node_add(form->arena, NULL, NULL, NODE_OBJECT);
    for (const struct form_input *each = form->inputs; each->name; each++) {
        const struct node *value = node_find(form->values, each->name);
        if (value && each->control == INPUT_NUMBER && value->text.length <= MAX_NUMBER_LENGTH)
            form_set(form, each->name, plain_number(form->arena, value->text));
        if (value && (each->control == INPUT_LINES || span_trim(value->text).length))
            node_add(form->arena, given, each->name, NODE_TEXT)->text = value->text;
    }
    *input = arena_alloc(form->arena, 1, form->kind->type->size);
    TRY(decode(form->arena, form->kind->type, &(struct sources){.body = given}, *input));
    return form->kind->review ? form->kind->review(form, *input) : NO_PROBLEM;
}

/* Returns whether any input can be edited. */
static bool show_inputs(const struct form *form, const struct problem *problem)
{
    bool editable = false;
    const struct view list = view_list(form->view, "inputs");
    for (const struct form_input *each = form->inputs; each->name; each++) {
        const char *value = console_value(form->values, each->name);
        const struct view input = view_item(list);
        view_text(input, "name", each->name);
        view_text(input, "label", each->label);
        view_text(input, "about", each->about);
        view_text(input, "hint", each->hint);
        view_text(input, "value", value);
        view_flag(input, "at_fault", strcmp(problem->field, each->name) == 0);
        view_flag(input, "is_hidden", each->control == INPUT_HIDDEN);
        view_flag(input, "is_number", each->control == INPUT_NUMBER);
        view_flag(input, "is_time", each->control == INPUT_TIME);
        view_flag(input, "is_long", each->control == INPUT_LINES);
        /* An override from before hidden inputs shows those too, and reads `required`. */
        view_flag(input, "has_options", each->choices != NULL);
        view_flag(input, "required", each->choices != NULL);
        const struct view options = view_list(input, "options");
        for (const char *const *choice = each->choices; choice && *choice; choice++) {
            const struct view option = view_item(options);
            view_text(option, "choice", *choice);
            view_flag(option, "selected", value && strcmp(*choice, value) == 0);
        }
        editable |= each->control != INPUT_HIDDEN;
    }
    return editable;
}

/* `notice` says why a form that was sent is shown again, or is NULL. */
static struct problem show(struct form *form, const void *input, struct problem problem,
                           const char *notice)
{
    const struct form_kind *kind = form->kind;
    const struct view view = form->view;
    const bool is_reviewed = !problem.code && form->effect;
    if (is_reviewed && kind->illustrate)
        TRY(kind->illustrate(form, input));
    const bool editable = show_inputs(form, &problem);
    problem.detail[0] = (char)toupper((unsigned char)problem.detail[0]);
    view_text(view, "form", kind->name);
    view_text(view, "heading", form->title);
    view_text(view, "lead", form->lead);
    view_text(view, "back", kind->section);
    view_text(view, "fault", arena_text(form->arena, problem.detail));
    view_text(view, "caution", notice);
    view_text(form->preview, "effect", form->effect);
    form->preview.node->kind = is_reviewed ? NODE_OBJECT : NODE_NULL;
    view_flag(view, "previewed", is_reviewed && form->confirm);
    /* Earlier overrides take a `summary` that cannot be confirmed for a result. */
    if (is_reviewed && form->confirm)
        view_object(view, "summary").node->first = form->preview.node->first;
    view_text(view, "confirm",
              kind->is_harmless ? kind->title
              : is_reviewed     ? form->confirm
                                : NULL);
    view_text(view, "extra_name", is_reviewed ? form->extra_name : NULL);
    view_text(view, "extra_label", form->extra_label);
    view_flag(view, "extra_is_main", is_reviewed && form->extra_is_main);
    view_flag(view, "is_harmless", kind->is_harmless);
    view_flag(view, "needs_preview", editable && !kind->is_harmless);
    view_text(view, "seen_state", form->state ? form_hash(form, form->state) : NULL);
    view_text(view, "seen_effect", is_reviewed ? form_hash(form, reviewed_outcome(form)) : "none");
    return page_render(form->call, "console/form", view);
}

static struct problem show_unsent(struct call *call, const struct form_kind *kind)
{
    struct node *draft = console_find_draft(call);
    struct form form = open_form(call, kind, draft ? draft : request_query(call->request));
    void *input;
    struct problem problem = review(&form, &input);
    /* A value that has not been typed yet is no mistake. */
    const bool is_incomplete = problem.field[0] && !form_value(&form, problem.field);
    if (is_incomplete) {
        problem = NO_PROBLEM;
        form.effect = NULL;
    }
    if (problem.code)
        call->request->reply.status = problem_kind(problem.code)->status;
    return show(&form, input, problem,
                draft ? "You are signed in again, and this is what you had typed. It has not been "
                        "sent yet."
                      : NULL);
}

static struct problem find_kind(const struct call *call, const struct form_kind **kind)
{
    const char *name = console_value(call->path, "form");
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        *kind = kinds[i];
        if (strcmp(kinds[i]->name, name) == 0)
            return NO_PROBLEM;
    }
    return problem_of(PROBLEM_NOT_FOUND, "the console has no such form");
}

CONSOLE_HANDLER(form_get)
{
    const struct form_kind *kind;
    TRY(find_kind(call, &kind));
    return show_unsent(call, kind);
}

CONSOLE_HANDLER(form_get_messages)
{
    return show_unsent(call, &messages_form);
}

/* Whether the page had a hash under that name, and the text no longer gives it. */
static bool differs(const struct form *form, const char *name, const char *text)
{
    const char *seen = form_value(form, name);
    return seen && strcmp(seen, form_hash(form, text ? text : "")) != 0;
}

/* Acts on the form and returns true, or else fills `*shown` with the result of showing it. */
static bool carry_out(struct form *form, bool has_key, struct problem *shown)
{
    struct reply *reply = &form->call->request->reply;
    void *input;
    struct problem problem = review(form, &input);
    const char *notice = NULL;
    if (!has_key) {
        reply->status = problem_kind(PROBLEM_FORBIDDEN)->status;
        notice = "This form is from an earlier session, so nothing was done. Check it, and send "
                 "it again.";
    } else if (!problem.code && differs(form, "seen_state", form->state)) {
        reply->status = problem_kind(PROBLEM_ALREADY_EXISTS)->status;
        notice = "Someone else has changed this since you opened the form, so nothing was done. "
                 "This is how it stands now.";
    } else if (!problem.code && !form_value(form, "preview")) {
        const bool is_harmless = form->kind->is_harmless;
        if (!is_harmless && differs(form, "seen_effect", reviewed_outcome(form))) {
            notice = "This is not what the last preview showed, so nothing was done. Check the "
                     "new preview.";
        } else if (is_harmless || form->confirm) {
            problem = form->kind->act(form, input);
            if (!problem.code)
                return true;
            notice = form->message[0] ? form->message : NULL;
        }
    }
    if (has_key && problem.code)
        reply->status = problem_kind(problem.code)->status;
    *shown = show(form, input, problem, notice);
    return false;
}

static bool has_form_key(const struct visit *visit)
{
    const struct node *key = node_find(visit->form, "form_key");
    const size_t length = SESSION_SECRET_SIZE - 1;
    return key && key->text.length >= length &&
           sessions_secret_equals(visit->session.form_key, (struct span){key->text.data, length});
}

static struct problem lead_to_outcome(struct call *call, const char *place, const char *id,
                                      bool is_repeat)
{
    return console_redirect(call, arena_format(call->arena, "%s%cdone=%s%s", place,
                                               strchr(place, '?') ? '&' : '?', id,
                                               is_repeat ? "&again=1" : ""));
}

CONSOLE_HANDLER(form_post)
{
    const struct visit *visit = call->protocol_state;
    const struct form_kind *kind;
    TRY(find_kind(call, &kind));
    struct form form = open_form(call, kind, visit->form);

    /* The body has the page's own form key, so it repeats only if that page is sent again. */
    const struct buffer *body = &call->request->body;
    const char *id =
        form_hash(&form, arena_format(call->arena, "%s %s", kind->name,
                                      arena_copy(call->arena, body->data, body->length)));
    const uint64_t key = console_submission_key(call, &visit->session, id);
    struct submissions *submissions = call->app->submissions;
    const int64_t steady = call->caller->now.steady;
    const bool has_key = has_form_key(visit);
    const bool may_act = has_key && !form_value(&form, "preview");
    const struct submission *earlier =
        may_act ? submissions_claim(submissions, key, &(struct submission){steady, form.place},
                                    call->arena)
                : NULL;
    if (earlier)
        return lead_to_outcome(call, earlier->place, id, true);

    struct problem shown;
    if (!carry_out(&form, has_key, &shown)) {
        if (may_act)
            submissions_settle(submissions, key, NULL);
        return shown;
    }
    submissions_settle(
        submissions, key,
        &(struct submission){steady, form.place, form.message,
                             sessions_seal(&visit->session, form.secret, call->arena)});
    return lead_to_outcome(call, form.place, id, false);
}
