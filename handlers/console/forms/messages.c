/* Editing the two messages. The form carries a hash of each as it was when the page was opened, so
 * that only an edited message is saved, and never over someone else's edit. */
#include "server/messages/messages.h"
#include "handlers/console/form.h"

static const struct form_input inputs[] = {
    {"welcome", "Welcome message", INPUT_LINES, "For a player who has just started."},
    {"message_of_the_day", "Message of the day", INPUT_LINES, "Leave it empty for none."},
    {"welcome_was", NULL, INPUT_HIDDEN},
    {"message_of_the_day_was", NULL, INPUT_HIDDEN},
    {0},
};

static const struct field fields[] = {
    FIELD(struct messages, welcome, &type_text, OPTIONAL),
    FIELD_AS("message_of_the_day", struct messages, of_the_day, &type_text, OPTIONAL),
    FIELDS_END,
};

struct message_edits {
    struct messages edited; /* NULL where a message is to stay */
    bool has_conflict;
};

/* A browser sends each line break of a text area as CRLF, which arrives here as LF. */
static const char *as_sent(struct arena *arena, const char *stored)
{
    char *text = arena_text(arena, stored);
    char *end = text;
    for (; *stored; stored++)
        if (*stored != '\r' || stored[1] != '\n')
            *end++ = (char)(*stored == '\r' ? '\n' : *stored);
    *end = '\0';
    return text;
}

/* Returns the admin's new text, or NULL. The form then stands for the present message. */
static const char *merge(struct form *form, const char *name, const char *stored)
{
    struct message_edits *edits = form->findings;
    const char *present = as_sent(form->arena, stored);
    const char *was_name = arena_format(form->arena, "%s_was", name);
    const char *now = form_hash(form, present);
    const char *was = form_value(form, was_name) ? form_value(form, was_name) : now;
    const char *typed = console_value(form->values, name);
    const bool is_edited =
        typed && strcmp(typed, present) != 0 && strcmp(form_hash(form, typed), was) != 0;
    form_set(form, was_name, now);
    if (!is_edited) {
        form_set(form, name, present);
        return NULL;
    }
    if (strcmp(was, now) != 0) {
        edits->has_conflict = true;
        struct form_input *input = form_input(form, name);
        input->about = arena_format(form->arena, "Someone else has made it: “%s”", present);
    }
    return typed;
}

static void prepare(struct form *form)
{
    const struct call *call = form->call;
    const struct messages present = messages_read(&call->app->services, call->reader, form->arena);
    struct message_edits *edits = form->findings = arena_alloc(form->arena, 1, sizeof *edits);
    edits->edited.welcome = merge(form, "welcome", present.welcome);
    edits->edited.of_the_day = merge(form, "message_of_the_day", present.of_the_day);
    form->title = "Messages";
}

static struct problem review(struct form *form, const void *input UNUSED)
{
    const struct message_edits *edits = form->findings;
    if (edits->has_conflict)
        return problem_of(PROBLEM_ALREADY_EXISTS,
                          "someone else has changed that message since you opened the form, so "
                          "nothing was saved. Save again to replace their text with yours");
    return NO_PROBLEM;
}

static struct problem act(struct form *form, const void *input UNUSED)
{
    const struct messages *edited = &((const struct message_edits *)form->findings)->edited;
    if (edited->welcome || edited->of_the_day)
        return FORM_RUN(form, "set_messages", NULL, "welcome", edited->welcome,
                        "message_of_the_day", edited->of_the_day);
    form->message = "Neither message was edited, so nothing has changed.";
    return NO_PROBLEM;
}

const struct form_kind messages_form = {
    "set-messages",
    "messages",
    "Save the messages",
    "What players read when the game starts.",
    inputs,
    TYPE(OBJECT_OF(struct messages, "messages", fields)),
    .is_harmless = true,
    prepare,
    review,
    act,
};
