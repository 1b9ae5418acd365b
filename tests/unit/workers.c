#include "server/store/workers.h"
#include "tests/support/scratch.h"
#include "tests/support/unit.h"

#include <semaphore.h>

enum {
    FLOOD = 600, /* more than the queue holds */
};

/* One worker, which is held in its first task while the test queues more. */
struct held_pool {
    struct task blocker;
    sem_t started;
    sem_t released;
    size_t finished;
};

struct counted_task {
    struct task task;
    struct held_pool *pool;
    size_t position; /* from 1, among those that ran */
};

static void block(struct task *task, struct db *reader)
{
    (void)reader;
    struct held_pool *pool = CONTAINER_OF(task, struct held_pool, blocker);
    sem_post(&pool->started);
    sem_wait(&pool->released);
}

static void count(struct task *task, struct db *reader)
{
    (void)reader;
    struct counted_task *counted = CONTAINER_OF(task, struct counted_task, task);
    counted->position = ++counted->pool->finished;
}

TEST(one_owners_flood_neither_fills_the_queue_nor_delays_another)
{
    struct arena arena = {0};
    const char *folder = scratch_folder(&arena);
    const char *path = arena_format(&arena, "%s/muster.db", folder);
    struct db *writer;
    struct workers *workers;
    assert_false(db_open_writer(path, &writer).code);
    assert_false(workers_open(path, 1, 0, &workers).code);
    struct held_pool pool = {{.run = block}};
    sem_init(&pool.started, 0, 0);
    sem_init(&pool.released, 0, 0);
    assert_false(workers_submit(workers, &pool.blocker).code);
    sem_wait(&pool.started);

    struct counted_task *flood = arena_alloc(&arena, FLOOD, sizeof *flood);
    size_t taken = 0;
    for (size_t i = 0; i < FLOOD; i++) {
        flood[i] = (struct counted_task){{.run = count, .owner = 1}, &pool};
        taken += !workers_submit(workers, &flood[i].task).code;
    }
    struct counted_task other = {{.run = count, .owner = 2}, &pool};
    const struct problem refusal = workers_submit(workers, &other.task);
    sem_post(&pool.released);
    workers_close(workers);

    assert_false(refusal.code);
    assert_int_equal(taken, 256);
    assert_int_equal(other.position, 2);
    for (size_t i = 1; i < FLOOD; i++)
        assert_int_equal(flood[i].position, i < taken ? i + 2 : 0);
    db_close(writer);
    file_remove(folder);
    arena_free(&arena);
}

RUN_TESTS(cmocka_unit_test(one_owners_flood_neither_fills_the_queue_nor_delays_another))
