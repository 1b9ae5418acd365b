/* A backup, which is too large to be an input and has a checksum, so the input says how to make
 * one: a line PATH=BYTES for each piece of a file, then a form feed, and a line OFFSET=BYTES for
 * each place in the database that is overwritten before it is sealed. */
#include "base/os/file.h"
#include "db/sqlite/backup.h"
#include "server/backup/backup.h"
#include "server/backup/checksum.h"
#include "server/control/folder.h"
#include "tests/fuzz/support/fuzz.h"

#include <fcntl.h>
#include <sodium.h>
#include <stdlib.h>
#include <unistd.h>

static const char *take_path(struct arena *arena, struct span *line)
{
    const struct span path = fuzz_take(line, '=');
    return arena_copy(arena, path.data, path.length);
}

static void write_draft(struct arena *arena, const char *path, struct span pieces)
{
    struct db *db;
    EXPECT(!db_open_writer(path, &db).code);
    db_begin(db);
    db_backup_wrap(db);
    for (struct span line; (line = fuzz_take(&pieces, '\n')).length;) {
        const char *name = take_path(arena, &line);
        db_backup_add(db, name, fuzz_take(&line, '\n'));
    }
    EXPECT(!db_commit(db).code);
    db_close(db);
}

static void overwrite(const char *path, struct span places)
{
    const int file = open(path, O_WRONLY | O_CLOEXEC);
    const off_t size = lseek(file, 0, SEEK_END);
    for (struct span line; (line = fuzz_take(&places, '\n')).length;) {
        int64_t offset;
        if (span_take_digits(&line, &offset) && span_skip(&line, "="))
            EXPECT(pwrite(file, line.data, line.length, offset % size) >= 0);
    }
    close(file);
}

static void check_file(struct arena *arena, const char *folder, const char *name,
                       struct span pieces)
{
    struct buffer due = {0};
    for (struct span line; (line = fuzz_take(&pieces, '\n')).length;)
        if (strcmp(take_path(arena, &line), name) == 0)
            buffer_add(&due, line.data, line.length);
    struct span found;
    EXPECT(!file_read(arena, arena_format(arena, "%s/%s", folder, name), SIZE_MAX, &found).code);
    EXPECT(fuzz_same(found, fuzz_keep(arena, &due)));
}

/* A restore makes a folder that `muster check` can read, or leaves nothing. */
static bool restores(struct arena *arena, const char *parent, const char *folder, const char *path)
{
    struct backup_summary summary;
    const struct problem problem = backup_restore(folder, path, 0, &summary);
    struct file_names names;
    EXPECT(!file_list(arena, parent, &names).code && names.count == (problem.code ? 1 : 2));
    if (problem.code)
        return false;
    EXPECT(access(arena_format(arena, "%s/" FOLDER_RESTORING, folder), F_OK) != 0);
    struct faults faults = {fopen("/dev/null", "we")};
    EXPECT(faults.stream && !backup_check(folder, &faults).code);
    fclose(faults.stream);
    return true;
}

void fuzz(struct arena *arena, struct span input)
{
    const char *temporary = getenv("TMPDIR");
    char *parent = arena_format(arena, "%s/muster-fuzz-XXXXXX", temporary ? temporary : "/tmp");
    EXPECT(sodium_init() >= 0 && mkdtemp(parent));
    const char *path = arena_format(arena, "%s/backup", parent);
    const char *folder = arena_format(arena, "%s/data", parent);

    const struct span pieces = fuzz_take(&input, '\f');
    write_draft(arena, path, pieces);
    overwrite(path, input);
    EXPECT(!restores(arena, parent, folder, path));
    EXPECT(!checksum_add(path, &(struct content){0}).code);
    if (restores(arena, parent, folder, path) && !input.length)
        for (struct span rest = pieces, line; (line = fuzz_take(&rest, '\n')).length;)
            check_file(arena, folder, take_path(arena, &line), pieces);
    EXPECT(!file_remove(parent).code);
}
