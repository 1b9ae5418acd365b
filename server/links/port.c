#include "server/links/port.h"

#include "base/os/socket_address.h"
#include "base/os/udp.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    BUFFER_BYTES = 4 * 1024 * 1024,
    MAX_LOCALS = 256,
    MAX_RESOLVED = 8,
};

struct port_slot {
    uint8_t bytes[MAX_DATAGRAM_BYTES + 1];
    struct iovec vector;
    struct socket_address remote;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct in6_pktinfo))];
};

struct port_batch {
    struct mmsghdr headers[PORT_BATCH];
    struct port_slot slots[PORT_BATCH];
    size_t count;
};

struct udp_port {
    int socket;
    bool is_ipv6;
    bool is_wildcard;
    struct port_batch in;
    struct port_batch out;
    size_t refused;
    struct address locals[MAX_LOCALS]; /* the first is zero, and lets the system choose */
    size_t local_count;
};

static void set_option(const struct udp_port *port, int level, int option, int value)
{
    setsockopt(port->socket, level, option, &value, sizeof value);
}

static bool bind_to(struct udp_port *port, const struct address *address, uint16_t *number)
{
    struct socket_address local = address_to_socket(address, *number);
    port->is_ipv6 = local.any.sa_family == AF_INET6;
    port->is_wildcard = address_is_wildcard(address);
    port->socket = socket(local.any.sa_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (port->socket < 0)
        return false;
    set_option(port, SOL_SOCKET, SO_RCVBUF, BUFFER_BYTES);
    set_option(port, SOL_SOCKET, SO_SNDBUF, BUFFER_BYTES);
    /* Our datagrams fit any path, so the kernel need not prepare them for being fragmented. */
    set_option(port, IPPROTO_IP, IP_MTU_DISCOVER, IP_PMTUDISC_PROBE);
    if (port->is_ipv6)
        set_option(port, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    if (port->is_wildcard)
        set_option(port, port->is_ipv6 ? IPPROTO_IPV6 : IPPROTO_IP,
                   port->is_ipv6 ? IPV6_RECVPKTINFO : IP_PKTINFO, 1);
    if (bind(port->socket, &local.any, local.length) != 0 ||
        getsockname(port->socket, &local.any, &local.length) != 0)
        return false;
    *number = endpoint_of_socket(&local).port;
    return true;
}

static void prepare_slot(struct port_batch *batch, size_t index, size_t length)
{
    struct port_slot *slot = &batch->slots[index];
    slot->vector = (struct iovec){slot->bytes, length};
    batch->headers[index].msg_hdr = (struct msghdr){.msg_name = &slot->remote,
                                                    .msg_namelen = sizeof slot->remote.ipv6,
                                                    .msg_iov = &slot->vector,
                                                    .msg_iovlen = 1,
                                                    .msg_control = slot->control,
                                                    .msg_controllen = sizeof slot->control};
}

struct problem udp_port_open(const char *host, uint16_t *number, struct udp_port **opened)
{
    struct address found[MAX_RESOLVED];
    const size_t count = udp_resolve(host, found, MAX_RESOLVED);
    if (!count)
        return problem_of(PROBLEM_INVALID_FIELD, "links.listen: cannot find the host \"%s\"", host);
    /* Of a name's several addresses, peers try the IPv4 one first. */
    const struct address *chosen = found;
    while (!address_is_ipv4(chosen) && chosen + 1 < found + count)
        chosen++;

    struct udp_port *port = memory_alloc(1, sizeof *port);
    port->local_count = 1;
    port->in.count = PORT_BATCH;
    const struct address all_ipv4 = address_of_ipv4((const uint8_t[4]){0});
    if (bind_to(port, chosen, number) ||
        (port->socket < 0 && port->is_wildcard && bind_to(port, &all_ipv4, number))) {
        *opened = port;
        return NO_PROBLEM;
    }
    const struct problem problem =
        problem_of(PROBLEM_UNAVAILABLE, "cannot listen on %s, UDP port %u: %s", host, *number,
                   strerror(errno));
    udp_port_close(port);
    return problem;
}

void udp_port_close(struct udp_port *port)
{
    if (port && port->socket >= 0)
        close(port->socket);
    free(port);
}

int udp_port_descriptor(const struct udp_port *port)
{
    return port->socket;
}

static struct address local_of(const struct udp_port *port, const struct msghdr *header)
{
    struct address local = {{0}};
    const struct cmsghdr *control = CMSG_FIRSTHDR(header);
    const char *data = control ? (const char *)(control + 1) : NULL;
    if (data && port->is_ipv6)
        memcpy(local.bytes, data + offsetof(struct in6_pktinfo, ipi6_addr), sizeof local.bytes);
    else if (data)
        local = address_of_ipv4(data + offsetof(struct in_pktinfo, ipi_addr));
    return local;
}

size_t udp_port_receive(struct udp_port *port, struct received_datagram datagrams[PORT_BATCH])
{
    struct port_batch *in = &port->in;
    /* Only the slots that were last used have changed. */
    for (size_t i = 0; i < in->count; i++)
        prepare_slot(in, i, sizeof in->slots[i].bytes);
    const int count = recvmmsg(port->socket, in->headers, PORT_BATCH, 0, NULL);
    in->count = (size_t)MAX(count, 0);
    for (size_t i = 0; i < in->count; i++)
        datagrams[i] = (struct received_datagram){
            span_of_bytes(in->slots[i].bytes, in->headers[i].msg_len),
            endpoint_of_socket(&in->slots[i].remote), local_of(port, &in->headers[i].msg_hdr)};
    return in->count;
}

uint8_t udp_port_name_local(struct udp_port *port, const struct address *local)
{
    for (size_t i = 0; i < port->local_count; i++)
        if (address_equal(&port->locals[i], local))
            return (uint8_t)i;
    if (port->local_count == MAX_LOCALS)
        return 0;
    port->locals[port->local_count] = *local;
    return (uint8_t)port->local_count++;
}

const struct address *udp_port_local(const struct udp_port *port, uint8_t name)
{
    return &port->locals[name];
}

static void send_queued(struct udp_port *port)
{
    struct port_batch *out = &port->out;
    for (size_t done = 0; done < out->count;) {
        const int sent =
            sendmmsg(port->socket, out->headers + done, (unsigned)(out->count - done), 0);
        port->refused += sent <= 0;
        done += (size_t)MAX(sent, 1);
    }
    out->count = 0;
}

uint8_t *udp_port_room(struct udp_port *port)
{
    if (port->out.count == PORT_BATCH)
        send_queued(port);
    return port->out.slots[port->out.count].bytes;
}

static void set_source(const struct udp_port *port, struct msghdr *header,
                       const struct address *local)
{
    struct in6_pktinfo ipv6 = {0};
    struct in_pktinfo ipv4 = {0};
    memcpy(&ipv6.ipi6_addr, local->bytes, sizeof ipv6.ipi6_addr);
    memcpy(&ipv4.ipi_spec_dst, local->bytes + IPV4_OFFSET, sizeof ipv4.ipi_spec_dst);
    const size_t size = port->is_ipv6 ? sizeof ipv6 : sizeof ipv4;
    struct cmsghdr *control = header->msg_control;
    *control = (struct cmsghdr){.cmsg_len = CMSG_LEN(size),
                                .cmsg_level = port->is_ipv6 ? IPPROTO_IPV6 : IPPROTO_IP,
                                .cmsg_type = port->is_ipv6 ? IPV6_PKTINFO : IP_PKTINFO};
    memcpy(CMSG_DATA(control), port->is_ipv6 ? (const void *)&ipv6 : &ipv4, size);
    header->msg_controllen = CMSG_SPACE(size);
}

void udp_port_add(struct udp_port *port, size_t length, const struct endpoint *to,
                  const struct address *local)
{
    const size_t index = port->out.count++;
    struct msghdr *header = &port->out.headers[index].msg_hdr;
    prepare_slot(&port->out, index, length);
    port->out.slots[index].remote = endpoint_to_socket(to, port->is_ipv6);
    header->msg_namelen = port->out.slots[index].remote.length;
    header->msg_controllen = 0;
    if (!address_is_wildcard(local))
        set_source(port, header, local);
}

size_t udp_port_flush(struct udp_port *port)
{
    send_queued(port);
    const size_t refused = port->refused;
    port->refused = 0;
    return refused;
}
