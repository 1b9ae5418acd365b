/* Who owns a data folder. One process at a time does, and only that one writes to its database. */
#pragma once

#include "base/problem.h"
#include "base/text/span.h"

#define FOLDER_DATABASE "muster.db"
#define FOLDER_LOCK "lock"
#define FOLDER_CACHE "cache"         /* all that a server with a shared database keeps */
#define FOLDER_RESTORING "restoring" /* where a restore unpacks */

/* For a server: makes the folder if need be, and owns it until `lock` is closed. It waits for a
 * command that holds the folder, and gives PROBLEM_ALREADY_EXISTS if a server has it. */
struct problem folder_lock_for_server(const char *folder, int *lock);

/* For a command: the same, but servers and other commands wait until folder_unlock(). */
struct folder_lock {
    int folder; /* descriptors, each with a flock() */
    int lock;
};

struct problem folder_lock_for_command(const char *folder, struct folder_lock *held);
/* Also takes a folder that has lost its database, which the others refuse. */
struct problem folder_lock_for_restore(const char *folder, struct folder_lock *held);
void folder_unlock(const struct folder_lock *held);

/* The paths of the folder's database and of its cache. */
const char *folder_database(struct arena *arena, const char *folder);
const char *folder_cache(struct arena *arena, const char *folder);

/* Refuses a folder that a server with a shared database has used, where leaving out that database
 * would silently give an empty game, or the one from before the move. */
struct problem folder_refuse_cache(const char *folder);
