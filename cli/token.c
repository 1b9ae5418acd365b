/* `muster token`: creates, lists and revokes the tokens of a data folder or a database, whether or
 * not its server is running. */
#include "base/os/file.h"
#include "cli/commands.h"
#include "cli/serve.h"
#include "db/shared/transfer.h"
#include "server/control/control.h"
#include "server/control/folder.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct token_options {
    const char *data;
    const char *database;
    const char *role;
    const char *name;
    const char *rectangle;
    const char *id_or_token;
};

#define AT(member) offsetof(struct token_options, member)

static struct problem run_control_command(const struct settings *settings, const char *const *words)
{
    struct buffer out = {0};
    const struct problem problem =
        control_call(settings->server.data, settings->server.database, words, &out);
    fputs(buffer_text(&out), stdout);
    buffer_free(&out);
    return problem;
}

/* Fails if the folder has no database. Otherwise a mistyped folder would be created, and would look
 * like a server without tokens. */
static struct problem run_in_existing_folder(const struct token_options *options,
                                             struct settings *settings, const char *const *words)
{
    TRY(serve_find_data(options->data, options->database, settings));
    const char *folder = settings->server.data;
    if (settings->server.database)
        TRY(db_check_filled(settings->server.database));
    else if (access(folder_database(&settings->arena, folder), F_OK) != 0)
        return file_problem("find a server's data in", folder);
    return run_control_command(settings, words);
}

static struct problem create(const void *parsed, struct settings *settings)
{
    const struct token_options *options = parsed;
    enum role role;
    TRY(tokens_parse_role(options->role, &role));
    TRY(serve_find_data(options->data, options->database, settings));
    const char *folder = settings->server.data;
    const bool is_new =
        !settings->server.database && access(folder_database(&settings->arena, folder), F_OK) != 0;
    TRY(run_control_command(settings, (const char *const[]){"token create", role_name(role),
                                                            options->name ? options->name : "",
                                                            options->rectangle, NULL}));
    char absolute[PATH_MAX];
    if (is_new)
        fprintf(stderr,
                "warning: made the new data folder %s. The token works only for a server that "
                "uses it. For another server, give its --data or --config\n",
                realpath(folder, absolute) ? absolute : folder);
    return NO_PROBLEM;
}

static struct problem list(const void *options, struct settings *settings)
{
    return run_in_existing_folder(options, settings, (const char *const[]){"token list", NULL});
}

static struct problem revoke_one(const void *parsed, struct settings *settings)
{
    const struct token_options *options = parsed;
    return run_in_existing_folder(
        options, settings, (const char *const[]){"token revoke", options->id_or_token, NULL});
}

static int run_create(const void *options)
{
    return serve_with_settings(options, create);
}

static int run_list(const void *options)
{
    return serve_with_settings(options, list);
}

static int run_revoke(const void *options)
{
    return serve_with_settings(options, revoke_one);
}

static const struct command create_command = {
    .name = "create",
    .summary = "Make a token and print it, this once",
    .options =
        (const struct option_row[]){
            DATA_OPTIONS(struct token_options),
            {"--role", "ROLE", AT(role), OPTION_REQUIRED,
             "admin, publisher, game, builder or area"},
            {"--rectangle", "X,Y,W,H[,Z]", AT(rectangle), 0,
             "Limits a builder to these cells, on level Z or on all"},
            {"--name", "TEXT", AT(name), 0, "What it is for, to tell it apart in the list"},
            {0},
        },
    .size = sizeof(struct token_options),
    .examples = "  export MUSTER_TOKEN=$(muster token create --data data --role admin)\n"
                "  muster token create --data data --role publisher --name 'nightly builds'\n"
                "  muster token create --data data --role builder --rectangle 100,0,40,30,-1\n",
    .run = run_create,
};

static const struct command list_command = {
    .name = "list",
    .summary = "List the valid tokens",
    .options = (const struct option_row[]){DATA_OPTIONS(struct token_options), {0}},
    .size = sizeof(struct token_options),
    .examples = "  muster token list --data data\n",
    .run = run_list,
};

static const struct command revoke_command = {
    .name = "revoke",
    .summary = "Make a token invalid at once",
    .options =
        (const struct option_row[]){
            {"ID", NULL, AT(id_or_token), OPTION_REQUIRED,
             "Its id in the list, or the token itself"},
            DATA_OPTIONS(struct token_options),
            {0},
        },
    .size = sizeof(struct token_options),
    .examples = "  muster token revoke 3 --data data\n",
    .run = run_revoke,
};

const struct command token_command = {
    .name = "token",
    .summary = "Create, list and revoke access tokens",
    .commands =
        (const struct command *const[]){&create_command, &list_command, &revoke_command, NULL},
};
