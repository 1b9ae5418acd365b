#include "base/os/udp.h"

#include "base/os/socket_address.h"

#include <errno.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    BUFFER_BYTES = 2 * 1024 * 1024,
};

struct udp {
    int socket;
    int wake;
    bool dual_stack;
    uint16_t port;
};

static bool bind_all(struct udp *udp, uint16_t port)
{
    const int type = SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC;
    udp->socket = socket(AF_INET6, type, 0);
    udp->dual_stack = udp->socket >= 0;
    if (udp->dual_stack)
        setsockopt(udp->socket, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    else
        udp->socket = socket(AF_INET, type, 0);
    if (udp->socket < 0)
        return false;
    setsockopt(udp->socket, SOL_SOCKET, SO_RCVBUF, &(int){BUFFER_BYTES}, sizeof(int));
    setsockopt(udp->socket, SOL_SOCKET, SO_SNDBUF, &(int){BUFFER_BYTES}, sizeof(int));

    const struct address all =
        udp->dual_stack ? (struct address){{0}} : address_of_ipv4((const uint8_t[4]){0});
    struct socket_address local = address_to_socket(&all, port);
    if (bind(udp->socket, &local.any, local.length) != 0 ||
        getsockname(udp->socket, &local.any, &local.length) != 0)
        return false;
    udp->port = endpoint_of_socket(&local).port;
    return true;
}

struct problem udp_open(uint16_t port, struct udp **opened)
{
    struct udp *udp = memory_alloc(1, sizeof *udp);
    udp->socket = -1;
    udp->wake = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    if (udp->wake >= 0 && bind_all(udp, port)) {
        *opened = udp;
        return NO_PROBLEM;
    }
    const struct problem problem =
        problem_of(PROBLEM_UNAVAILABLE, "cannot open UDP port %u: %s", port, strerror(errno));
    udp_close(udp);
    return problem;
}

void udp_close(struct udp *udp)
{
    if (!udp)
        return;
    if (udp->socket >= 0)
        close(udp->socket);
    if (udp->wake >= 0)
        close(udp->wake);
    free(udp);
}

uint16_t udp_port(const struct udp *udp)
{
    return udp->port;
}

void udp_send(struct udp *udp, const struct endpoint *to, struct span datagram)
{
    const struct socket_address remote = endpoint_to_socket(to, udp->dual_stack);
    sendto(udp->socket, datagram.data, datagram.length, 0, &remote.any, remote.length);
}

bool udp_receive(struct udp *udp, void *bytes, size_t size, size_t *length, struct endpoint *from)
{
    struct socket_address remote = {.length = sizeof remote.ipv6};
    const ssize_t received = recvfrom(udp->socket, bytes, size, 0, &remote.any, &remote.length);
    if (received < 0)
        return false;
    *length = (size_t)received;
    *from = endpoint_of_socket(&remote);
    return true;
}

void udp_wait(struct udp *udp, int64_t milliseconds)
{
    struct pollfd sources[] = {{udp->socket, POLLIN, 0}, {udp->wake, POLLIN, 0}};
    poll(sources, COUNT_OF(sources), (int)milliseconds);
    if (sources[1].revents)
        eventfd_read(udp->wake, &(eventfd_t){0});
}

void udp_wake(struct udp *udp)
{
    eventfd_write(udp->wake, 1);
}

size_t udp_local_addresses(struct address *addresses, size_t max)
{
    struct ifaddrs *all;
    if (getifaddrs(&all) != 0)
        return 0;
    size_t count = 0;
    for (const struct ifaddrs *each = all; each && count < max; each = each->ifa_next) {
        const int family = each->ifa_addr ? each->ifa_addr->sa_family : AF_UNSPEC;
        if (each->ifa_flags & IFF_RUNNING && (family == AF_INET || family == AF_INET6))
            addresses[count++] = address_of_socket(each->ifa_addr);
    }
    freeifaddrs(all);
    return count;
}
