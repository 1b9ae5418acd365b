#include "server/world/players.h"

#include "server/armorial/map.h"
#include "server/world/state.h"

static struct problem bad_ticket(void)
{
    return problem_of(PROBLEM_UNAUTHORIZED,
                      "That ticket is not valid: it is mistyped, used or expired.");
}

struct problem players_test_ticket(const struct world *world, const char *ticket)
{
    return tickets_is_genuine(world, ticket) ? NO_PROBLEM : bad_ticket();
}

/* Changes nothing if the character has been deleted. `is_online` and `cell` may be NULL. */
static struct problem patch_character(struct world *world, struct arena *arena,
                                      struct transaction *transaction, const char *id,
                                      const bool *is_online, const struct cell *cell)
{
    struct edit edit = {EDIT_PATCH, .id = id, .kind = KIND_CHARACTER};
    if (is_online)
        edit_set(arena, &edit, ONLINE_PROPERTY, (struct value){VALUE_BOOLEAN, .truth = *is_online});
    if (cell)
        edit_set_cell(arena, &edit, *cell);
    return armorial_write(world->armorial, arena, &(struct edits){&edit, 1}, transaction);
}

struct problem players_write_login(void *context, struct transaction *transaction)
{
    struct login *login = context;
    struct world *world = login->world;
    const int64_t now = transaction->now.wall;
    const struct digest hash = digest_of(span_of(login->ticket));
    login->character = db_tickets_find(transaction->db, login->arena, &hash, now);
    if (!login->character)
        return bad_ticket();
    const bool is_placed = map_position_of(world->armorial, login->character).is_on_cell;
    const struct problem problem =
        patch_character(world, login->arena, transaction, login->character, &(bool){true},
                        is_placed ? NULL : &services_settings(world->services)->world.start);
    if (problem.code)
        return problem_of(problem.code, "The character cannot enter: %s.", problem.detail);
    db_tickets_delete(transaction->db, &hash);
    db_players_put(transaction->db, login->character, login->number, world->server, now);
    db_guests_renew(transaction->db, login->character, now);
    struct buffer *data = transaction_add_change(transaction, CHANGE_LOGIN);
    pack_text(data, login->character);
    pack_hash(data, (uint64_t)login->number);
    return NO_PROBLEM;
}

struct problem players_write_logouts(void *context, struct transaction *transaction)
{
    const struct logouts *all = context;
    for (size_t i = 0; i < all->count; i++) {
        const struct logout *logout = &all->items[i];
        const bool is_current =
            db_players_delete(transaction->db, logout->character, logout->number);
        db_guests_renew(transaction->db, logout->character, transaction->now.wall);
        if (is_current || logout->has_moved)
            patch_character(all->world, all->arena, transaction, logout->character,
                            is_current ? &(bool){false} : NULL,
                            logout->has_moved ? &logout->cell : NULL);
    }
    return NO_PROBLEM;
}

void players_expire(struct world *world, struct arena *arena, struct transaction *transaction,
                    int64_t before)
{
    const struct character_ids ids = db_players_expire(transaction->db, arena, before);
    for (size_t i = 0; i < ids.count; i++)
        patch_character(world, arena, transaction, ids.items[i], &(bool){false}, NULL);
}
