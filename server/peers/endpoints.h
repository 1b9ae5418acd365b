/* Finds the peer at an endpoint, which is an address and a port, and counts the peers on each
 * network. One thread at a time.
 *
 * Most networks have one peer. So one peer of each is indexed by its network alone, which serves
 * both purposes, and only the others are indexed by endpoint and counted. */
#pragma once

#include "base/crypto/secret.h"
#include "base/table.h"
#include "server/peers/id_index.h"
#include "server/peers/peer.h"

struct endpoints {
    const struct id_pool *peers;
    const struct secret *secret;
    struct id_index first_by_network;
    struct id_index others_by_endpoint;
    struct table others_per_network;
    struct table peers_per_wide_network;
};

void endpoints_init(struct endpoints *endpoints, const struct id_pool *peers,
                    const struct secret *secret);
void endpoints_free(struct endpoints *endpoints);

/* Returns a keyed hash of the endpoint. */
uint64_t endpoint_hash(const struct secret *secret, const struct address *address, uint16_t port);

/* Returns the number of the peer at the endpoint, or 0. */
uint32_t endpoints_find(const struct endpoints *endpoints, const struct address *address,
                        uint16_t port);

/* No other peer may be at the added peer's endpoint. */
void endpoints_add(struct endpoints *endpoints, uint32_t peer);
void endpoints_remove(struct endpoints *endpoints, uint32_t peer);

/* Returns how many peers are on the address's network: its IPv4 address or IPv6 /64. */
int64_t endpoints_on_network(const struct endpoints *endpoints, const struct address *address);

/* Returns how many peers are in an IPv6 address's /48, which one customer may own. It is 0 for an
 * IPv4 address. */
int64_t endpoints_on_wide_network(const struct endpoints *endpoints, const struct address *address);

/* Starts to load what the other functions will read for that address into the cache. */
void endpoints_prefetch(const struct endpoints *endpoints, const struct address *address);
