/* When the store's queue hands over its jobs. The queue's wait is replaced by a script of what
 * other threads do meanwhile, so no real time passes. */
#include "server/store/queue.h"

#include "tests/support/unit.h"

/* A script has one letter for each wait: b adds a batchable job, u an urgent one, c closes the
 * queue, and a dot lets the time run out. Past its end, the time runs out too. */
struct scripted_queue {
    struct queue queue;
    const char *script;
    int64_t waited; /* the queue's clock, which only a wait that runs out moves */
    size_t added;
    struct job jobs[QUEUE_CAPACITY + 1];
};

static struct scripted_queue scripted;

static enum queue_answer add(bool batchable)
{
    struct job *job = &scripted.jobs[scripted.added];
    job->batchable = batchable;
    const enum queue_answer answer = queue_add(&scripted.queue, job);
    scripted.added += answer == QUEUE_TAKEN;
    return answer;
}

static bool follow_script(struct queue *queue, int64_t deadline)
{
    const int step = *scripted.script ? (unsigned char)*scripted.script++ : '.';
    if (step == '.') {
        scripted.waited = deadline;
        return false;
    }
    pthread_mutex_unlock(&queue->lock);
    if (step == 'c')
        queue_set_open(queue, false);
    else
        assert_int_equal(add(step == 'b'), QUEUE_TAKEN);
    pthread_mutex_lock(&queue->lock);
    return true;
}

static int64_t scripted_now(void)
{
    return scripted.waited;
}

static void start(void)
{
    scripted.added = 0;
    queue_init(&scripted.queue);
    scripted.queue.backoff = 0;
    scripted.queue.now = scripted_now;
    scripted.queue.wait = follow_script;
    queue_set_open(&scripted.queue, true);
}

/* Takes once, with `queued` batchable jobs there already. Checks that the whole script ran and that
 * every job came, in order. Returns the milliseconds that it waited. */
static int64_t take(size_t queued, const char *script)
{
    for (size_t i = 0; i < queued; i++)
        assert_int_equal(add(true), QUEUE_TAKEN);
    scripted.script = script;
    scripted.waited = 0;
    struct list taken;
    assert_int_equal(queue_take(&scripted.queue, true, &taken), !strchr(script, 'c'));
    assert_string_equal(scripted.script, "");
    size_t count = 0;
    LIST_EACH (link, &taken)
        assert_ptr_equal(link, &scripted.jobs[count++].link);
    assert_int_equal(count, scripted.added);
    assert_int_equal(queue_length(&scripted.queue), 0);
    scripted.added = 0;
    return scripted.waited;
}

TEST(empty_queue_is_waited_on_for_a_tenth_of_a_second)
{
    start();
    assert_int_equal(take(0, ""), 100);
    queue_free(&scripted.queue);
}

TEST(urgent_job_ends_every_wait_at_once)
{
    start();
    assert_int_equal(take(0, "u"), 0);
    assert_int_equal(take(3, "bbu"), 0);
    assert_int_equal(take(3, ".u"), 10);
    assert_int_equal(take(1, "...b."), 80); /* the urgency went with the job */
    queue_free(&scripted.queue);
}

TEST(batchable_jobs_wait_for_256_of_them_or_for_80_milliseconds)
{
    start();
    assert_int_equal(take(256, ""), 0);
    assert_int_equal(take(253, "bbb"), 0);
    assert_int_equal(take(253, "b.bb"), 10);
    assert_int_equal(take(29, "b.b.b.b."), 80);
    assert_int_equal(take(0, "bb...b."), 80);
    queue_free(&scripted.queue);
}

TEST(many_callers_who_all_await_their_answers_end_the_wait_early)
{
    start();
    assert_int_equal(take(7, "b.."), 20);
    assert_int_equal(take(8, ""), 0);
    assert_int_equal(take(8, ""), 10);
    queue_free(&scripted.queue);
}

TEST(many_callers_who_await_their_answers_are_committed_in_halves)
{
    start();
    assert_int_equal(take(24, ""), 10);
    assert_int_equal(take(40, ""), 0);
    assert_int_equal(take(24, ""), 10);
    assert_int_equal(take(29, "bbb"), 0);
    assert_int_equal(take(20, "b"), 3);
    queue_free(&scripted.queue);
}

TEST(first_commits_of_a_new_queue_do_not_wait)
{
    start();
    struct queue fresh;
    queue_init(&fresh);
    scripted.queue.backoff = fresh.backoff;
    queue_free(&fresh);
    for (size_t i = 0; i < 63; i++)
        assert_int_equal(take(1, ""), 0);
    assert_int_equal(take(1, ""), 80);
    queue_free(&scripted.queue);
}

TEST(lone_caller_waits_half_as_often_each_time_down_to_once_in_1024_commits)
{
    start();
    for (size_t skipped = 0, round = 0; round < 13; round++) {
        for (size_t i = 0; i < skipped; i++)
            assert_int_equal(take(1, ""), 0);
        assert_int_equal(take(1, ""), 80);
        skipped = MIN(2 * skipped + 1, 1023);
    }
    queue_free(&scripted.queue);
}

TEST(one_wait_that_brings_jobs_makes_every_commit_wait_again)
{
    start();
    assert_int_equal(take(1, "b..b.."), 80); /* none came in the second half */
    assert_int_equal(take(1, ""), 0);
    assert_int_equal(take(1, "...b."), 80);
    assert_int_equal(take(1, "...b."), 80);
    queue_free(&scripted.queue);
}

TEST(caller_that_may_not_wait_gets_what_there_is)
{
    start();
    scripted.script = "b";
    assert_int_equal(add(true), QUEUE_TAKEN);
    struct list taken;
    assert_true(queue_take(&scripted.queue, false, &taken));
    assert_ptr_equal(taken.first, &scripted.jobs[0].link);
    assert_ptr_equal(taken.last, taken.first);
    assert_string_equal(scripted.script, "b");
    queue_free(&scripted.queue);
}

TEST(closing_hands_over_the_queued_jobs_and_refuses_new_ones)
{
    start();
    assert_int_equal(take(2, "bc"), 0);
    assert_int_equal(add(false), QUEUE_CLOSED);
    assert_false(queue_set_open(&scripted.queue, false));
    queue_free(&scripted.queue);
}

TEST(full_queue_refuses_until_its_jobs_are_taken)
{
    start();
    for (size_t i = 0; i < 8192; i++)
        assert_int_equal(add(true), QUEUE_TAKEN);
    assert_int_equal(add(false), QUEUE_FULL);
    assert_int_equal(queue_length(&scripted.queue), 8192);
    assert_int_equal(take(0, ""), 0);
    assert_int_equal(add(true), QUEUE_TAKEN);
    queue_free(&scripted.queue);
}

enum {
    THREADS = 4,
    JOBS_EACH = QUEUE_CAPACITY / THREADS,
};

static void *add_many(void *jobs)
{
    for (struct job *job = jobs; job < (struct job *)jobs + JOBS_EACH; job++) {
        job->batchable = true;
        queue_add(&scripted.queue, job);
    }
    return NULL;
}

TEST(jobs_from_several_threads_each_come_once_and_in_their_threads_order)
{
    queue_init(&scripted.queue);
    queue_set_open(&scripted.queue, true);
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, add_many, &scripted.jobs[i * JOBS_EACH]),
                         0);
    size_t next[THREADS] = {0};
    for (size_t count = 0; count < THREADS * JOBS_EACH;) {
        struct list taken;
        queue_take(&scripted.queue, true, &taken);
        LIST_EACH (link, &taken) {
            const size_t index = (size_t)(CONTAINER_OF(link, struct job, link) - scripted.jobs);
            assert_int_equal(index % JOBS_EACH, next[index / JOBS_EACH]++);
            count++;
        }
    }
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(queue_length(&scripted.queue), 0);
    queue_free(&scripted.queue);
}

RUN_TESTS(cmocka_unit_test(empty_queue_is_waited_on_for_a_tenth_of_a_second),
          cmocka_unit_test(urgent_job_ends_every_wait_at_once),
          cmocka_unit_test(batchable_jobs_wait_for_256_of_them_or_for_80_milliseconds),
          cmocka_unit_test(many_callers_who_all_await_their_answers_end_the_wait_early),
          cmocka_unit_test(many_callers_who_await_their_answers_are_committed_in_halves),
          cmocka_unit_test(first_commits_of_a_new_queue_do_not_wait),
          cmocka_unit_test(lone_caller_waits_half_as_often_each_time_down_to_once_in_1024_commits),
          cmocka_unit_test(one_wait_that_brings_jobs_makes_every_commit_wait_again),
          cmocka_unit_test(caller_that_may_not_wait_gets_what_there_is),
          cmocka_unit_test(closing_hands_over_the_queued_jobs_and_refuses_new_ones),
          cmocka_unit_test(full_queue_refuses_until_its_jobs_are_taken),
          cmocka_unit_test(jobs_from_several_threads_each_come_once_and_in_their_threads_order))
