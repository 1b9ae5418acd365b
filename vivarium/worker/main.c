/* vivarium-worker runs the code of one species, in the sandbox. Only vivarium starts it. */
#include "sandbox/worker/confine.h"
#include "vivarium/worker/answers.h"

static void send_last(struct buffer *answer)
{
    confine_send(answer);
    confine_exit();
}

int main(void)
{
    confine_process(RUNTIME_PROCESS_BYTES, runtime_on_cpu_tick);
    struct buffer in = {0};
    const struct answers_host host = {send_last, false, runtime_run};
    confine_send(answer_code(&host, confine_receive(&in)));
    for (;;)
        confine_send(answer_tick(confine_receive(&in)));
}
