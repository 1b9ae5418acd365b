/* Making and revoking tokens. */
#include "handlers/api/tokens.h"
#include "handlers/console/form.h"
#include "handlers/wire/rectangle.h"

#include <inttypes.h>

static const struct form_input creation_inputs[] = {
    {"role", "Role", INPUT_CHOICE,
     "A game token writes to the Armorial, a publisher's makes releases, a builder's edits the "
     "map, an area's runs an area server, and an admin's may do everything.",
     .choices = (const char *const[]){"game", "publisher", "admin", "builder", "area", NULL}},
    {"name", "Name", INPUT_TEXT, "What it is for. The audit log shows it.", "nightly builds"},
    {"rectangle", "Rectangle", INPUT_TEXT,
     "Limits a builder: x, y, width, height and, if wanted, the level.", "100,0,40,30,-1"},
    {0},
};

static const struct field creation_fields[] = {
    FIELD(struct wire_token, name, &type_name, OPTIONAL),
    FIELD(struct wire_token, rectangle, &type_rectangle, BY_POINTER),
    FIELDS_END,
};

static struct problem create(struct form *form, const void *input UNUSED)
{
    struct wire_token made = {0};
    TRY(FORM_RUN(form, "create_token", &made, "role", form_value(form, "role"), "name",
                 form_value(form, "name"), "rectangle", form_value(form, "rectangle")));
    form->secret = made.secret;
    return NO_PROBLEM;
}

const struct form_kind create_token_form = {
    "create-token",      "tokens",
    "Make a token",      "The next page shows it. Only its hash is stored.",
    creation_inputs,     TYPE(OBJECT_OF(struct wire_token, "token", creation_fields)),
    .is_harmless = true, .act = create,
};

static const struct form_input revocation_inputs[] = {{"id", "Token", INPUT_HIDDEN}, {0}};
static const struct field revocation_fields[] = {
    FIELD(struct wire_token, id, &type_count, REQUIRED),
    FIELDS_END,
};

static struct problem review_revocation(struct form *form, const void *input)
{
    const struct call *call = form->call;
    const int64_t id = ((const struct wire_token *)input)->id;
    const struct token *token = tokens_find(call->app->tokens, id, form->arena);
    if (!token)
        return problem_of(PROBLEM_NOT_FOUND,
                          "token %" PRId64 " is not valid: someone may have revoked it already",
                          id);
    const struct token_list all = tokens_list(call->app->tokens, form->arena);
    int64_t others = 0;
    for (size_t i = 0; i < all.count; i++)
        others += all.items[i].role == token->role && all.items[i].id != id;

    form->effect = arena_format(form->arena, "Revokes %s.", token_describe(form->arena, token));
    form->confirm = "Revoke the token";
    form->state = others ? "not the last" : "the last";
    console_add_time_fact(form->facts, "Made", token->created_at);
    console_add_fact(form->facts, "Others of its role", view_grouped(form->arena, others));
    if (id == call->token->id)
        form_warn(form, "You are signed in with this token, so this signs you out.");
    if (token->role == ROLE_ADMIN && !others)
        form_warn(form, "This is the last admin token. Nobody can use the console until someone "
                        "runs “muster token create --role admin” on the server.");
    return NO_PROBLEM;
}

static struct problem revoke_token(struct form *form, const void *input UNUSED)
{
    return FORM_RUN(form, "revoke_token", NULL, "id", form_value(form, "id"));
}

const struct form_kind revoke_token_form = {
    "revoke-token",
    "tokens",
    "Revoke a token",
    "Whatever uses it is refused from the next request on. This cannot be undone.",
    revocation_inputs,
    TYPE(OBJECT_OF(struct wire_token, "token", revocation_fields)),
    .review = review_revocation,
    revoke_token,
};
