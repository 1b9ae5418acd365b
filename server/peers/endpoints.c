#include "server/peers/endpoints.h"

#include "base/types/networks.h"

#include <string.h>

void endpoints_init(struct endpoints *endpoints, const struct id_pool *peers,
                    const struct secret *secret)
{
    const struct id_index empty = {.seed = secret_hash_text(secret, "endpoints")};
    *endpoints = (struct endpoints){peers, secret, empty, empty};
}

void endpoints_free(struct endpoints *endpoints)
{
    id_index_free(&endpoints->first_by_network);
    id_index_free(&endpoints->others_by_endpoint);
    table_free(&endpoints->others_per_network);
    table_free(&endpoints->peers_per_wide_network);
}

static uint64_t endpoint_hash(const struct secret *secret, const struct address *address,
                              uint16_t port)
{
    uint8_t bytes[sizeof address->bytes + 2] = {(uint8_t)(port >> 8), (uint8_t)port};
    memcpy(bytes + 2, address->bytes, sizeof address->bytes);
    return secret_hash(secret, bytes, sizeof bytes);
}

uint64_t endpoints_hash_peer(const struct secret *secret, const struct peer *peer)
{
    return peer->has_key ? secret_hash(secret, &peer->handle, sizeof peer->handle)
                         : endpoint_hash(secret, &peer->address, peer->port);
}

static bool holds_endpoint(const struct peer *peer, const struct address *address, uint16_t port)
{
    return !peer->has_key && peer_is_at(peer, address, port);
}

static const struct peer *peer_at(const struct endpoints *endpoints, uint32_t peer)
{
    return id_pool_item(endpoints->peers, peer);
}

static uint32_t find_first(const struct endpoints *endpoints, uint64_t network)
{
    struct id_search search = id_index_search(&endpoints->first_by_network, network);
    while (id_search_next(&search))
        if (address_network(&peer_at(endpoints, search.id)->address) == network)
            return search.id;
    return 0;
}

uint32_t endpoints_find(const struct endpoints *endpoints, const struct address *address,
                        uint16_t port)
{
    const uint64_t network = address_network(address);
    const uint32_t first = find_first(endpoints, network);
    if (first && holds_endpoint(peer_at(endpoints, first), address, port))
        return first;
    if (!table_number(&endpoints->others_per_network, network))
        return 0;
    struct id_search search = id_index_search(&endpoints->others_by_endpoint,
                                              endpoint_hash(endpoints->secret, address, port));
    while (id_search_next(&search))
        if (holds_endpoint(peer_at(endpoints, search.id), address, port))
            return search.id;
    return 0;
}

void endpoints_add(struct endpoints *endpoints, uint32_t number)
{
    const struct peer *peer = peer_at(endpoints, number);
    const uint64_t network = address_network(&peer->address);
    if (!find_first(endpoints, network)) {
        id_index_add(&endpoints->first_by_network, network, number);
    } else {
        id_index_add(&endpoints->others_by_endpoint, endpoints_hash_peer(endpoints->secret, peer),
                     number);
        table_add(&endpoints->others_per_network, network, 1);
    }
    if (!address_is_ipv4(&peer->address))
        table_add(&endpoints->peers_per_wide_network, network_wide(&peer->address), 1);
}

void endpoints_remove(struct endpoints *endpoints, uint32_t number)
{
    const struct peer *peer = peer_at(endpoints, number);
    const uint64_t network = address_network(&peer->address);
    if (find_first(endpoints, network) == number) {
        id_index_remove(&endpoints->first_by_network, network, number);
    } else {
        id_index_remove(&endpoints->others_by_endpoint,
                        endpoints_hash_peer(endpoints->secret, peer), number);
        table_add(&endpoints->others_per_network, network, -1);
    }
    if (!address_is_ipv4(&peer->address))
        table_add(&endpoints->peers_per_wide_network, network_wide(&peer->address), -1);
}

int64_t endpoints_on_network(const struct endpoints *endpoints, const struct address *address)
{
    const uint64_t network = address_network(address);
    return (find_first(endpoints, network) != 0) +
           (int64_t)table_number(&endpoints->others_per_network, network);
}

int64_t endpoints_on_wide_network(const struct endpoints *endpoints, const struct address *address)
{
    return (int64_t)table_number(&endpoints->peers_per_wide_network, network_wide(address));
}

void endpoints_prefetch(const struct endpoints *endpoints, const struct address *address)
{
    id_index_prefetch(&endpoints->first_by_network, address_network(address));
}
