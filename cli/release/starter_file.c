#include "cli/release/starter_file.h"

#include "base/os/file.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* 2025-01-01. It is fixed so that the archive is reproducible, and tar warns about 0. */
    ARCHIVE_TIME = 1735689600,
    ARCHIVE_OVERHEAD = 64 * 1024,
};

/* The path is passed as an argument and never as part of the script, because it holds the game's
 * name. The command does not need the publisher's secrets. */
static struct problem run_command(struct arena *arena, const char *command, char *path)
{
    char *script = arena_format(arena, "unset MUSTER_TOKEN MUSTER_PASSPHRASE\n%.*s \"$1\"",
                                SPAN_ARGUMENTS(span_trim(span_of(command))));
    char *arguments[] = {"sh", "-c", script, "sh", path, NULL};
    pid_t shell;
    int status;
    signal(SIGCHLD, SIG_DFL);
    errno = posix_spawn(&shell, "/bin/sh", NULL, NULL, arguments, environ);
    if (errno || waitpid(shell, &status, 0) < 0)
        return file_problem("run", "/bin/sh");
    if (!status)
        return NO_PROBLEM;
    return problem_of(PROBLEM_UNAVAILABLE, "the --sign command %s %d, so nothing was published",
                      WIFEXITED(status) ? "exited with status" : "was ended by signal",
                      WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
}

static struct problem sign_at(struct arena *arena, const char *command, char *path,
                              struct span *program)
{
    struct starter starter;
    TRY(file_replace(path, *program, 0755));
    TRY(run_command(arena, command, path));
    TRY(file_read(arena, path, STARTER_MAX_BYTES, program));
    return starter_parse(arena, *program, "after the --sign command, the starter", &starter);
}

static struct problem sign_program(struct arena *arena, const char *command, const char *name,
                                   struct span *program)
{
    const char *parent = getenv("TMPDIR");
    char *folder =
        arena_format(arena, "%s/muster-sign-XXXXXX", parent && *parent ? parent : "/tmp");
    if (!mkdtemp(folder))
        return file_problem("make the folder", folder);
    const struct problem problem =
        sign_at(arena, command, arena_format(arena, "%s/%s", folder, name), program);
    file_remove(folder);
    return problem;
}

static struct problem pack(struct arena *arena, const char *name, struct span program,
                           struct span *packed)
{
    const size_t capacity = program.length + program.length / 100 + ARCHIVE_OVERHEAD;
    char *bytes = arena_alloc(arena, capacity, 1);
    *packed = (struct span){bytes, 0};
    struct archive *archive = archive_write_new();
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | 0755);
    archive_entry_set_size(entry, (la_int64_t)program.length);
    archive_entry_set_mtime(entry, ARCHIVE_TIME, 0);
    const bool failed = archive_write_set_format_ustar(archive) ||
                        archive_write_add_filter_gzip(archive) ||
                        archive_write_set_options(archive, "gzip:!timestamp") ||
                        archive_write_open_memory(archive, bytes, capacity, &packed->length) ||
                        archive_write_header(archive, entry) ||
                        archive_write_data(archive, program.data, program.length) < 0 ||
                        archive_write_close(archive);
    const struct problem problem =
        failed ? problem_of(PROBLEM_UNAVAILABLE, "cannot pack the starter: %s",
                            archive_error_string(archive))
               : NO_PROBLEM;
    archive_entry_free(entry);
    archive_write_free(archive);
    return problem;
}

struct problem starter_file_make(struct arena *arena, const struct launcher_program *launcher,
                                 const struct starter *starter, const char *sign,
                                 struct starter_file *file)
{
    const bool for_windows = launcher->kind == PROGRAM_WINDOWS;
    const char *name =
        arena_format(arena, "%s%s", starter_file_name(arena, starter_title(arena, starter)),
                     for_windows ? ".exe" : "");
    TRY(starter_make(arena, launcher, starter, &file->program));
    if (sign)
        TRY(sign_program(arena, sign, name, &file->program));
    file->download = file->program;
    file->name = for_windows ? name : arena_format(arena, "%s.tar.gz", name);
    return for_windows ? NO_PROBLEM : pack(arena, name, file->program, &file->download);
}
