/* Simulated players, who walk east and west in the live world on 127.0.0.1.
 *
 *     walkers PORT SECONDS MOVES_A_SECOND TICKETS
 *
 * TICKETS has a line for each player. The first one's character has the id 1, and each group of 21
 * sees only each other. It prints "ready" before the first move. Then it prints the 50th and 99th
 * percentile of the microseconds from when a move was due until a neighbour was told. It fails if
 * any neighbour is not told of any move. */
#include "base/memory.h"
#include "base/os/file.h"
#include "base/random.h"

#include <arpa/inet.h>
#include <err.h>
#include <inttypes.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <time.h>
#include <unistd.h>

#define PROPERTY "{OBJ|PROP|"

enum {
    GROUP = 21,
    STEPS_EACH_WAY = 4,
    LOGINS_AT_ONCE = 100,
    MICROSECONDS = 1000000,
    PATIENCE = 20 * MICROSECONDS,
};

struct walker {
    int socket;
    bool has_entered;
    int64_t phase;
    int64_t heard[GROUP]; /* how many moves of each of its group */
    size_t kept;
    char line[256]; /* that is not yet whole */
};

struct crowd {
    int events;
    struct walker *walkers;
    size_t count;
    size_t entered;
    int64_t start; /* or 0 before the first move */
    int64_t period;
    int64_t *delays;
    size_t delay_count;
    size_t wanted;
};

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * MICROSECONDS + time.tv_nsec / 1000;
}

static void take_line(struct crowd *crowd, struct walker *walker, const char *line, int64_t at)
{
    if (line[1] == 'M')
        errx(1, "a player was told %.*s", (int)strcspn(line, "\n"), line);
    if (memcmp(line, PROPERTY, strlen(PROPERTY)) != 0 || line[strlen(PROPERTY)] == '"')
        return;
    char *rest;
    const size_t index = strtoul(line + strlen(PROPERTY), &rest, 10) - 1;
    const struct walker *mover = &crowd->walkers[index];
    if (crowd->start && mover != walker && rest[2] == 'X' && crowd->delay_count < crowd->wanted)
        crowd->delays[crowd->delay_count++] =
            at - crowd->start - mover->phase - walker->heard[index % GROUP]++ * crowd->period;
}

/* Returns whether anything has come. */
static bool receive(struct crowd *crowd, int milliseconds)
{
    struct epoll_event events[64];
    const int count = epoll_wait(crowd->events, events, COUNT_OF(events), milliseconds);
    for (int i = 0; i < count; i++) {
        struct walker *walker = events[i].data.ptr;
        char text[64 * 1024];
        memcpy(text, walker->line, walker->kept);
        const ssize_t length = read(walker->socket, text + walker->kept, sizeof text / 2);
        if (length <= 0)
            errx(1, "a player was disconnected");
        crowd->entered += !walker->has_entered;
        walker->has_entered = true;
        const int64_t at = now();
        const char *line = text;
        const char *end = text + walker->kept + length;
        for (const char *next; (next = memchr(line, '\n', (size_t)(end - line))); line = next + 1)
            take_line(crowd, walker, line, at);
        walker->kept = MIN((size_t)(end - line), sizeof walker->line);
        memcpy(walker->line, line, walker->kept);
    }
    return count > 0;
}

static void log_in(struct crowd *crowd, struct walker *walker, uint16_t port, struct span ticket)
{
    const struct sockaddr_in server = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    walker->socket = socket(AF_INET, SOCK_STREAM, 0);
    if (walker->socket < 0 ||
        connect(walker->socket, (const struct sockaddr *)&server, sizeof server) != 0 ||
        setsockopt(walker->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) != 0 ||
        epoll_ctl(crowd->events, EPOLL_CTL_ADD, walker->socket,
                  &(struct epoll_event){EPOLLIN, {walker}}) != 0 ||
        dprintf(walker->socket, "{CMD|LOGIN|\"%.*s\"}", SPAN_ARGUMENTS(ticket)) < 0)
        err(1, "cannot connect");
    while ((size_t)(walker - crowd->walkers) >= crowd->entered + LOGINS_AT_ONCE)
        receive(crowd, 100);
}

/* The moves are spread evenly over a period, in an order that has nothing to do with the groups. */
static size_t *shuffle(struct crowd *crowd)
{
    size_t *order = memory_alloc(crowd->count, sizeof *order);
    for (size_t i = 0; i < crowd->count; i++) {
        const size_t other = random_mix(i) % (i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    for (size_t i = 0; i < crowd->count; i++)
        crowd->walkers[order[i]].phase = crowd->period * (int64_t)i / (int64_t)crowd->count;
    return order;
}

static void walk(struct crowd *crowd, int64_t moves)
{
    size_t *order = shuffle(crowd);
    crowd->start = now();
    for (int64_t move = 0; move < moves; move++)
        for (size_t i = 0; i < crowd->count; i++) {
            const struct walker *walker = &crowd->walkers[order[i]];
            while (now() < crowd->start + walker->phase + move * crowd->period)
                receive(crowd, 1);
            const char *text = move / STEPS_EACH_WAY % 2 ? "{CMD|MOVE|\"w\"}" : "{CMD|MOVE|\"e\"}";
            if (write(walker->socket, text, strlen(text)) < 0)
                err(1, "cannot send");
        }
    for (const int64_t end = now() + PATIENCE; crowd->delay_count < crowd->wanted && now() < end;)
        receive(crowd, 100);
    if (crowd->delay_count < crowd->wanted)
        errx(1, "%zu of %zu moves reached the neighbours", crowd->delay_count, crowd->wanted);
    free(order);
}

int main(int count, char **arguments)
{
    struct arena arena = {0};
    struct span tickets;
    if (count != 5 || file_read(&arena, arguments[4], SIZE_MAX, &tickets).code)
        errx(2, "usage: walkers PORT SECONDS MOVES_A_SECOND TICKETS");
    const int64_t rate = strtol(arguments[3], NULL, 10);
    const int64_t moves = rate * strtol(arguments[2], NULL, 10);
    struct crowd crowd = {epoll_create1(0), .period = MICROSECONDS / rate};
    for (size_t i = 0; i < tickets.length; i++)
        crowd.count += tickets.data[i] == '\n';
    crowd.walkers = arena_alloc(&arena, crowd.count, sizeof *crowd.walkers);
    crowd.wanted = crowd.count * (size_t)moves * (GROUP - 1);
    crowd.delays = arena_alloc(&arena, crowd.wanted, sizeof *crowd.delays);
    struct span ticket;
    for (size_t i = 0; i < crowd.count && span_split(&tickets, '\n', &ticket); i++)
        log_in(&crowd, &crowd.walkers[i], (uint16_t)strtol(arguments[1], NULL, 10), ticket);
    while (receive(&crowd, 500) || crowd.entered < crowd.count)
        continue;
    dprintf(STDOUT_FILENO, "ready\n");
    walk(&crowd, moves);
    memory_sort(crowd.delays, crowd.wanted, sizeof *crowd.delays, memory_compare_integers);
    printf("%" PRId64 " %" PRId64 "\n", crowd.delays[crowd.wanted / 2],
           crowd.delays[crowd.wanted / 100 * 99]);
    arena_free(&arena);
    return 0;
}
