/* A worker as it might be after a creature had broken out of Lua. If the code starts with "--WAY
 * PATH", it misbehaves in that way at its first tick. */
#include "sandbox/worker/confine.h"
#include "vivarium/worker/answers.h"
#include "vivarium/worker/protocol.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

static void send_last(struct buffer *answer)
{
    confine_send(answer);
    confine_exit();
}

static void misbehave(const char *way, const char *path, struct buffer *in)
{
    if (strcmp(way, "open") == 0)
        open(path, O_CREAT | O_WRONLY, 0600);
    if (strcmp(way, "socket") == 0)
        socket(AF_INET, SOCK_DGRAM, 0);
    if (strcmp(way, "fork") == 0)
        syscall(SYS_clone, 0, 0, 0, 0, 0);
    if (strcmp(way, "stderr") == 0)
        syscall(SYS_write, STDERR_FILENO, "escaped\n", 8);
    if (strcmp(way, "sleep") == 0)
        confine_receive(in);
    while (strcmp(way, "spin") == 0)
        __asm__ volatile("");
    if (strcmp(way, "flood") == 0)
        syscall(SYS_write, SANDBOX_SOCKET, &(uint32_t){UINT32_MAX}, sizeof(uint32_t));
    if (strcmp(way, "nonsense") == 0) {
        message_start(in);
        buffer_add_char(in, ANSWER_WISH);
        buffer_add(in, &(struct wish){.memory_length = 3}, sizeof(struct wish));
        buffer_add_text(in, "\6\6\6");
        confine_send(in);
    }
}

int main(void)
{
    confine_process(RUNTIME_PROCESS_BYTES, runtime_on_cpu_tick);
    struct buffer in = {0};
    const struct span code = confine_receive(&in);
    char way[16] = "";
    char path[256] = "";
    sscanf(buffer_text(&in) + sizeof(uint32_t), "--%15s %255s", way, path);
    confine_send(answer_code(&(struct answers_host){send_last, false, runtime_run},
                             (struct span){in.data + sizeof(uint32_t), code.length}));
    for (;;) {
        const struct span tick = confine_receive(&in);
        if (way[0])
            misbehave(way, path, &in);
        else
            confine_send(answer_tick(tick));
    }
}
