/* IP addresses and ranges. An IPv4 address is stored as ::ffff:a.b.c.d, so it compares equal to its
 * IPv4-mapped IPv6 form. */
#pragma once

#include "base/text/span.h"

enum {
    ADDRESS_TEXT_SIZE = 46,
    IPV4_OFFSET = 12, /* of an IPv4 address's four bytes in struct address */
};

struct address {
    uint8_t bytes[16];
};

struct address_range {
    struct address first;
    uint8_t bits; /* the prefix length out of 128, also for IPv4 */
};

/* An address with a port. A zeroed endpoint stands for none. */
struct endpoint {
    struct address address;
    uint16_t port;
};

bool address_is_ipv4(const struct address *address);
/* Whether the address cannot be reached from the internet: it is a loopback or link-local address,
 * or belongs to a private network or a carrier's NAT. */
bool address_is_private(const struct address *address);
bool address_equal(const struct address *a, const struct address *b);
bool address_is_loopback(const struct address *address);
/* Whether the address is 0.0.0.0 or ::, which stand for all of a machine's addresses. */
bool address_is_wildcard(const struct address *address);
/* Whether the address names one machine on any of its interfaces: it is no wildcard, multicast or
 * broadcast address, and no link-local IPv6 address. */
bool address_is_unicast(const struct address *address);
/* Returns the address of four bytes in network order. */
struct address address_of_ipv4(const void *bytes);

static inline bool endpoint_equal(const struct endpoint *a, const struct endpoint *b)
{
    return a->port == b->port && address_equal(&a->address, &b->address);
}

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
