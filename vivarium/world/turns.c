/* Gives each creature its turn, and takes its wish. Each species has a worker of its own, so they
 * work at once, and one that must be killed costs the others nothing. Nothing that a worker says is
 * believed without a check. */
#include "vivarium/world/species.h"

#include <stdio.h>

enum {
    /* The instructions of one tick, for all species and for one. */
    TICK_INSTRUCTIONS = 12000000,
    MAX_SHARE = 2000000,
    /* The same in microseconds of CPU time, for work that instructions do not measure, such as
     * matching a pattern or comparing long strings. A species that goes on using more rests until
     * it has made up for it. That depends on the machine, so these are several times what the
     * instructions take, and no ordinary species meets them. */
    TICK_MICROSECONDS = 120000,
    MAX_SHARE_MICROSECONDS = 40000,
    MAX_CPU_DEBT = 100000,
    /* Milliseconds for one answer. A worker stops itself long before. */
    ANSWER_CPU = 5 * TICK_CPU,

    STRIKES_TO_BAR = 10,
    STRIKES_FOR_CPU = 5,
    TICKS_TO_FORGIVE = 50,
};

/* What every worker is told. */
struct view {
    struct sighting_index index;
    struct sighting sightings[MAX_CREATURES];
    size_t living_species;
};

static size_t group_of(const struct creature *creature)
{
    return (size_t)creature_kind(creature) * BLOCKS + (size_t)block_of(creature->x, creature->y);
}

static uint8_t percent(int part, int whole)
{
    return (uint8_t)(part * 100 / whole);
}

static void build_view(struct world *world, struct view *view)
{
    uint16_t *starts = view->index.starts;
    memset(&view->index, 0, sizeof view->index);
    EACH_CREATURE (creature, world)
        starts[group_of(creature)]++;
    for (size_t i = 1; i < COUNT_OF(view->index.starts); i++)
        starts[i] = (uint16_t)(starts[i] + starts[i - 1]);
    EACH_CREATURE (creature, world)
        view->sightings[--starts[group_of(creature)]] = (struct sighting){
            creature->id,
            (int16_t)creature->x,
            (int16_t)creature->y,
            (uint16_t)life_food(creature),
            creature->species->number,
            percent(creature->body.growth, GROWN),
            percent(creature->body.health, creature->species->abilities.max_health),
            (uint8_t)life_visibility(world, creature)};
    view->living_species = 0;
    EACH_SPECIES (species, world)
        view->living_species += species->population > 0;
}

static void add_senses(struct buffer *out, const struct world *world,
                       const struct creature *creature)
{
    const struct species *species = creature->species;
    const struct body *body = &creature->body;
    const struct span memory = creature->known_to == species->worker.generation
                                   ? (struct span){0}
                                   : creature_memory(creature);
    struct senses senses = {.seed = random_mix(~creature->random.state),
                            .id = creature->id,
                            .attacker = creature->attacker,
                            .age = (uint32_t)body->age,
                            .generation = (uint32_t)body->generation,
                            .x = (int16_t)creature->x,
                            .y = (int16_t)creature->y,
                            .energy = (uint16_t)body->energy,
                            .max_energy = (uint16_t)species->abilities.max_energy,
                            .speed = (uint16_t)species->abilities.speed,
                            .sight = (uint16_t)species->abilities.sight,
                            .memory_length = (uint16_t)memory.length,
                            .health = percent(body->health, species->abilities.max_health),
                            .growth = percent(body->growth, GROWN),
                            .terrain = world_terrain(world, creature->x, creature->y),
                            .refusal = creature->refusal,
                            .can_reproduce = life_can_reproduce(world, creature),
                            .is_sick = creature->is_sick};
    buffer_add(out, &senses, sizeof senses);
    buffer_add(out, memory.data, memory.length);
}

/* Asks about the creatures in `waiting`. */
static void ask(struct world *world, const struct view *view, struct species *species)
{
    struct species_worker *worker = &species->worker;
    struct buffer names = {0};
    for (size_t i = 0; worker->names_version != world->species_serial && i < MAX_SPECIES; i++) {
        buffer_add_text(&names, world->species[i] ? world->species[i]->definition.name.shown : "");
        buffer_add_char(&names, '\0');
    }
    const size_t seen = view->index.starts[SEEN_KINDS * BLOCKS];
    const struct tick_head head = {
        MIN(TICK_INSTRUCTIONS / (int64_t)view->living_species, MAX_SHARE), (uint32_t)names.length,
        (uint32_t)seen, (uint32_t)(worker->gone.length / sizeof(uint32_t)), species->number};
    struct buffer *out = sandbox_message(worker->sandbox);
    buffer_add(out, &head, sizeof head);
    buffer_add(out, names.data, names.length);
    buffer_add(out, &view->index, sizeof view->index);
    buffer_add(out, view->sightings, seen * sizeof *view->sightings);
    buffer_add(out, worker->gone.data, worker->gone.length);
    for (size_t i = 0; i < worker->waiting_count; i++)
        add_senses(out, world, &world->creatures[worker->waiting[i]]);
    sandbox_send(worker->sandbox);
    worker->names_version = world->species_serial;
    worker->gone.length = 0;
    buffer_free(&names);
}

static void take_log(struct world *world, struct creature *creature, struct span rest)
{
    if (!creature->log)
        creature->log = memory_alloc(1, sizeof *creature->log);
    struct span line;
    for (int i = 0; i < MAX_LOG_LINES && rest.length && span_split(&rest, '\0', &line); i++) {
        const size_t place = creature->log->count++ % LOG_LINES;
        char *text = creature->log->lines[place].text;
        creature->log->lines[place].tick = (uint32_t)world->tick;
        snprintf(text, MAX_LOG_LINE_BYTES + 1, "%.*s", SPAN_ARGUMENTS(line));
        sandbox_clean_text(text, strlen(text));
        if (world->host.log)
            world->host.log(world->host.context, creature, text);
    }
}

static bool take_memory(struct buffer *kept, struct span memory)
{
    if (memory.length == kept->length &&
        (!memory.length || memcmp(memory.data, kept->data, memory.length) == 0))
        return true;
    if (memory.length > MAX_MEMORY_BYTES || (memory.length && !plain_is_table(memory)))
        return false;
    kept->length = 0;
    buffer_add(kept, memory.data, memory.length);
    return true;
}

static bool take_wish(struct world *world, struct creature *creature, struct span *answer)
{
    struct wish wish;
    struct span memory;
    struct span young_memory;
    struct span log;
    if (!message_take(answer, &wish, sizeof wish) ||
        !message_take_span(answer, wish.memory_length, &memory) ||
        !message_take_span(answer, wish.young_memory_length, &young_memory) ||
        !message_take_span(answer, wish.log_length, &log) ||
        !take_memory(&creature->memory, memory) ||
        !take_memory(&creature->young_memory, young_memory))
        return false;
    creature->wish = wish;
    creature->known_to = creature->species->worker.generation;
    if (log.length)
        take_log(world, creature, log);
    return true;
}

/* Returns how many creatures have had their turn. `failure` gets a reason if the next one failed.
 */
static size_t take_answer(struct world *world, struct species *species, struct failure *failure)
{
    struct species_worker *worker = &species->worker;
    struct span answer = {0};
    const bool has_answer = sandbox_receive(worker->sandbox, ANSWER_CPU, &answer, failure);
    worker->cpu_debt += sandbox_cpu_used(worker->sandbox);
    size_t done = 0;
    for (uint8_t kind;
         has_answer && done < worker->waiting_count && message_take(&answer, &kind, 1); done++) {
        if (kind == ANSWER_WISH &&
            take_wish(world, &world->creatures[worker->waiting[done]], &answer))
            continue;
        *failure = (struct failure){FAILURE_VIOLATION, true, 0, "its worker has sent nonsense"};
        if (kind == ANSWER_FAILURE)
            message_take(&answer, failure, sizeof *failure);
        sandbox_clean_failure(failure);
        break;
    }
    return done;
}

/* Destroys the first creature that is waiting. */
static void punish(struct world *world, struct species *species, const struct failure *failure)
{
    struct species_worker *worker = &species->worker;
    const enum counter cause = (enum counter)(COUNTER_ERRORS + failure->kind - FAILURE_ERROR);
    world_end_life(&world->creatures[worker->waiting[0]], cause, false);
    memmove(worker->waiting, worker->waiting + 1,
            --worker->waiting_count * sizeof *worker->waiting);

    char text[sizeof species->last_failure];
    snprintf(text, sizeof text, "%.380s:%d: %s", species->definition.file, MAX(failure->line, 1),
             failure->reason);
    sandbox_clean_text(text, strlen(text));
    if (strcmp(text, species->last_failure) != 0)
        world_notice(world, species, "A creature of %s was destroyed. %s",
                     species->definition.name.shown, text);
    memcpy(species->last_failure, text, sizeof text);
    worker->strikes += failure->took_cpu ? STRIKES_FOR_CPU : 1;
    if (worker->strikes >= STRIKES_TO_BAR)
        species_bar(world, species, cause);
}

/* Returns whether it runs. If the machine is the cause, the species waits for a later tick. */
static bool start_worker(struct world *world, struct species *species)
{
    struct species_worker *worker = &species->worker;
    if (worker->sandbox)
        return true;
    struct failure failure;
    const struct problem problem =
        definition_start_worker(world->host.worker_program, species->definition.code,
                                &worker->sandbox, &(struct span){0}, &failure);
    worker->generation++;
    worker->names_version = 0;
    if (!problem.code) {
        worker->cpu_debt += sandbox_cpu_used(worker->sandbox);
    } else if (failure.kind) {
        punish(world, species, &failure);
    } else {
        worker->cpu_debt += 10 * MAX_CPU_DEBT;
        world_notice(world, species, "%s must wait: %s", species->definition.name.shown,
                     problem.detail);
    }
    return !problem.code;
}

/* A failure ends the worker, so a new one goes on with the rest. */
static void collect(struct world *world, const struct view *view, struct species *species)
{
    struct species_worker *worker = &species->worker;
    for (;;) {
        struct failure failure;
        const size_t done = take_answer(world, species, &failure);
        worker->waiting_count -= done;
        memmove(worker->waiting, worker->waiting + done,
                worker->waiting_count * sizeof *worker->waiting);
        worker->next_id = worker->waiting_count ? world->creatures[worker->waiting[0]].id : 0;
        species->takes_turns = worker->waiting_count && !failure.reason[0];
        if (!failure.reason[0])
            return;
        species_stop_worker(species);
        if (failure.kind)
            punish(world, species, &failure);
        if (!failure.kind || species->is_barred || !worker->waiting_count ||
            !start_worker(world, species))
            return;
        ask(world, view, species);
    }
}

/* Those that missed the last tick come first. */
static void line_up(struct world *world)
{
    for (int pass = 0; pass < 2; pass++)
        EACH_CREATURE (creature, world) {
            struct species_worker *worker = &creature->species->worker;
            if (creature_is_alive(creature) && (creature->id < worker->next_id) == pass)
                worker->waiting[worker->waiting_count++] = (uint16_t)(creature - world->creatures);
        }
}

void turns_take(struct world *world)
{
    struct view view;
    build_view(world, &view);
    EACH_CREATURE (creature, world) {
        creature->random.state =
            random_mix((uint64_t)creature->body.seed << 32 | (uint32_t)creature->body.age);
        creature->wish = (struct wish){0};
    }
    EACH_SPECIES (species, world)
        species->worker.waiting_count = 0;
    line_up(world);
    const int64_t allowance =
        MIN(TICK_MICROSECONDS / (int64_t)MAX(view.living_species, 1), MAX_SHARE_MICROSECONDS);
    EACH_SPECIES (species, world) {
        struct species_worker *worker = &species->worker;
        worker->cpu_debt = MAX(worker->cpu_debt - allowance, 0);
        worker->strikes -= worker->strikes && world->tick % TICKS_TO_FORGIVE == 0;
        species->takes_turns = worker->cpu_debt > MAX_CPU_DEBT;
        if (!worker->waiting_count)
            species_stop_worker(species);
        else if (!species->takes_turns && start_worker(world, species))
            ask(world, &view, species);
        else
            worker->waiting_count = 0;
    }
    EACH_SPECIES (species, world)
        if (species->worker.waiting_count)
            collect(world, &view, species);
}
