/* `muster backup`, `muster restore` and `muster check`, which work on a data folder or on a
 * shared database. */
#include "base/os/priority.h"
#include "cli/commands.h"
#include "cli/serve.h"
#include "server/backup/shared.h"
#include "server/control/control.h"

#include <inttypes.h>
#include <sodium.h>

enum {
    BACKUP_NICENESS = 10,
};

struct backup_options {
    const char *data;
    const char *database;
    const char *file;
    bool unchecked;
};

#define AT(member) offsetof(struct backup_options, member)

static const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

/* `name` gets the folder, or how to speak of the shared database. */
static struct problem prepare(const struct backup_options *options, struct settings *settings,
                              const char **name)
{
    TRY(serve_find_data(options->data, options->database, settings));
    const char *database = settings->server.database;
    *name = database ? db_describe(&settings->arena, database) : settings->server.data;
    if (options->file && (!options->file[0] || strcmp(options->file, "-") == 0))
        return problem_of(PROBLEM_MALFORMED, "FILE must name a file: a backup cannot be piped");
    return sodium_init() < 0 ? problem_of(PROBLEM_UNAVAILABLE, "libsodium cannot start")
                             : NO_PROBLEM;
}

static struct problem back_up(const void *parsed, struct settings *settings)
{
    const struct backup_options *options = parsed;
    const char *name;
    TRY(prepare(options, settings, &name));
    struct faults faults = {stderr};
    struct backup_summary summary;
    priority_lower(BACKUP_NICENESS);
    const char *database = settings->server.database;
    struct faults *wanted = options->unchecked ? NULL : &faults;
    TRY(database ? backup_write_shared(database, options->file, wanted, &summary)
                 : backup_write(name, options->file, wanted, &summary));
    printf("backed up the database and %" PRId64 " file%s of %s to %s\n", summary.files,
           plural(summary.files), name, options->file);

    char digest[DIGEST_TEXT_SIZE];
    const char *const words[] = {"note backup", digest_format(&summary.content.digest, digest),
                                 NULL};
    const struct problem audit_problem =
        database ? control_call(name, database, words, &(struct buffer){0})
                 : control_tell(name, words);
    if (audit_problem.code)
        fprintf(stderr, "the backup is whole, but not in the audit log: %s\n",
                audit_problem.detail);
    return NO_PROBLEM;
}

static struct problem restore(const void *parsed, struct settings *settings)
{
    const struct backup_options *options = parsed;
    const char *name;
    TRY(prepare(options, settings, &name));
    struct backup_summary summary;
    const char *database = settings->server.database;
    const int64_t wall = clock_now(&system_clock).wall;
    TRY(database ? backup_restore_shared(database, options->file, wall, &summary)
                 : backup_restore(name, options->file, wall, &summary));
    printf(
        "restored the database and %" PRId64 " file%s to %s\n"
        "Tokens that were revoked since the backup are valid again: see \"muster token list\".\n",
        summary.files, plural(summary.files), name);
    if (summary.signing.code)
        fprintf(stderr, "launchers may not update: %s\n", summary.signing.detail);
    else if (summary.signed_releases)
        puts("If you have published or changed keys since the backup, start the server and run "
             "\"muster keys renew\".");
    return NO_PROBLEM;
}

static struct problem check(const void *options, struct settings *settings)
{
    const char *name;
    TRY(prepare(options, settings, &name));
    struct faults faults = {stdout};
    const char *database = settings->server.database;
    TRY(database ? backup_check_shared(database, &faults) : backup_check(name, &faults));
    fflush(stdout);
    if (faults.count)
        return problem_of(PROBLEM_UNAVAILABLE,
                          "%s has %" PRId64 " fault%s; \"muster restore\" brings back a backup",
                          name, faults.count, plural(faults.count));
    printf("%s has no faults\n", name);
    return NO_PROBLEM;
}

static int run_backup(const void *options)
{
    return serve_with_settings(options, back_up);
}

static int run_restore(const void *options)
{
    return serve_with_settings(options, restore);
}

static int run_check(const void *options)
{
    return serve_with_settings(options, check);
}

const struct command backup_command = {
    .name = "backup",
    .summary = "Write all data to one file, while the server runs or not",
    .options =
        (const struct option_row[]){
            {"FILE", NULL, AT(file), OPTION_REQUIRED,
             "A new file, or an earlier backup to replace"},
            DATA_OPTIONS(struct backup_options),
            {"--unchecked", NULL, AT(unchecked), 0, "Do not look for faults first"},
            {0},
        },
    .size = sizeof(struct backup_options),
    .examples = "  muster backup --data /var/lib/muster /srv/backups/monday.backup\n",
    .run = run_backup,
};

const struct command restore_command = {
    .name = "restore",
    .summary = "Fill an empty data folder or database from a backup",
    .options =
        (const struct option_row[]){
            {"FILE", NULL, AT(file), OPTION_REQUIRED, "The backup"},
            DATA_OPTIONS(struct backup_options),
            {0},
        },
    .size = sizeof(struct backup_options),
    .examples = "  muster restore --data /var/lib/muster /srv/backups/monday.backup\n",
    .run = run_restore,
};

const struct command check_command = {
    .name = "check",
    .summary = "Look for damage in the data",
    .options = (const struct option_row[]){DATA_OPTIONS(struct backup_options), {0}},
    .size = sizeof(struct backup_options),
    .examples = "  muster check --data /var/lib/muster\n",
    .run = run_check,
};
