/* A peer's UDP socket, which takes IPv4 and, where the machine has it, IPv6. One thread receives
 * and waits. Any thread may call the other functions. */
#pragma once

#include "base/problem.h"
#include "base/types/address.h"

struct udp;

/* Binds the port on all of the machine's addresses. Port 0 picks a free one. */
struct problem udp_open(uint16_t port, struct udp **udp);
/* Accepts NULL. */
void udp_close(struct udp *udp);

uint16_t udp_port(const struct udp *udp);

/* Never waits. A datagram that cannot be sent is lost, as it might be on the way. */
void udp_send(struct udp *udp, const struct endpoint *to, struct span datagram);

/* Never waits, and returns false if there is no datagram. One that does not fit is cut to `size`.
 */
bool udp_receive(struct udp *udp, void *bytes, size_t size, size_t *length, struct endpoint *from);

/* Waits until there is a datagram, udp_wake() is called or the time has passed. */
void udp_wait(struct udp *udp, int64_t milliseconds);
void udp_wake(struct udp *udp);

/* Fills in up to `max` addresses of the machine's interfaces that are up, and returns how many. */
size_t udp_local_addresses(struct address *addresses, size_t max);

/* Looks up a host's name or parses its address, which may take long. Fills in up to `max`
 * addresses, and returns how many. On Windows, a socket must be open. */
size_t udp_resolve(const char *host, struct address *addresses, size_t max);
