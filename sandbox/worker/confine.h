/* A worker's life as a process: it gives up its rights, and then reads messages and answers them.
 */
#pragma once

#include "sandbox/message.h"

enum {
    CPU_TICK = 25, /* milliseconds of CPU time */
};

/* From now on the kernel ends the process on any system call but those for its memory and its
 * socket. `on_cpu_tick` is the handler of a signal that comes every CPU_TICK. Exits if the kernel
 * cannot confine it. */
void confine_process(size_t max_memory, void (*on_cpu_tick)(int signal));

/* Waits for the next message, which lies in `in`. Exits once the other side has closed. */
struct span confine_receive(struct buffer *in);
/* Sends what was added since message_start(). */
void confine_send(struct buffer *out);

/* Ends the process without the work of exit(), which would need other system calls. */
_Noreturn void confine_exit(void);
