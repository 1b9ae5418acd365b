#include "base/file.h"
#include "cli/commands.h"
#include "server/control/control.h"
#include "server/control/folder.h"

#include <stdio.h>
#include <unistd.h>

struct token_options {
    const char *data;
    const char *role;
    const char *name;
    const char *which;
};

#define AT(member) offsetof(struct token_options, member)
#define DATA_OPTION "--data", "DIR", AT(data), 0, "The server's data folder (default: data)"

static const char *folder_of(const struct token_options *options)
{
    return folder_named(options->data);
}

static int call(const struct token_options *options, const char *const *words)
{
    struct buffer out = {0};
    const struct problem problem = control_call(folder_of(options), words, &out);
    fputs(buffer_text(&out), stdout);
    buffer_free(&out);
    return options_report(problem);
}

/* A mistyped folder must not be made, and then look like a server without tokens. */
static int call_existing(const struct token_options *options, const char *const *words)
{
    struct arena arena = {0};
    const bool exists = access(folder_database(&arena, folder_of(options)), F_OK) == 0;
    const struct problem problem =
        exists ? NO_PROBLEM : file_problem("find a server's data in", folder_of(options));
    arena_free(&arena);
    return exists ? call(options, words) : options_report(problem);
}

static int create(const void *given)
{
    const struct token_options *options = given;
    enum role role;
    const struct problem problem = tokens_parse_role(options->role, &role);
    if (problem.code)
        return options_report(problem);
    return call(options, (const char *const[]){"token create", role_name(role),
                                               options->name ? options->name : "", NULL});
}

static int list(const void *options)
{
    return call_existing(options, (const char *const[]){"token list", NULL});
}

static int revoke_one(const void *given)
{
    const struct token_options *options = given;
    return call_existing(options, (const char *const[]){"token revoke", options->which, NULL});
}

static const struct command create_command = {
    .name = "create",
    .summary = "Make a token and print it, this once",
    .options =
        (const struct option_row[]){
            {DATA_OPTION},
            {"--role", "ROLE", AT(role), OPTION_REQUIRED, "admin, publisher or game"},
            {"--name", "TEXT", AT(name), 0, "What it is for, to tell it apart in the list"},
            {0},
        },
    .size = sizeof(struct token_options),
    .examples = "  export MUSTER_TOKEN=$(muster token create --data data --role admin)\n"
                "  muster token create --data data --role publisher --name 'nightly builds'\n",
    .run = create,
};

static const struct command list_command = {
    .name = "list",
    .summary = "List the valid tokens",
    .options = (const struct option_row[]){{DATA_OPTION}, {0}},
    .size = sizeof(struct token_options),
    .examples = "  muster token list --data data\n",
    .run = list,
};

static const struct command revoke_command = {
    .name = "revoke",
    .summary = "Make a token invalid at once",
    .options =
        (const struct option_row[]){
            {"ID", NULL, AT(which), OPTION_REQUIRED, "Its id in the list, or the token itself"},
            {DATA_OPTION},
            {0},
        },
    .size = sizeof(struct token_options),
    .examples = "  muster token revoke 3 --data data\n",
    .run = revoke_one,
};

const struct command token_command = {
    .name = "token",
    .summary = "Create, list and revoke access tokens",
    .commands =
        (const struct command *const[]){&create_command, &list_command, &revoke_command, NULL},
};
