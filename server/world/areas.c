#include "server/world/areas.h"

#include "server/world/state.h"

struct area_job {
    struct arena *arena;
    struct area *area;
};

static struct problem write_area(void *context, struct transaction *transaction)
{
    const struct area_job *job = context;
    const struct areas all = db_areas_list(transaction->db, job->arena);
    size_t others = 0;
    job->area->epoch = 1;
    for (size_t i = 0; i < all.count; i++) {
        others += strcmp(all.items[i].name, job->area->name) != 0;
        job->area->epoch = MAX(job->area->epoch, all.items[i].epoch + 1);
    }
    if (others >= MAX_AREAS)
        return problem_of(PROBLEM_RULE_FAILED, "there may be %d areas: delete one first",
                          MAX_AREAS);
    db_areas_put(transaction->db, job->area);
    transaction_add_change(transaction, CHANGE_WORLD_SETUP);
    return NO_PROBLEM;
}

struct problem areas_put(struct world *world, struct arena *arena, struct area *area)
{
    return store_run(world->services->store, write_area, &(struct area_job){arena, area});
}

static struct problem write_deletion(void *context, struct transaction *transaction)
{
    const struct area *area = context;
    if (!db_areas_delete(transaction->db, area->name))
        return problem_of(PROBLEM_NOT_FOUND, "there is no area \"%s\"", area->name);
    transaction_add_change(transaction, CHANGE_WORLD_SETUP);
    return NO_PROBLEM;
}

struct problem areas_delete(struct world *world, const char *name)
{
    return store_run(world->services->store, write_deletion, &(struct area){name});
}

struct areas areas_list(struct db *reader, struct arena *arena)
{
    return db_areas_list(reader, arena);
}

const struct area *areas_at(const struct world_setup *setup, struct cell cell)
{
    const struct area *newest = NULL;
    for (size_t i = 0; i < setup->areas.count; i++) {
        const struct area *area = &setup->areas.items[i];
        if (rectangle_holds(&area->rectangle, cell) && (!newest || area->epoch > newest->epoch))
            newest = area;
    }
    return newest;
}
