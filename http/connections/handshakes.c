#include "http/connections/handshakes.h"

#include "base/memory.h"

#include <gnutls/gnutls.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    RESUMED_AT_ONCE = 16, /* each may compute for a millisecond, while requests wait */
};

struct handshake {
    struct link link;
    struct MHD_Connection *connection;
    gnutls_session_t session;
    int socket;
    int64_t suspended_at;
};

static struct handshake *first_in(const struct list *list)
{
    return list->first ? CONTAINER_OF(list->first, struct handshake, link) : NULL;
}

bool handshakes_open(struct handshakes *all)
{
    *all = (struct handshakes){epoll_create1(EPOLL_CLOEXEC)};
    return all->poller >= 0;
}

void handshakes_close(struct handshakes *all)
{
    close(all->poller);
    table_free(&all->by_connection);
}

void handshakes_add(struct handshakes *all, struct MHD_Connection *connection)
{
    struct handshake *handshake = memory_alloc(1, sizeof *handshake);
    handshake->connection = connection;
    handshake->session =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION)->tls_session;
    handshake->socket =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    table_set_pointer(&all->by_connection, (uintptr_t)connection, handshake);
    list_append(&all->running, &handshake->link);
}

/* The daemon never closes a suspended connection, so the handshake is in `running`. */
void handshakes_remove(struct handshakes *all, struct MHD_Connection *connection)
{
    struct handshake *handshake = table_pointer(&all->by_connection, (uintptr_t)connection);
    if (!handshake)
        return;
    list_remove(&all->running, &handshake->link);
    table_set_pointer(&all->by_connection, (uintptr_t)connection, NULL);
    free(handshake);
}

static void resume(struct handshakes *all, struct handshake *handshake)
{
    epoll_ctl(all->poller, EPOLL_CTL_DEL, handshake->socket, NULL);
    list_remove(&all->suspended, &handshake->link);
    list_append(&all->running, &handshake->link);
    MHD_resume_connection(handshake->connection);
}

void handshakes_resume(struct handshakes *all, bool every_one)
{
    while (every_one && all->suspended.first)
        resume(all, first_in(&all->suspended));
    struct epoll_event ready[RESUMED_AT_ONCE];
    const int count = all->suspended.first ? epoll_wait(all->poller, ready, RESUMED_AT_ONCE, 0) : 0;
    for (int i = 0; i < count; i++)
        resume(all, ready[i].data.ptr);
}

static bool is_complete(const struct handshake *handshake)
{
    char *description = gnutls_session_get_desc(handshake->session);
    const bool complete = description != NULL;
    gnutls_free(description);
    return complete;
}

static void suspend_if_reading(struct handshakes *all, struct handshake *handshake, int64_t steady)
{
    struct epoll_event event = {EPOLLIN, {.ptr = handshake}};
    if (gnutls_record_get_direction(handshake->session) != 0 ||
        epoll_ctl(all->poller, EPOLL_CTL_ADD, handshake->socket, &event) != 0)
        return;
    handshake->suspended_at = steady;
    list_remove(&all->running, &handshake->link);
    list_append(&all->suspended, &handshake->link);
    MHD_suspend_connection(handshake->connection);
}

void handshakes_suspend(struct handshakes *all, int64_t steady, int64_t overdue)
{
    for (struct link *link = all->running.first; link;) {
        struct handshake *handshake = CONTAINER_OF(link, struct handshake, link);
        link = link->next;
        if (is_complete(handshake))
            handshakes_remove(all, handshake->connection);
        else
            suspend_if_reading(all, handshake, steady);
    }
    /* The daemon's idle timeout does not apply to a suspended connection. */
    for (struct handshake *oldest;
         (oldest = first_in(&all->suspended)) && oldest->suspended_at <= overdue;) {
        shutdown(oldest->socket, SHUT_RDWR);
        resume(all, oldest);
    }
}
