#include "handlers/core/waiter.h"

#include <assert.h>
#include <semaphore.h>

struct waiter {
    struct completion completion;
    sem_t finished;
    bool armed;
};

static void wake(struct completion *completion)
{
    sem_post(&CONTAINER_OF(completion, struct waiter, completion)->finished);
}

struct completion *waiter_arm(struct waiter *waiter)
{
    assert(!waiter->armed);
    waiter->armed = true;
    return &waiter->completion;
}

struct problem waiter_run(struct call *call)
{
    struct waiter waiter = {.completion.done = wake};
    sem_init(&waiter.finished, 0, 0);
    call->waiter = &waiter;
    const struct problem problem = call->operation->run(call, call->input, call->output);
    call->waiter = NULL;
    while (waiter.armed && sem_wait(&waiter.finished) != 0)
        continue; /* a signal interrupted the wait */
    sem_destroy(&waiter.finished);
    return waiter.armed ? waiter.completion.problem : problem;
}
