/* Finds the peer at an endpoint, which is an address and a port, and counts the peers on each
 * network. One thread at a time.
 *
 * Most networks have one peer. So one peer of each is indexed by its network alone, which serves
 * both purposes, and only the others are indexed by endpoint and counted.
 *
 * Any number of peers with keys may share an endpoint, so they are counted but never found. */
#pragma once

#include "base/crypto/secret.h"
#include "base/table.h"
#include "server/index/id_index.h"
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

/* Returns a keyed hash of what tells a peer apart: its endpoint, or its handle if it has a key. */
uint64_t endpoints_hash_peer(const struct secret *secret, const struct peer *peer);

/* Returns the number of the peer without a key at the endpoint, or 0. */
uint32_t endpoints_find(const struct endpoints *endpoints, const struct address *address,
                        uint16_t port);

/* Two peers without keys must not have the same endpoint. */
void endpoints_add(struct endpoints *endpoints, uint32_t peer);
void endpoints_remove(struct endpoints *endpoints, uint32_t peer);

/* Returns how many peers are on the address's network: its IPv4 address or IPv6 /64. */
int64_t endpoints_on_network(const struct endpoints *endpoints, const struct address *address);

/* Returns how many peers are in an IPv6 address's /48, which one customer may own. It is 0 for an
 * IPv4 address. */
int64_t endpoints_on_wide_network(const struct endpoints *endpoints, const struct address *address);

/* Starts to load what the other functions will read for that address into the cache. */
void endpoints_prefetch(const struct endpoints *endpoints, const struct address *address);
