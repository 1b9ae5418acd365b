#include "server/control/pin.h"

#include "base/os/file.h"
#include "base/os/system.h"
#include "db/sqlite/sqlite.h"
#include "server/control/folder.h"

enum {
    PAUSE_MILLISECONDS = 100,
    MAX_TRIES = 100,
};

struct pin_job {
    const char *path;
    struct db **pin;
};

/* As a job, it runs between two commits. */
static struct problem pin_file(void *context, struct transaction *transaction UNUSED)
{
    const struct pin_job *job = context;
    return db_pin(job->path, job->pin);
}

struct problem pin_take(const struct control_scope *scope, struct db **pin)
{
    /* The caller has the folder's lock, so the command of an earlier pin has ended. */
    db_close(*pin);
    *pin = NULL;
    struct arena arena = {0};
    struct pin_job job = {folder_database(&arena, scope->folder), pin};
    struct problem problem = store_run(scope->store, pin_file, &job);
    for (int tries = 1; !*pin && problem.code == PROBLEM_TOO_SOON && tries < MAX_TRIES; tries++) {
        system_sleep(PAUSE_MILLISECONDS);
        problem = store_run(scope->store, pin_file, &job);
    }
    arena_free(&arena);
    /* The pin holds even if the writes of other jobs have failed the commit. */
    return *pin ? NO_PROBLEM : problem;
}

void pin_release(const char *folder, bool wait, struct db **pin)
{
    int lock = -1;
    if (!*pin ||
        (file_lock(folder, FILE_LOCK_SHARED | (wait ? 0 : FILE_LOCK_NO_WAIT), &lock).code && !wait))
        return;
    file_close(lock);
    db_close(*pin);
    *pin = NULL;
}
