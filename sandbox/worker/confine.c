#include "sandbox/worker/confine.h"

#include <seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

static bool set_limits(size_t max_memory)
{
    const struct rlimit none = {0, 0};
    const struct rlimit memory = {max_memory, max_memory};
#ifdef __SANITIZE_ADDRESS__
    (void)memory; /* the sanitizer reserves terabytes */
#else
    if (setrlimit(RLIMIT_AS, &memory) != 0)
        return false;
#endif
    return setrlimit(RLIMIT_CORE, &none) == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0;
}

static bool start_cpu_timer(void (*on_cpu_tick)(int signal))
{
    const struct sigaction action = {.sa_handler = on_cpu_tick, .sa_flags = SA_RESTART};
    const struct timeval interval = {0, CPU_TICK * 1000L};
    return sigaction(SIGPROF, &action, NULL) == 0 &&
           setitimer(ITIMER_PROF, &(struct itimerval){interval, interval}, NULL) == 0;
}

static bool load_filter(void)
{
    static const int allowed[] = {
        SCMP_SYS(brk),
        SCMP_SYS(munmap),
        SCMP_SYS(mremap),
        SCMP_SYS(madvise),
        SCMP_SYS(sysinfo) /* for qsort() */,
        SCMP_SYS(exit_group),
        SCMP_SYS(rt_sigreturn),
#ifdef __SANITIZE_ADDRESS__
        SCMP_SYS(sigaltstack),
        SCMP_SYS(clock_gettime),
#endif
    };
    const struct scmp_arg_cmp own_socket = {0, SCMP_CMP_EQ, SANDBOX_SOCKET, 0};
    const struct scmp_arg_cmp plain_memory[] = {
        {2, SCMP_CMP_MASKED_EQ, PROT_EXEC, 0},
        {3, SCMP_CMP_MASKED_EQ, MAP_ANONYMOUS, MAP_ANONYMOUS},
    };
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_KILL_PROCESS);
    if (!filter)
        return false;
    int failed = seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS) |
                 seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, SCMP_SYS(read), 1, &own_socket) |
                 seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, SCMP_SYS(write), 1, &own_socket) |
                 seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, SCMP_SYS(mmap), 2, plain_memory);
    for (size_t i = 0; i < COUNT_OF(allowed); i++)
        failed |= seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, allowed[i], 0, NULL);
    failed = failed || seccomp_load(filter);
    seccomp_release(filter);
    return !failed;
}

void confine_process(size_t max_memory, void (*on_cpu_tick)(int signal))
{
    if (!set_limits(max_memory) || !start_cpu_timer(on_cpu_tick) || !load_filter()) {
        perror("a worker cannot be confined, and needs a kernel with seccomp");
        exit(1);
    }
}

_Noreturn void confine_exit(void)
{
    for (;;)
        syscall(SYS_exit_group, 0);
}

struct span confine_receive(struct buffer *in)
{
    for (in->length = 0;;) {
        struct span message = {in->data, in->length};
        uint32_t length = 0;
        if (message_take(&message, &length, sizeof length) && message.length >= length)
            return message;
        const size_t wanted = MAX(length - MIN(length, message.length), 64 * 1024);
        const ssize_t count = read(SANDBOX_SOCKET, buffer_reserve(in, wanted), wanted);
        if (count <= 0)
            confine_exit();
        in->length += (size_t)count;
    }
}

void confine_send(struct buffer *out)
{
    message_finish(out);
    for (size_t sent = 0; sent < out->length;) {
        const ssize_t count = write(SANDBOX_SOCKET, out->data + sent, out->length - sent);
        if (count <= 0)
            confine_exit();
        sent += (size_t)count;
    }
}
