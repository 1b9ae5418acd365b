#include "db/format.h"

#include "base/embedded.h"
#include "db/query.h"

#include <inttypes.h>

/* Returns a migration's number, or 0 for any other embedded file. */
static int64_t number_of(const struct embedded_file *file, const char *folder)
{
    struct span path = span_of(file->path);
    int64_t number;
    return span_skip(&path, folder) && span_take_digits(&path, &number) ? number : 0;
}

int64_t db_newest_format(void)
{
    int64_t newest = 0;
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        newest = MAX(newest, number_of(file, DB_SQLITE_MIGRATIONS));
    return newest;
}

struct problem db_check_format(int64_t version)
{
    if (version <= db_newest_format())
        return NO_PROBLEM;
    return problem_of(PROBLEM_UNAVAILABLE,
                      "a newer Muster wrote it: its format is %" PRId64
                      ", and this program knows formats up to %" PRId64,
                      version, db_newest_format());
}

void db_run_migrations(struct db *db, const char *folder, int64_t version)
{
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (number_of(file, folder) > version)
            db_script(db, file->content.data);
}
