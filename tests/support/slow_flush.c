/* A library for LD_PRELOAD that adds 1 ms to each flush, so that durable reports are measured as on
 * a disk that really waits for its data. */
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static int flush_slowly(long call, int file)
{
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    return (int)syscall(call, file);
}

int fsync(int fd)
{
    return flush_slowly(SYS_fsync, fd);
}

int fdatasync(int fildes)
{
    return flush_slowly(SYS_fdatasync, fildes);
}
