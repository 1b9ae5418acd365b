#include "area/decider.h"

#include "area/decide.h"
#include "area/worker/protocol.h"
#include "base/installed.h"
#include "sandbox/process.h"

enum {
    TASK_CPU = 500, /* milliseconds, for all the behaviours of one command */
    KEPT_BYTES = 64 * 1024,
};

static struct problem start_worker(struct decider *decider)
{
    if (decider->sandbox)
        return NO_PROBLEM;
    const char *worker = installed_find(&decider->arena, "muster-worker");
    const struct problem problem =
        worker ? sandbox_start(worker, &decider->sandbox)
               : problem_of(PROBLEM_NOT_FOUND, "it is neither beside muster nor in lib/muster/");
    return problem.code
               ? problem_of(PROBLEM_UNAVAILABLE, "behaviours need the program muster-worker: %s",
                            problem.detail)
               : NO_PROBLEM;
}

/* Sets `verdict` unless the answer is a failure, which ends the worker. */
static struct worker_answer ask_worker(struct decider *decider, struct span task,
                                       struct span *verdict)
{
    struct worker_answer answer = {1};
    buffer_add(sandbox_message(decider->sandbox), task.data, task.length);
    sandbox_send(decider->sandbox);
    if (sandbox_receive(decider->sandbox, TASK_CPU, verdict, &answer.failure) &&
        message_take(verdict, &answer, sizeof answer) && !answer.failure.kind) {
        if (verdict->length <= AREA_MAX_MESSAGE_BYTES &&
            area_unpack_verdict(&decider->arena, *verdict, &(struct area_verdict){0}))
            return answer;
        answer = (struct worker_answer){
            1, {FAILURE_ERROR, .reason = "it changed more than one command may"}};
    }
    *verdict = (struct span){0};
    sandbox_stop(decider->sandbox);
    decider->sandbox = NULL;
    return answer;
}

static void answer_with_worker(struct decider *decider, const struct area_task *task,
                               struct span bytes, struct buffer *out)
{
    struct worker_answer answer = {1};
    struct span verdict = {0};
    struct problem problem = NO_PROBLEM;
    /* A worker that something else has killed is no fault of a behaviour's, so it gets a second
     * try. */
    for (int i = 0;
         i < 2 && !verdict.data && !answer.failure.kind && !(problem = start_worker(decider)).code;
         i++)
        answer = ask_worker(decider, bytes, &verdict);
    if (verdict.data) {
        buffer_add(out, verdict.data, verdict.length);
        return;
    }
    sandbox_clean_failure(&answer.failure);
    const char *reason = problem.code ? problem.detail : answer.failure.reason;
    area_pack_verdict(out, &(struct area_verdict){task->command,
                                                  task->epoch,
                                                  reason[0] ? reason : "it raised an error",
                                                  {answer.module, answer.failure.line}});
}

struct problem decider_answer(struct decider *decider, struct span bytes, struct buffer *verdict)
{
    arena_reset(&decider->arena, KEPT_BYTES);
    struct area_task task;
    if (!area_unpack_task(&decider->arena, bytes, &task))
        return problem_of(PROBLEM_MALFORMED,
                          "the server's task cannot be read: is it another version of Muster?");
    struct scene scene;
    scene_open(&scene, &decider->arena, &task);
    if (decide(&scene, NULL))
        area_pack_verdict(verdict, &scene.verdict);
    else
        answer_with_worker(decider, &task, bytes, verdict);
    return NO_PROBLEM;
}

void decider_free(struct decider *decider)
{
    sandbox_stop(decider->sandbox);
    arena_free(&decider->arena);
}

static struct problem check_module(struct decider *decider, struct span task)
{
    TRY(start_worker(decider));
    struct span verdict;
    struct worker_answer answer = ask_worker(decider, task, &verdict);
    if (verdict.data)
        return NO_PROBLEM;
    sandbox_clean_failure(&answer.failure);
    return answer.failure.line
               ? problem_in("source", PROBLEM_INVALID_FIELD, "line %u: %s", answer.failure.line,
                            answer.failure.reason)
               : problem_in("source", PROBLEM_INVALID_FIELD, "%s", answer.failure.reason);
}

struct problem decider_check_module(const char *source)
{
    struct decider decider = {0};
    struct buffer task = {0};
    area_pack_task(
        &task, &(struct area_task){.verb = "", .modules = {&(struct task_module){"", source}, 1}});
    const struct problem problem = check_module(&decider, (struct span){task.data, task.length});
    buffer_free(&task);
    decider_free(&decider);
    return problem;
}
