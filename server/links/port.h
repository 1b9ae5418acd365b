/* The rendezvous's socket, which receives and sends in batches.
 *
 * A NAT accepts a reply only from the address that the request went to. So on a machine with
 * several addresses, the port notes where each datagram arrived, and sends from there. One thread
 * at a time.
 */
#pragma once

#include "base/problem.h"
#include "formats/links/packet.h"

enum {
    PORT_BATCH = 64,
};

struct udp_port;

struct received_datagram {
    struct span bytes; /* one byte more than MAX_DATAGRAM_BYTES if it is oversized */
    struct endpoint from;
    struct address local;
};

/* The host "::" also works on a machine without IPv6. Sets `number` if it is 0. */
struct problem udp_port_open(const char *host, uint16_t *number, struct udp_port **port);
/* Accepts NULL. */
void udp_port_close(struct udp_port *port);

/* For poll(). */
int udp_port_descriptor(const struct udp_port *port);

/* Never waits. Returns how many have come, which last until the next call. */
size_t udp_port_receive(struct udp_port *port, struct received_datagram datagrams[PORT_BATCH]);

/* Returns a byte that stands for one of the machine's addresses, which a session can keep. */
uint8_t udp_port_name_local(struct udp_port *port, const struct address *local);
const struct address *udp_port_local(const struct udp_port *port, uint8_t name);

/* Returns MAX_DATAGRAM_BYTES of room for the next datagram, which udp_port_add() then queues. */
uint8_t *udp_port_room(struct udp_port *port);
void udp_port_add(struct udp_port *port, size_t length, const struct endpoint *to,
                  const struct address *local);

/* Sends what is queued. Returns how many datagrams the system has refused since the last call. */
size_t udp_port_flush(struct udp_port *port);
