#include "server/backup/check.h"

#include "base/os/file.h"
#include "db/check.h"
#include "db/sqlite/migrate.h"
#include "server/backup/source.h"
#include "server/control/folder.h"

#include <stdarg.h>
#include <string.h>

void check_fault(const struct check *check, const char *format, ...)
{
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    char *advice = strstr(line, DB_ADVICE);
    if (advice)
        *advice = '\0';
    /* Damaged texts may hold anything. */
    for (char *each = line; *each; each++)
        if ((unsigned char)*each < ' ')
            *each = ' ';
    fprintf(check->faults->stream, "%s\n", line);
    check->faults->count++;
}

bool check_read(const struct check *check, const char *what)
{
    const struct problem failure = db_take_failure(check->db);
    if (failure.code)
        check_fault(check, "%s: %s", what, failure.detail);
    return !failure.code;
}

static void report_lines(void *context, const char *text)
{
    struct span rest = span_of(text);
    for (struct span line; span_split(&rest, '\n', &line);)
        if (!span_skip(&line, "*** in database"))
            check_fault(context, FOLDER_DATABASE ": %.*s", SPAN_ARGUMENTS(line));
}

static void check_database(struct check *check, int64_t format)
{
    const int64_t before = check->faults->count;
    db_begin(check->db);
    db_check_structure(check->db, report_lines, check);
    check_read(check, FOLDER_DATABASE);
    /* The code that reads records relies on the schema's constraints, so they must hold first. */
    if (check->faults->count == before && format == db_newest_format()) {
        check_records(check);
        check_releases(check);
    }
    db_commit(check->db);
}

void check_all(struct db *db, const char *folder, struct faults *faults)
{
    struct check check = {db, folder, faults};
    int64_t format;
    const struct problem problem = db_format(db, DB_LIVE, &format);
    if (problem.code || !format)
        check_fault(&check, FOLDER_DATABASE ": %s", problem.code ? problem.detail : "it is empty");
    else
        check_database(&check, format);
    check_release_files(&check);
}

struct problem backup_check(const char *folder, struct faults *faults)
{
    struct source source;
    TRY(source_open(folder, &source));
    const int lock = check_lock_releases(folder);
    check_all(source.db, folder, faults);
    file_close(lock);
    source_close(&source);
    return NO_PROBLEM;
}
