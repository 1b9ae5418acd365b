/* Converts between Muster's addresses and those of the system's sockets. It brings in the system's
 * headers for sockets, which on Windows define many names, so include it in no other header. */
#pragma once

#include "base/types/address.h"

#ifdef _WIN32
#include <ws2tcpip.h>
#else
#include <arpa/inet.h>
#include <netdb.h>
#endif

struct socket_address {
    union {
        struct sockaddr any;
        struct sockaddr_in ipv4;
        struct sockaddr_in6 ipv6;
    };
    socklen_t length;
};

struct address address_of_socket(const struct sockaddr *socket);
struct endpoint endpoint_of_socket(const struct socket_address *socket);

/* An IPv4 address gives a sockaddr_in. */
struct socket_address address_to_socket(const struct address *address, uint16_t port);

/* For a socket that is IPv6 if `dual_stack`, and otherwise IPv4. */
struct socket_address endpoint_to_socket(const struct endpoint *endpoint, bool dual_stack);
