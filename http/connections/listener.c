#include "http/connections/listener.h"

#include "base/os/socket_address.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    DEFER_SECONDS = 5,
};

static void set_option(int socket, int level, int option, int value)
{
    setsockopt(socket, level, option, &value, sizeof value);
}

static int listen_on(const struct addrinfo *address)
{
    const int listener = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener < 0)
        return -1;
    set_option(listener, SOL_SOCKET, SO_REUSEADDR, 1);
    if (address->ai_family == AF_INET6)
        set_option(listener, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    /* A new connection then wakes a thread only once, when its request has arrived. */
    set_option(listener, IPPROTO_TCP, TCP_DEFER_ACCEPT, DEFER_SECONDS);
    if (bind(listener, address->ai_addr, address->ai_addrlen) == 0 &&
        listen(listener, SOMAXCONN) == 0)
        return listener;
    const int reason = errno;
    close(listener);
    errno = reason;
    return -1;
}

struct problem listener_open(const char *setting, const char *host, uint16_t *port, int *socket)
{
    char service[8];
    snprintf(service, sizeof service, "%u", *port);
    struct addrinfo *found;
    const int failure =
        getaddrinfo(host, service, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (failure)
        return problem_of(PROBLEM_INVALID_FIELD, "%s: cannot find the host \"%s\": %s", setting,
                          host, gai_strerror(failure));

    /* A name such as localhost has several addresses, and most callers try the IPv4 one. */
    const struct addrinfo *chosen = found;
    while (chosen->ai_family != AF_INET && chosen->ai_next)
        chosen = chosen->ai_next;
    *socket = listen_on(chosen);
    const int reason = errno;
    freeaddrinfo(found);
    if (*socket < 0)
        return problem_of(PROBLEM_UNAVAILABLE, "cannot listen on %s, port %s: %s", host, service,
                          strerror(reason));

    struct socket_address bound = {.length = sizeof bound.ipv6};
    getsockname(*socket, &bound.any, &bound.length);
    *port = endpoint_of_socket(&bound).port;
    return NO_PROBLEM;
}
