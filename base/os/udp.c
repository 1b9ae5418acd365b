/* The part of udp.h that is the same on all systems. */
#include "base/os/udp.h"

#include "base/os/socket_address.h"

size_t udp_resolve(const char *host, struct address *addresses, size_t max)
{
    struct addrinfo *found;
    if (getaddrinfo(host, NULL, &(struct addrinfo){.ai_socktype = SOCK_DGRAM}, &found) != 0)
        return 0;
    size_t count = 0;
    for (const struct addrinfo *each = found; each && count < max; each = each->ai_next)
        addresses[count++] = address_of_socket(each->ai_addr);
    freeaddrinfo(found);
    return count;
}
