/* Sessions. One starts as a stranger, enters the world with a ticket, and ends in two steps: it
 * loses its transport at once, and leaves the world when its logout is stored (positions.c). */
#include "server/world/players.h"

#include "formats/pack/value.h"
#include "server/live/state.h"
#include "server/rules/limit_factor.h"

#include <ctype.h>
#include <stdlib.h>

#define LOGIN_TIME (2 * MINUTE)

enum {
    MAX_STRANGERS = 4096,
    MAX_STRANGERS_PER_NETWORK = 256,
    MAX_QUEUED = 256,
    MAX_QUEUED_BYTES = 64 * 1024,
    MAX_STRIKES = 1000,
    REFUSED_LOGIN_STRIKES = 200,
};

static struct caller caller_of(const struct live *live, const struct address *address)
{
    return (struct caller){*address, clock_now(live->services->clock)};
}

struct problem live_connect(struct live *live, const struct address *address, void *transport,
                            struct player **connected)
{
    struct caller caller = caller_of(live, address);
    TRY(rules_admit(live->rules, &caller));
    caller.limit_factor = limit_factor(live->rules, services_settings(live->services), address);
    const int64_t waiting = (int64_t)table_number(&live->strangers, address_network(address));
    if (live->is_stopping || live->stranger_count >= MAX_STRANGERS ||
        waiting >= caller_limit(&caller, MAX_STRANGERS_PER_NETWORK))
        return problem_for(5 * SECOND, PROBLEM_UNAVAILABLE,
                           "too many connections have yet to log in");
    struct player *player = *connected = memory_alloc(1, sizeof *player);
    player->live = live;
    player->transport = transport;
    player->address = *address;
    player->is_stranger = true;
    player->login_deadline = live->now + LOGIN_TIME;
    live->stranger_count++;
    table_add(&live->strangers, address_network(address), 1);
    list_append(&live->players, &player->in_all);
    return NO_PROBLEM;
}

static void stop_being_stranger(struct player *player)
{
    if (!player->is_stranger)
        return;
    player->is_stranger = false;
    player->live->stranger_count--;
    table_add(&player->live->strangers, address_network(&player->address), -1);
}

void player_wake(struct player *player)
{
    if (!player->is_leaving && !list_holds(&player->live->runnable, &player->in_runnable))
        list_append(&player->live->runnable, &player->in_runnable);
}

void live_disconnect(struct player *player)
{
    player->transport = NULL;
    commands_cancel(player);
    player_wake(player);
}

void player_end(struct player *player, const char *message)
{
    if (message)
        messages_tell(player, message);
    if (player->transport)
        player->live->host.end(player->transport);
    live_disconnect(player);
}

void player_evict(struct player *player, const char *message)
{
    player_end(player, message);
    sight_leave(player);
}

void live_finish(struct player *player)
{
    live_receive(player, (struct span){"", 0}, true);
    player->is_finishing = true;
    player_wake(player);
}

static void free_player(struct player *player)
{
    stop_being_stranger(player);
    list_remove(&player->live->players, &player->in_all);
    command_reader_free(&player->reader);
    appearance_free(&player->own);
    buffer_free(&player->queue);
    buffer_free(&player->attempt.scene);
    buffer_free(&player->attempt.modules);
    buffer_free(&player->watched);
    free(player);
}

static void add_strikes(struct player *player, int strikes, const char *message)
{
    messages_tell(player, message);
    player->strikes += strikes;
    if (player->strikes >= MAX_STRIKES)
        player_end(player, NULL);
}

static void enqueue(struct player *player, const char *verb, const struct value *values,
                    size_t count)
{
    struct live *live = player->live;
    if (token_bucket_is_empty(&player->rate, live->now) || player->queued >= MAX_QUEUED ||
        player->queue.length > MAX_QUEUED_BYTES) {
        add_strikes(player, 1, "Too fast: that command was dropped.");
        return;
    }
    token_bucket_take(&player->rate, 1,
                      services_settings(live->services)->world.commands_per_second, live->now);
    for (; *verb; verb++)
        buffer_add_char(&player->queue, (char)tolower((unsigned char)*verb));
    buffer_add_char(&player->queue, '\0');
    pack_number(&player->queue, count);
    for (size_t i = 0; i < count; i++)
        pack_value(&player->queue, values[i]);
    player->queued++;
    player_wake(player);
}

/* It waits its turn, so that answers come in the order of the input. */
static void enqueue_error(struct player *player, const char *error)
{
    enqueue(player, "", &(struct value){VALUE_TEXT, .text = error}, 1);
}

void live_receive(struct player *player, struct span bytes, bool is_whole)
{
    while (bytes.length && player->transport) {
        const struct command_result result = command_read(&player->reader, &bytes);
        if (result.is_fatal)
            player_end(player, "That is far too long for a command, which has at most 4096 bytes.");
        else if (result.error)
            enqueue_error(player, result.error);
        else if (result.tag)
            enqueue(player, result.tag->type, result.tag->values, result.tag->count);
    }
    const char *error = is_whole && player->transport ? command_reader_end(&player->reader) : NULL;
    if (error)
        enqueue_error(player, error);
}

/* Returns the length of the command at the head of the queue. */
static size_t peek_command(const struct player *player, struct player_command *command)
{
    struct unpacker from = {(const uint8_t *)player->queue.data, player->queue.length, false};
    command->verb = unpack_text(&from);
    command->count = unpack_number(&from);
    for (size_t i = 0; i < command->count; i++)
        command->values[i] = unpack_value(&from);
    return player->queue.length - from.left;
}

void player_end_command(struct player *player, const char *message)
{
    if (message)
        messages_tell(player, message);
    const size_t length = peek_command(player, &(struct player_command){0});
    player->queue.length -= length;
    memmove(player->queue.data, player->queue.data + length, player->queue.length);
    player->queued--;
    player->attempt.deadline = 0;
    if (player->entity && player->strikes)
        player->strikes--;
    player_wake(player);
}

struct login_job {
    struct live_job job;
    struct player *player;
    struct login login;
};

static void refuse_login(struct player *player, const char *message)
{
    player_end_command(player, NULL);
    add_strikes(player, REFUSED_LOGIN_STRIKES, message);
}

static void enter(struct player *player, const char *character)
{
    struct live *live = player->live;
    const struct object *object =
        armorial_get(live->armorial, &live->scratch, AUDIENCE_GAME, character);
    if (!object || object->kind != KIND_CHARACTER) {
        refuse_login(player, "That character has been deleted.");
        return;
    }
    struct cell cell =
        object->cell ? *object->cell : services_settings(live->services)->world.start;
    const struct entity *entity = sight_find(live, character);
    if (entity && entity->player) {
        cell = entity->cell;
        player->has_moved = entity->player->has_moved;
        player_evict(entity->player, LOGGED_IN_ELSEWHERE);
    }
    stop_being_stranger(player);
    player->strikes = 0;
    sight_enter(player, object, cell);
    player_end_command(player, NULL);
}

static void finish_login(struct live_job *finished, struct problem problem)
{
    const struct login_job *job = CONTAINER_OF(finished, struct login_job, job);
    job->player->is_busy = false;
    finished->live->logins_under_way--;
    if (!problem.code)
        enter(job->player, job->login.character);
    else if (problem_kind(problem.code)->status >= 500)
        player_end_command(job->player, "Nobody can log in just now. Try again.");
    else
        refuse_login(job->player, problem.detail);
}

static void start_login(struct player *player, const struct player_command *command)
{
    struct live *live = player->live;
    if (command->count != 1 || command->values[0].kind != VALUE_TEXT) {
        refuse_login(player, "LOGIN takes one ticket, in double quotes.");
        return;
    }
    const struct span given = span_trim(span_of(command->values[0].text));
    const char *ticket = arena_copy(&live->scratch, given.data, given.length);
    const struct problem problem = players_test_ticket(live->world, ticket);
    const int64_t most = services_settings(live->services)->world.max_players;
    if (problem.code) {
        refuse_login(player, problem.detail);
    } else if (most && live->player_count + (int64_t)live->logins_under_way >= most) {
        player_end_command(player, "The world is full. Try again later.");
    } else {
        struct login_job *job = live_new_job(live, sizeof *job, finish_login);
        job->player = player;
        player->login = (int64_t)random_next(&live->random);
        job->login = (struct login){live->world, &job->job.arena,
                                    arena_text(&job->job.arena, ticket), player->login};
        player->is_busy = true;
        live->logins_under_way++;
        live_submit(&job->job, players_write_login, &job->login);
    }
}

static void run_command(struct player *player)
{
    struct player_command command = {0};
    peek_command(player, &command);
    const bool is_login = strcmp(command.verb, "login") == 0;
    if (!command.verb[0])
        player_end_command(player, arena_format(&player->live->scratch, "That is no command: %s.",
                                                command.values[0].text));
    else if (strcmp(command.verb, "quit") == 0)
        player_end(player, "Goodbye.");
    else if (is_login && !player->entity)
        start_login(player, &command);
    else if (is_login || !player->entity)
        player_end_command(player, is_login ? "You are logged in already."
                                            : "Log in first, with the command LOGIN and a ticket.");
    else
        commands_start(player, &command);
}

static void run(struct player *player)
{
    if (player->is_busy || player->attempt.server)
        return;
    if (player->transport && player->queued) {
        run_command(player);
    } else if (player->transport && player->is_finishing) {
        player_end(player, NULL);
    } else if (!player->transport && player->entity) {
        player->is_leaving = true;
        list_append(&player->live->leaving, &player->in_leaving);
    } else if (!player->transport) {
        free_player(player);
    }
}

void players_sweep(struct live *live)
{
    LIST_EACH (link, &live->players) {
        struct player *player = CONTAINER_OF(link, struct player, in_all);
        const struct caller caller = caller_of(live, &player->address);
        if (!player->transport)
            continue;
        if (live->is_stopping)
            player_end(player, "The server is stopping.");
        else if (player->is_stranger && live->now > player->login_deadline)
            player_end(player, "You have not logged in.");
        else if (rules_admit(live->rules, &caller).code)
            player_end(player, "This address is banned.");
        else if (player->queued)
            player_wake(player); /* it may be waiting for an area server */
    }
}

void players_step(struct live *live)
{
    while (live->runnable.first) {
        live_reset_scratch(live);
        run(CONTAINER_OF(list_take_first(&live->runnable), struct player, in_runnable));
    }
}
