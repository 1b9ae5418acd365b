/* IP addresses and ranges. An IPv4 address is stored as ::ffff:a.b.c.d, so it compares equal to its
 * IPv4-mapped IPv6 form. */
#pragma once

#include "base/text/span.h"

#include <netinet/in.h>

enum {
    ADDRESS_TEXT_SIZE = 46,
};

struct address {
    uint8_t bytes[16];
};

struct address_range {
    struct address first;
    uint8_t bits; /* the prefix length out of 128, also for IPv4 */
};

struct socket_address {
    union {
        struct sockaddr any;
        struct sockaddr_in ipv4;
        struct sockaddr_in6 ipv6;
    };
    socklen_t length;
};

bool address_is_ipv4(const struct address *address);
/* Whether the address cannot be reached from the internet: it is a loopback or link-local address,
 * or belongs to a private network or a carrier's NAT. */
bool address_is_private(const struct address *address);
bool address_equal(const struct address *a, const struct address *b);
struct address address_of_socket(const struct sockaddr *socket);
struct socket_address address_to_socket(const struct address *address, uint16_t port);

/* Returns a key for the network that rate limits treat as one caller: an IPv4 address, or an IPv6
 * /64. */
uint64_t address_network(const struct address *address);

bool address_parse(struct span text, struct address *address);
/* Writes the address as a zero-terminated string, and returns its length. */
size_t address_format(const struct address *address, char text[ADDRESS_TEXT_SIZE]);

/* Splits HOST:PORT or [HOST]:PORT. `port` is -1 where there is none. */
bool address_split_port(struct span text, struct span *host, int32_t *port);

/* Parses 203.0.113.0/24, 2001:db8::/32 or a single address. */
bool address_parse_range(struct span text, struct address_range *range);
bool address_in_range(const struct address *address, const struct address_range *range);
