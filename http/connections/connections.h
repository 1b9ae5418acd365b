/* The limits on connections: how many there are, how long each may take, and how many TLS
 * handshakes an address may waste. Private to http/.
 *
 * At a limit on their number, the connection that has waited longest is cut to make way for the new
 * one. A caller that sends its request at once is therefore served however many others stall.
 *
 * All threads share one `connection_limits`, whose counters are atomic. Each network thread has its
 * own `connection_set`, which no other thread touches. Nothing here takes a lock, and a connection
 * that stays within the limits costs no system call. */
#pragma once

#include "base/list.h"
#include "base/snapshot.h"
#include "http/http.h"

enum {
    /* Networks are counted in this many buckets. The hash is seeded, so a caller cannot choose
     * whose bucket it shares. */
    NETWORK_BUCKETS = 1 << 14,
};

/* The options that a reload can change. */
struct connection_options {
    struct snapshot snapshot;
    struct http_limits limits;
    struct trusted_proxies proxies;
    struct address_range ranges[]; /* holds the proxies */
};

struct connection_limits {
    struct snapshot_slot options;
    struct http_handler handler;
    int64_t max_by_files; /* the connections that the process's limit on open files allows */
    uint64_t seed;
    _Atomic int64_t connections;
    _Atomic int64_t cuts[HTTP_CUTS];
    _Atomic int32_t per_network[NETWORK_BUCKETS];
    _Atomic int32_t per_wide_network[NETWORK_BUCKETS]; /* IPv6 only */
    /* The TLS connections that closed without having been served, by wide network. */
    struct wasted_handshakes {
        _Atomic int32_t minute; /* of the steady clock */
        _Atomic int32_t count;  /* in that minute */
    } wasted[NETWORK_BUCKETS];
};

struct connection_set {
    struct connection_limits *limits;
    int64_t now;         /* the machine's steady time at the last connection_set_sweep() */
    struct list reading; /* the connections in each phase, oldest first */
    struct list transferring;
    struct list by_bucket[NETWORK_BUCKETS];
};

enum connection_phase {
    PHASE_READING,      /* headers or a body, which must arrive within limits.request_time */
    PHASE_TRANSFERRING, /* a reply, or a body with a token, which must keep a minimum speed */
    PHASE_UNTIMED,      /* the server is working on the request */
};

struct connection {
    struct link in_phase;
    struct link in_bucket;
    struct list *phase_list; /* NULL in PHASE_UNTIMED */
    int64_t since;           /* when the phase began, or when the speed was last checked */
    uint64_t transferred;    /* the bytes sent and received at that check */
    struct address address;  /* of the socket */
    const struct certificate *certificate; /* a hold, or NULL without TLS */
    int socket;
    int bucket;
    int wide_bucket;
    bool of_proxy;
    bool in_head; /* libmicrohttpd has begun a request that it has not yet handed over */
    bool served;  /* a request on it was within the limits on its address */
    bool sending_file;
    bool released; /* it counts towards no limit any more */
};

/* Also raises the process's limit on open files as far as it may. */
void connection_limits_init(struct connection_limits *limits);
void connection_limits_free(struct connection_limits *limits);

/* Puts a copy of the options' limits and proxies in force. One thread at a time. */
void connection_limits_configure(struct connection_limits *limits,
                                 const struct http_options *options);

/* Returns the options in force. They last until connection_limits_free(). */
static inline const struct connection_options *
connection_limits_options(const struct connection_limits *limits)
{
    return snapshot_current(&limits->options);
}

/* Returns how many connections may be open. */
int64_t connection_limits_max(const struct connection_limits *limits);

/* Returns the index below NETWORK_BUCKETS that a network is counted under. */
int connection_limits_bucket(const struct connection_limits *limits, uint64_t network);

/* Adds a new connection, which takes over the hold on the certificate, if there is one. This may
 * cut it, or an older one, to keep the limits. */
struct connection *connection_add(struct connection_set *set, int socket,
                                  const struct address *address,
                                  const struct certificate *certificate);
/* Frees the connection. Call it before the socket is closed. */
void connection_remove(struct connection_set *set, struct connection *connection);

/* Sets the connection's phase, and restarts its deadline. */
void connection_enter(struct connection_set *set, struct connection *connection,
                      enum connection_phase phase);

/* Between these two calls, a trusted proxy's connection counts towards the limit of the client
 * whose request it carries. */
struct problem connection_begin_proxied(struct connection_set *set, struct connection *connection,
                                        const struct address *client);
void connection_end_proxied(struct connection_set *set, struct connection *connection);

/* Cuts the connections that have missed their deadline. */
void connection_set_sweep(struct connection_set *set, int64_t now);

/* Cuts the connections that are sending a file. */
void connection_set_cut_downloads(struct connection_set *set);
