/* When the store's queue waits for company. Each wait here runs out, since nobody else adds. */
#include "server/store/queue.h"

#include "tests/support/unit.h"

static size_t add_and_take(struct queue *queue, struct job *jobs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        assert_int_equal(queue_add(queue, &jobs[i]), QUEUE_TAKEN);
    struct list taken;
    assert_true(queue_take(queue, true, &taken));
    assert_ptr_equal(taken.last, &jobs[count - 1].link);
    return queue->to_go_unwaited;
}

TEST(lone_caller_is_kept_waiting_ever_more_seldom_and_a_hurried_one_never)
{
    struct queue queue;
    queue_init(&queue);
    struct job jobs[2] = {{.batchable = true}};
    assert_int_equal(queue_add(&queue, jobs), QUEUE_CLOSED);
    queue_set_open(&queue, true);
    for (size_t i = 0; i < 10; i++)
        assert_int_equal(add_and_take(&queue, jobs, 2), 0);

    size_t waits = 0;
    for (size_t i = 0, before = 0; i < 100; i++) {
        const size_t after = add_and_take(&queue, jobs, 1);
        waits += after != before;
        before = after;
    }
    assert_int_equal(waits, 6);
    queue_free(&queue);
}

TEST(full_queue_refuses_until_it_is_taken_and_waits_for_nobody)
{
    static struct job jobs[10000];
    struct queue queue;
    queue_init(&queue);
    queue_set_open(&queue, true);
    size_t added = 0;
    for (; added < COUNT_OF(jobs); added++) {
        jobs[added].batchable = true;
        if (queue_add(&queue, &jobs[added]) == QUEUE_FULL)
            break;
    }
    assert_int_equal(added, 8192);
    struct list taken;
    queue_take(&queue, true, &taken);
    assert_int_equal(queue.to_go_unwaited, 0);
    assert_int_equal(queue_add(&queue, &jobs[added]), QUEUE_TAKEN);
    queue_free(&queue);
}

RUN_TESTS(cmocka_unit_test(lone_caller_is_kept_waiting_ever_more_seldom_and_a_hurried_one_never),
          cmocka_unit_test(full_queue_refuses_until_it_is_taken_and_waits_for_nobody))
