/* A ticket and a guest's key are each a text, a dot and a keyed hash of that text. So a forged one
 * is refused without the database. */
#include "server/world/tickets.h"

#include "server/armorial/map.h"
#include "server/world/players.h"
#include "server/world/state.h"

#include <inttypes.h>
#include <sodium.h>

enum {
    MAX_DROPPED_ITEMS = 10000,
    NAME_ATTEMPTS = 8,
};

struct ticket_job {
    struct world *world;
    struct arena *arena;
    struct ticket_request *request;
};

static const char *random_text(struct arena *arena, size_t size)
{
    uint8_t *bytes = arena_alloc(arena, size, 1);
    randombytes_buf(bytes, size);
    return hex_text(arena, bytes, size);
}

static const char *sign(const struct world *world, struct arena *arena, const char *purpose,
                        const char *text)
{
    return arena_format(
        arena, "%s.%016" PRIx64, text,
        secret_hash_text(&world->services->secret, arena_format(arena, "%s\n%s", purpose, text)));
}

/* Returns the text that was signed, or NULL. */
static const char *verify(const struct world *world, struct arena *arena, const char *purpose,
                          const char *given)
{
    const char *text = arena_copy(arena, given, strcspn(given, "."));
    const char *expected = sign(world, arena, purpose, text);
    return strlen(given) == strlen(expected) && sodium_memcmp(given, expected, strlen(given)) == 0
               ? text
               : NULL;
}

bool tickets_is_genuine(const struct world *world, const char *ticket)
{
    struct arena arena = {0};
    const bool is_genuine = verify(world, &arena, "ticket", ticket) != NULL;
    arena_free(&arena);
    return is_genuine;
}

static struct problem put_guest(const struct ticket_job *job, struct transaction *transaction,
                                struct name name)
{
    const struct settings *settings = services_settings(job->world->services);
    struct edit edit = {EDIT_PUT,
                        .id = job->request->character,
                        .kind = KIND_CHARACTER,
                        .name = name,
                        .template = settings->world.guest_template,
                        .revision = &(int64_t){0}};
    edit_set(job->arena, &edit, ONLINE_PROPERTY, (struct value){VALUE_BOOLEAN, .truth = false});
    const struct problem problem =
        armorial_write(job->world->armorial, job->arena,
                       &(struct edits){&edit, 1, job->request->caller}, transaction);
    return strcmp(problem.field, "template") == 0
               ? problem_of(PROBLEM_UNAVAILABLE, "world.guest_template is wrong, since %s",
                            problem.detail)
               : problem;
}

static struct problem name_guest(const struct ticket_job *job, struct transaction *transaction)
{
    if (job->request->name.key)
        return put_guest(job, transaction, job->request->name);
    struct problem problem = {PROBLEM_NAME_TAKEN};
    for (int i = 0; i < NAME_ATTEMPTS && problem.code == PROBLEM_NAME_TAKEN; i++) {
        struct name name;
        name_parse(job->arena,
                   span_of(arena_format(job->arena, "Guest %" PRIu32,
                                        randombytes_uniform(1000U << (2 * i)))),
                   &name);
        problem = put_guest(job, transaction, name);
    }
    return problem;
}

static struct problem add_guest(const struct ticket_job *job, struct transaction *transaction)
{
    const struct settings *settings = services_settings(job->world->services);
    struct ticket_request *request = job->request;
    if (settings->world.max_guests &&
        db_guests_count(transaction->db) >= settings->world.max_guests)
        return problem_for(HOUR, PROBLEM_UNAVAILABLE,
                           "the world has no room for more guests (world.max_guests)");
    /* A name that is taken is an ordinary mistake, which must not use up the address's share. */
    if (request->name.key &&
        db_objects_name_taken(transaction->db,
                              &(struct object_row){KIND_CHARACTER, "", request->name}))
        return problem_in("name", PROBLEM_NAME_TAKEN, "another character has the name \"%s\"",
                          request->name.shown);
    const int64_t wait = network_quota_take(&job->world->new_guests, request->caller,
                                            settings->world.guests_per_hour, HOUR);
    if (wait)
        return problem_at_limit(
            "world.guests_per_hour",
            problem_for(
                wait, PROBLEM_RATE_LIMITED,
                "this address has made too many guests in an hour (world.guests_per_hour)"));
    request->character = arena_format(job->arena, "guest-%s", random_text(job->arena, 8));
    TRY(name_guest(job, transaction));
    db_guests_add(transaction->db, request->character, transaction->now.wall);
    request->guest_key = sign(job->world, job->arena, "guest", request->character);
    return NO_PROBLEM;
}

static struct problem write_ticket(void *context, struct transaction *transaction)
{
    const struct ticket_job *job = context;
    struct ticket_request *request = job->request;
    const bool returns = request->guest_key;
    if (!request->character)
        TRY(add_guest(job, transaction));
    struct object_row row;
    if (!db_objects_find(transaction->db, job->arena, request->character, &row) ||
        row.kind != KIND_CHARACTER ||
        (returns && !db_guests_has(transaction->db, request->character)))
        return returns ? problem_in("guest_key", PROBLEM_NOT_FOUND,
                                    "that guest's character has been deleted")
                       : armorial_not_found(KIND_CHARACTER, request->character, NULL);
    if (returns)
        db_tickets_delete_for(transaction->db, request->character);
    request->name = row.name;
    request->ticket = sign(job->world, job->arena, "ticket", random_text(job->arena, 16));
    request->expires_at =
        transaction->now.wall + services_settings(job->world->services)->world.ticket_time;
    const struct digest hash = digest_of(span_of(request->ticket));
    db_tickets_add(transaction->db, &hash, request->character, request->expires_at,
                   transaction->now.wall);
    return NO_PROBLEM;
}

struct problem tickets_issue(struct world *world, struct arena *arena,
                             struct ticket_request *request)
{
    if ((request->guest_key || !request->character) &&
        !services_settings(world->services)->world.guests)
        return problem_of(PROBLEM_FORBIDDEN,
                          "this world takes no guests (world.guests). A game's server asks for a "
                          "ticket with its token and a \"character\"");
    if (request->guest_key &&
        !(request->character = verify(world, arena, "guest", request->guest_key)))
        return problem_in("guest_key", PROBLEM_INVALID_FIELD,
                          "guest_key is mistyped, or another server's");
    return store_run(world->services->store, write_ticket,
                     &(struct ticket_job){world, arena, request});
}

/* What the guest carries stays where the guest last stood. */
static void delete_guest(struct world *world, struct arena *arena, struct transaction *transaction,
                         const char *id)
{
    struct edits edits = {0};
    const struct map_position position = map_position_of(world->armorial, id);
    const struct objects items =
        map_carried(world->armorial, arena, AUDIENCE_GAME, id, MAX_DROPPED_ITEMS);
    for (size_t i = 0; i < items.count; i++) {
        struct edit *edit = edits_add_patch(arena, &edits, items.items[i].id);
        edit_set(arena, edit, OWNER_PROPERTY, (struct value){VALUE_NONE});
        edit_set_cell(arena, edit,
                      position.is_on_cell ? position.cell
                                          : services_settings(world->services)->world.start);
    }
    *ARENA_PUSH(arena, edits) = (struct edit){EDIT_DELETE, .id = id, .kind = KIND_CHARACTER};
    armorial_write(world->armorial, arena, &edits, transaction);
}

void tickets_expire_guests(struct world *world, struct arena *arena,
                           struct transaction *transaction)
{
    const int64_t kept = services_settings(world->services)->world.keep_guests;
    if (!kept)
        return;
    const int64_t now =
        store_retention_wall(world->services->store, transaction->now, CLOCK_JUMP_GRACE);
    const struct character_ids ids = db_guests_expire(transaction->db, arena, now - kept);
    for (size_t i = 0; i < ids.count; i++)
        delete_guest(world, arena, transaction, ids.items[i]);
}
