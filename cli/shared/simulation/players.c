#include "cli/shared/simulation/players.h"

#include "cli/shared/simulation/cities.h"

#include <math.h>
#include <sodium.h>

enum {
    LOWEST_PORT = 10000,
};

enum trait {
    TRAIT_CHANNEL,
    TRAIT_UPDATE_DELAY,
    TRAIT_JOINED,
    TRAIT_START_HOUR,
    TRAIT_HOURS,
    TRAIT_DAILY_HOURS, /* must be last: the day's number is added to it */
};

/* Returns a number from 0 up to 1 that is always the same for one player and one trait. */
static double trait(const struct player *player, uint64_t which)
{
    return random_fraction(&(struct random){player->trait_seed + random_mix(which)});
}

static double scenario_day(const struct simulation *simulation, int64_t wall)
{
    return (double)(wall - simulation->day_zero) * simulation->pace / DAY;
}

struct problem players_create(struct simulation *simulation, struct arena *arena, int64_t wall)
{
    if (sodium_init() < 0)
        return problem_of(PROBLEM_UNAVAILABLE, "libsodium cannot start");
    struct cities cities;
    TRY(cities_read(arena, &cities));
    struct random random = {simulation->seed};
    /* The addresses and ports are random, so that two simulations against one server do not replace
     * each other's peers. */
    const uint8_t network = (uint8_t)(1 + randombytes_uniform(254));
    const size_t first_port = LOWEST_PORT + randombytes_uniform(5000);
    simulation->players = arena_alloc(arena, simulation->count, sizeof *simulation->players);
    for (size_t i = 0; i < simulation->count; i++) {
        const struct city *city = cities_pick(&cities, &random);
        struct player *player = &simulation->players[i];
        *player = (struct player){
            .address =
                {{[10] = 0xff, 0xff, 127, network, (uint8_t)(i / 250), (uint8_t)(i % 250 + 1)}},
            .port = (uint16_t)(first_port + i),
            .position = city->position,
            .country = city->country,
            .trait_seed = random_next(&random),
        };
        randombytes_buf(player->id.bytes, sizeof player->id.bytes);
        ecosystem_init(&player->ecosystem, random_next(&random), scenario_day(simulation, wall));
    }
    return NO_PROBLEM;
}

/* A fifth of the players joined within the two weeks before day 0. Two in five are always online,
 * and the others play for some hours from a local time in the afternoon or evening. */
bool player_is_online(const struct simulation *simulation, const struct player *player,
                      int64_t wall)
{
    if (simulation->version.count)
        return true;
    const double days_since_joining = 70 * trait(player, TRAIT_JOINED);
    if (days_since_joining < 14 && scenario_day(simulation, wall) < -days_since_joining)
        return false;
    if (trait(player, TRAIT_HOURS) > 0.6)
        return true;
    const double local_days = (double)wall / DAY + player->position.lon / 360;
    const double since_start = local_days - (13 + 7 * trait(player, TRAIT_START_HOUR)) / 24;
    const double today = floor(since_start);
    const double hours = 3 + 12 * trait(player, TRAIT_HOURS) +
                         4 * trait(player, TRAIT_DAILY_HOURS + (uint64_t)today);
    return (since_start - today) * 24 < hours;
}

static struct version version_of(const struct simulation *simulation, const struct player *player,
                                 double day)
{
    struct version version = simulation->version;
    const double days_behind = -1.2 * log(1 - trait(player, TRAIT_UPDATE_DELAY));
    if (!version.count)
        version_parse(span_of(scenario_version(day - days_behind)), &version);
    return version;
}

static struct name channel_of(const struct simulation *simulation, const struct player *player)
{
    const bool in_tournament = !simulation->version.count && trait(player, TRAIT_CHANNEL) < 0.25;
    return in_tournament ? (struct name){"tournament", "tournament"} : simulation->channel;
}

struct registration player_registration(const struct simulation *simulation,
                                        const struct player *player, int64_t wall)
{
    return (struct registration){
        .id = player->id,
        .version = version_of(simulation, player, scenario_day(simulation, wall)),
        .port = player->port,
        .channel = channel_of(simulation, player),
        .location = &player->position,
    };
}

void player_advance(const struct simulation *simulation, struct player *player, int64_t wall)
{
    player->tick++;
    ecosystem_advance(&player->ecosystem, scenario_day(simulation, wall));
}

struct report player_report(const struct simulation *simulation, const struct player *player,
                            struct arena *arena)
{
    struct report report = {
        .peer = player->id,
        .version = version_of(simulation, player, player->ecosystem.day),
        .channel = channel_of(simulation, player),
        .tick = player->tick,
    };
    ecosystem_fill_report(&player->ecosystem, arena, &report);
    return report;
}
