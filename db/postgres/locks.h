/* PostgreSQL's advisory locks, as the arguments of its functions. For the files of db/ alone.
 * take_write_lock(), in the first migration, has the number 1. */
#pragma once

#define LOCK_SPACE "1297437524" /* "MUST" */

/* Each writer shares it for as long as it is connected, and a change of format takes it alone. */
#define LOCK_OF_FORMAT LOCK_SPACE ", 2"
/* Servers that start at once take turns to look whether the tables must be made or migrated. */
#define LOCK_OF_MIGRATION LOCK_SPACE ", 3"
#define LOCK_OF_FILES LOCK_SPACE ", 4"
