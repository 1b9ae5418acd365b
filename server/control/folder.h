/* Who owns a data folder. One process at a time does, and only that one writes to its database. */
#pragma once

#include "base/problem.h"
#include "base/text/span.h"

#define FOLDER_DATABASE "muster.db"
#define FOLDER_LOCK "lock"
#define FOLDER_RESTORING "restoring" /* where a restore unpacks */

/* For a server: makes the folder if need be, and owns it until `lock` is closed. It waits for a
 * command that has borrowed the folder, and gives PROBLEM_ALREADY_EXISTS if a server has it. */
struct problem folder_take(const char *folder, int *lock);

/* For a command: the same, but servers and other commands wait until folder_give_back(). */
struct folder_loan {
    int turn;
    int lock;
};

struct problem folder_borrow(const char *folder, struct folder_loan *loan);
/* Also takes a folder that has lost its database, which the others refuse. */
struct problem folder_borrow_to_restore(const char *folder, struct folder_loan *loan);
void folder_give_back(const struct folder_loan *loan);

/* The path of the folder's database. */
const char *folder_database(struct arena *arena, const char *folder);
