#include "base/os/udp.h"

#include "base/os/socket_address.h"

#include <iphlpapi.h>
#include <stdlib.h>

enum {
    BUFFER_BYTES = 2 * 1024 * 1024,
    ADAPTER_LIST_BYTES = 256 * 1024,
};

struct udp {
    SOCKET socket;
    WSAEVENT events[2]; /* a datagram has come, and udp_wake() was called */
    bool dual_stack;
    uint16_t port;
};

static void set_option(const struct udp *udp, int level, int option, int value)
{
    setsockopt(udp->socket, level, option, (const char *)&value, sizeof value);
}

static SOCKET new_socket(int family)
{
    return WSASocketW(family, SOCK_DGRAM, 0, NULL, 0,
                      WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
}

static bool bind_all(struct udp *udp, uint16_t port)
{
    udp->socket = new_socket(AF_INET6);
    udp->dual_stack = udp->socket != INVALID_SOCKET;
    if (udp->dual_stack)
        set_option(udp, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    else
        udp->socket = new_socket(AF_INET);
    if (udp->socket == INVALID_SOCKET)
        return false;
    set_option(udp, SOL_SOCKET, SO_EXCLUSIVEADDRUSE, 1);
    set_option(udp, SOL_SOCKET, SO_RCVBUF, BUFFER_BYTES);
    set_option(udp, SOL_SOCKET, SO_SNDBUF, BUFFER_BYTES);

    const struct address all =
        udp->dual_stack ? (struct address){{0}} : address_of_ipv4((const uint8_t[4]){0});
    struct socket_address local = address_to_socket(&all, port);
    /* WSAEventSelect() also makes the socket non-blocking. */
    if (bind(udp->socket, &local.any, local.length) != 0 ||
        getsockname(udp->socket, &local.any, &local.length) != 0 ||
        WSAEventSelect(udp->socket, udp->events[0], FD_READ) != 0)
        return false;
    udp->port = endpoint_of_socket(&local).port;
    return true;
}

struct problem udp_open(uint16_t port, struct udp **opened)
{
    if (WSAStartup(MAKEWORD(2, 2), &(WSADATA){0}) != 0)
        return problem_of(PROBLEM_UNAVAILABLE, "cannot start Windows Sockets");
    struct udp *udp = memory_alloc(1, sizeof *udp);
    for (size_t i = 0; i < COUNT_OF(udp->events); i++)
        udp->events[i] = CreateEventW(NULL, FALSE, FALSE, NULL); /* a wait resets it */
    if (bind_all(udp, port)) {
        *opened = udp;
        return NO_PROBLEM;
    }
    const struct problem problem =
        problem_of(PROBLEM_UNAVAILABLE, "cannot open UDP port %u: Windows Sockets error %d", port,
                   WSAGetLastError());
    udp_close(udp);
    return problem;
}

void udp_close(struct udp *udp)
{
    if (!udp)
        return;
    closesocket(udp->socket);
    for (size_t i = 0; i < COUNT_OF(udp->events); i++)
        CloseHandle(udp->events[i]);
    free(udp);
    WSACleanup();
}

uint16_t udp_port(const struct udp *udp)
{
    return udp->port;
}

void udp_send(struct udp *udp, const struct endpoint *to, struct span datagram)
{
    const struct socket_address remote = endpoint_to_socket(to, udp->dual_stack);
    sendto(udp->socket, datagram.data, (int)datagram.length, 0, &remote.any, remote.length);
}

bool udp_receive(struct udp *udp, void *bytes, size_t size, size_t *length, struct endpoint *from)
{
    for (;;) {
        struct socket_address remote = {.length = sizeof remote.ipv6};
        const int received =
            recvfrom(udp->socket, bytes, (int)size, 0, &remote.any, &remote.length);
        const int error = received < 0 ? WSAGetLastError() : 0;
        /* Windows reports here that an earlier datagram met a closed port or ran out of hops. */
        if (error == WSAECONNRESET || error == WSAENETRESET)
            continue;
        if (error && error != WSAEMSGSIZE)
            return false;
        *length = error ? size : (size_t)received;
        *from = endpoint_of_socket(&remote);
        return true;
    }
}

void udp_wait(struct udp *udp, int64_t milliseconds)
{
    WaitForMultipleObjects(COUNT_OF(udp->events), udp->events, FALSE, (DWORD)milliseconds);
}

void udp_wake(struct udp *udp)
{
    SetEvent(udp->events[1]);
}

size_t udp_local_addresses(struct address *addresses, size_t max)
{
    ULONG size = ADAPTER_LIST_BYTES;
    IP_ADAPTER_ADDRESSES *all = memory_alloc(1, size);
    const ULONG flags = GAA_FLAG_SKIP_ANYCAST | GAA_FLAG_SKIP_MULTICAST | GAA_FLAG_SKIP_DNS_SERVER;
    const bool listed = GetAdaptersAddresses(AF_UNSPEC, flags, NULL, all, &size) == NO_ERROR;
    size_t count = 0;
    for (const IP_ADAPTER_ADDRESSES *adapter = listed ? all : NULL; adapter;
         adapter = adapter->Next)
        for (const IP_ADAPTER_UNICAST_ADDRESS *each = adapter->FirstUnicastAddress;
             each && count < max && adapter->OperStatus == IfOperStatusUp; each = each->Next)
            addresses[count++] = address_of_socket(each->Address.lpSockaddr);
    free(all);
    return count;
}
