/* Queries for what the world keeps beside the Armorial's objects. Rows are copied into the arena.
 */
#pragma once

#include "base/buffer.h"
#include "base/crypto/digest.h"
#include "base/types/cell.h"
#include "db/db.h"

struct background {
    const char *name;
    struct rectangle rectangle;
    const char *digest;
};

struct backgrounds {
    struct background *items;
    size_t count;
};

/* Ordered by name, as all these lists are. */
struct backgrounds db_backgrounds_list(struct db *db, struct arena *arena);
bool db_backgrounds_read(struct db *db, const char *name, struct buffer *picture);
void db_backgrounds_put(struct db *db, const struct background *row, struct span picture);
void db_backgrounds_move(struct db *db, const struct background *row);
void db_backgrounds_delete(struct db *db, const char *name);

struct behaviour_failure {
    int64_t at;
    int64_t line; /* or 0 */
    const char *reason;
};

struct behaviour {
    const char *name;
    int64_t revision;
    const struct behaviour_failure *failure; /* or NULL */
    const char *source;                      /* NULL where it was not asked for */
};

struct behaviours {
    struct behaviour *items;
    size_t count;
};

struct behaviours db_behaviours_list(struct db *db, struct arena *arena, bool with_sources);
bool db_behaviours_find(struct db *db, struct arena *arena, const char *name,
                        struct behaviour *row);
int64_t db_behaviours_count(struct db *db);
/* Clears the failure. */
void db_behaviours_put(struct db *db, const struct behaviour *row);
/* Does nothing if the behaviour has another revision by now. */
void db_behaviours_set_failure(struct db *db, const struct behaviour *row);
void db_behaviours_delete(struct db *db, const char *name);

struct area {
    const char *name;
    struct rectangle rectangle;
    int64_t epoch;
};

struct areas {
    struct area *items;
    size_t count;
};

struct areas db_areas_list(struct db *db, struct arena *arena);
void db_areas_put(struct db *db, const struct area *row);
bool db_areas_delete(struct db *db, const char *name);

/* Also deletes those that have expired by `now`. */
void db_tickets_add(struct db *db, const struct digest *hash, const char *character,
                    int64_t expires_at, int64_t now);
/* Returns the character of a ticket that is valid at `now`, or NULL. */
const char *db_tickets_find(struct db *db, struct arena *arena, const struct digest *hash,
                            int64_t now);
void db_tickets_delete(struct db *db, const struct digest *hash);
void db_tickets_delete_for(struct db *db, const char *character);

struct character_ids {
    const char **items;
    size_t count;
};

void db_players_put(struct db *db, const char *character, int64_t login, int64_t server,
                    int64_t now);
/* Returns false if the character has no row of that login. */
bool db_players_delete(struct db *db, const char *character, int64_t login);
void db_players_renew(struct db *db, int64_t server, int64_t now);
/* Deletes the rows that were last renewed before that time, and returns their characters. */
struct character_ids db_players_expire(struct db *db, struct arena *arena, int64_t before);

int64_t db_guests_count(struct db *db);
bool db_guests_has(struct db *db, const char *character);
void db_guests_add(struct db *db, const char *character, int64_t now);
/* Does nothing for a character that is no guest. */
void db_guests_renew(struct db *db, const char *character, int64_t now);
/* Like db_players_expire(), for up to 100 who are not logged in. */
struct character_ids db_guests_expire(struct db *db, struct arena *arena, int64_t before);
