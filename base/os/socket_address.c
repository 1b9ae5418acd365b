#include "base/os/socket_address.h"

#include <string.h>

struct address address_of_socket(const struct sockaddr *socket)
{
    const char *bytes = (const char *)socket;
    if (socket->sa_family == AF_INET)
        return address_of_ipv4(bytes + offsetof(struct sockaddr_in, sin_addr));
    struct address address = address_of_ipv4((const uint8_t[4]){0});
    if (socket->sa_family == AF_INET6)
        memcpy(address.bytes, bytes + offsetof(struct sockaddr_in6, sin6_addr), 16);
    return address;
}

struct endpoint endpoint_of_socket(const struct socket_address *socket)
{
    /* The port is at the same place in both families. */
    return (struct endpoint){address_of_socket(&socket->any), ntohs(socket->ipv4.sin_port)};
}

struct socket_address endpoint_to_socket(const struct endpoint *endpoint, bool dual_stack)
{
    const uint8_t *bytes = endpoint->address.bytes;
    const uint16_t port = htons(endpoint->port);
    struct socket_address socket = {.ipv6 = {0}};
    if (!dual_stack && address_is_ipv4(&endpoint->address)) {
        socket.ipv4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = port};
        memcpy(&socket.ipv4.sin_addr, bytes + IPV4_OFFSET, sizeof socket.ipv4.sin_addr);
        socket.length = sizeof socket.ipv4;
    } else {
        socket.ipv6 = (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_port = port};
        memcpy(&socket.ipv6.sin6_addr, bytes, sizeof socket.ipv6.sin6_addr);
        socket.length = sizeof socket.ipv6;
    }
    return socket;
}

struct socket_address address_to_socket(const struct address *address, uint16_t port)
{
    return endpoint_to_socket(&(struct endpoint){*address, port}, false);
}
