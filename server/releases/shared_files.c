#include "server/releases/shared_files.h"

#include "base/os/file.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_IDLE = 3,
    FETCH_LOCKS = 32,
};

struct shared_files {
    const char *location;
    pthread_mutex_t lock; /* for the idle connections */
    struct db *idle[MAX_IDLE];
    size_t idle_count;
    /* By the file's name, so that a file that many callers want is fetched once. */
    pthread_mutex_t fetching[FETCH_LOCKS];
};

struct shared_files *shared_files_open(const char *location)
{
    struct shared_files *files = memory_alloc(1, sizeof *files);
    files->location = location;
    pthread_mutex_init(&files->lock, NULL);
    for (size_t i = 0; i < FETCH_LOCKS; i++)
        pthread_mutex_init(&files->fetching[i], NULL);
    return files;
}

void shared_files_close(struct shared_files *files)
{
    if (!files)
        return;
    while (files->idle_count)
        db_close(files->idle[--files->idle_count]);
    pthread_mutex_destroy(&files->lock);
    for (size_t i = 0; i < FETCH_LOCKS; i++)
        pthread_mutex_destroy(&files->fetching[i]);
    free(files);
}

struct shared_path shared_files_path(enum blob_kind kind, const struct digest *name)
{
    struct shared_path path;
    char text[DIGEST_TEXT_SIZE];
    snprintf(path.text, sizeof path.text, "releases/%s/%s", kind == BLOB_FILE ? "files" : "blocks",
             name ? digest_format(name, text) : "");
    return path;
}

struct db *shared_files_begin(struct shared_files *files)
{
    pthread_mutex_lock(&files->lock);
    struct db *db = files->idle_count ? files->idle[--files->idle_count] : NULL;
    pthread_mutex_unlock(&files->lock);
    if (!db && db_open_reader(files->location, &db).code)
        abort(); /* it connects only later */
    db_files_begin(db);
    return db;
}

struct problem shared_files_commit(struct shared_files *files, struct db *db)
{
    const struct problem failure = db_commit(db);
    pthread_mutex_lock(&files->lock);
    const bool has_room = files->idle_count < MAX_IDLE;
    if (has_room)
        files->idle[files->idle_count++] = db;
    pthread_mutex_unlock(&files->lock);
    if (!has_room)
        db_close(db);
    if (!failure.code)
        return NO_PROBLEM;
    return problem_of(PROBLEM_UNAVAILABLE, "the server cannot reach the releases' files: %s",
                      failure.detail);
}

struct problem shared_files_add(struct shared_files *files, enum blob_kind kind,
                                const struct digest *name, const char *source)
{
    struct db *db = shared_files_begin(files);
    db_files_add(db, shared_files_path(kind, name).text, source, kind == BLOB_BLOCK);
    return shared_files_commit(files, db);
}

static struct problem not_found(const struct digest *name)
{
    char text[DIGEST_TEXT_SIZE];
    return problem_of(PROBLEM_NOT_FOUND, "there is no release file %s", digest_format(name, text));
}

struct problem shared_files_find(struct shared_files *files, enum blob_kind kind,
                                 const struct digest *name, struct stored_file *file)
{
    struct db *db = shared_files_begin(files);
    const bool found = db_files_find(db, shared_files_path(kind, name).text, file);
    file->path = NULL;
    TRY(shared_files_commit(files, db));
    return found ? NO_PROBLEM : not_found(name);
}

static struct problem fetch(struct shared_files *files, enum blob_kind kind,
                            const struct digest *name, const char *draft, const char *target)
{
    const struct shared_path path = shared_files_path(kind, name);
    struct stored_file file;
    struct db *db = shared_files_begin(files);
    const struct problem problem =
        db_files_find(db, path.text, &file) ? db_files_copy_out(db, &file, draft) : not_found(name);
    TRY(shared_files_commit(files, db));
    TRY(problem);
    TRY(file_sync(draft));
    return file_rename(draft, target);
}

struct problem shared_files_fetch(struct shared_files *files, enum blob_kind kind,
                                  const struct digest *name, const char *draft, const char *target)
{
    pthread_mutex_t *fetching = &files->fetching[name->bytes[0] % FETCH_LOCKS];
    pthread_mutex_lock(fetching);
    const struct problem problem =
        file_exists(target) ? NO_PROBLEM : fetch(files, kind, name, draft, target);
    pthread_mutex_unlock(fetching);
    file_remove(draft);
    return problem;
}
