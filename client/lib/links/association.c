#include "client/lib/links/association.h"

#include "base/big_endian.h"
#include "base/list.h"
#include "base/os/socket_address.h"
#include "base/os/thread.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <usrsctp.h>

enum {
    PORT = 5000,
    BUFFER_BYTES = 512 * 1024, /* for each direction */
    /* In milliseconds. The defaults suit a path that fails for minutes, not a game. */
    FIRST_TIMEOUT = 500,
    MIN_TIMEOUT = 150,
    MAX_TIMEOUT = 2000,
    ACKNOWLEDGEMENT_DELAY = 20,
};

/* Its own address in memory is its address in usrsctp. Taking an address back from usrsctp would
 * start work on another thread, so a closed association waits to be used again, and is never freed.
 */
struct association {
    struct link unused;
    struct socket *socket; /* NULL while it is unused */
    struct buffer packets; /* each after two bytes of length */
};

/* What belongs to the process, as usrsctp does. */
struct sctp_stack {
    struct monitor *_Atomic lock;
    bool has_started;
    int64_t ticked_at;
    struct list unused;
};

static struct sctp_stack stack;

static void lock_stack(void)
{
    if (!stack.lock) {
        struct monitor *made = monitor_new();
        struct monitor *none = NULL;
        if (!atomic_compare_exchange_strong(&stack.lock, &none, made))
            monitor_free(made);
    }
    monitor_lock(stack.lock);
}

static void unlock_stack(void)
{
    monitor_unlock(stack.lock);
}

/* usrsctp calls this under the lock, and from any association's timer. */
static int queue_packet(void *address, void *bytes, size_t length, uint8_t tos, uint8_t set_df)
{
    (void)tos;
    (void)set_df;
    struct association *association = address;
    if (association->socket) {
        uint8_t head[2];
        big_endian_put(head, sizeof head, length);
        buffer_add(&association->packets, head, sizeof head);
        buffer_add(&association->packets, bytes, length);
    }
    return 0;
}

/* Every extension is off: none is needed, and each would read a stranger's packets. */
static void start_stack(void)
{
    usrsctp_init_nothreads(0, queue_packet, NULL);
    usrsctp_sysctl_set_sctp_ecn_enable(0);
    usrsctp_sysctl_set_sctp_pr_enable(0);
    usrsctp_sysctl_set_sctp_auto_asconf(0);
    usrsctp_sysctl_set_sctp_asconf_enable(0);
    usrsctp_sysctl_set_sctp_auth_enable(0);
    usrsctp_sysctl_set_sctp_reconfig_enable(0);
    usrsctp_sysctl_set_sctp_max_retran_chunk(0);
    usrsctp_sysctl_set_sctp_initial_cwnd(10);
    stack.has_started = true;
}

#define SET_OPTION(socket, level, name, ...) \
    (usrsctp_setsockopt((socket), (level), (name), &__VA_ARGS__, sizeof(__VA_ARGS__)) == 0)

/* The link notices a dead peer, so SCTP never gives up and sends no heartbeats. */
static bool set_options(struct socket *socket, size_t max_packet)
{
    const struct sctp_paddrparams path = {
        .spp_pathmtu = (uint32_t)(max_packet - sizeof(struct sctp_common_header)),
        .spp_flags = SPP_HB_DISABLE | SPP_PMTUD_DISABLE,
        .spp_pathmaxrxt = UINT16_MAX};
    const struct sctp_rtoinfo timeouts = {0, FIRST_TIMEOUT, MAX_TIMEOUT, MIN_TIMEOUT};
    const struct sctp_initmsg streams = {1, 1, UINT16_MAX, MAX_TIMEOUT};
    const struct sctp_assocparams retries = {.sasoc_asocmaxrxt = UINT16_MAX};
    const struct sctp_sack_info acknowledgements = {0, ACKNOWLEDGEMENT_DELAY, 2};
    const struct linger abort_on_close = {.l_onoff = 1};
    return usrsctp_set_non_blocking(socket, 1) == 0 &&
           SET_OPTION(socket, SOL_SOCKET, SO_LINGER, abort_on_close) &&
           SET_OPTION(socket, SOL_SOCKET, SO_SNDBUF, (int){BUFFER_BYTES}) &&
           SET_OPTION(socket, SOL_SOCKET, SO_RCVBUF, (int){BUFFER_BYTES}) &&
           SET_OPTION(socket, IPPROTO_SCTP, SCTP_NODELAY, (int){1}) &&
           SET_OPTION(socket, IPPROTO_SCTP, SCTP_PEER_ADDR_PARAMS, path) &&
           SET_OPTION(socket, IPPROTO_SCTP, SCTP_RTOINFO, timeouts) &&
           SET_OPTION(socket, IPPROTO_SCTP, SCTP_INITMSG, streams) &&
           SET_OPTION(socket, IPPROTO_SCTP, SCTP_ASSOCINFO, retries) &&
           SET_OPTION(socket, IPPROTO_SCTP, SCTP_DELAYED_SACK, acknowledgements);
}

static void release(struct association *association)
{
    struct socket *socket = association->socket;
    association->socket = NULL;
    usrsctp_close(socket);
    buffer_free(&association->packets);
    list_append(&stack.unused, &association->unused);
}

static bool start_connecting(struct association *association, size_t max_packet)
{
    struct sockaddr_conn both = {
        .sconn_family = AF_CONN, .sconn_port = htons(PORT), .sconn_addr = association};
    association->socket = usrsctp_socket(AF_CONN, SOCK_STREAM, IPPROTO_SCTP, NULL, NULL, 0, NULL);
    if (association->socket && set_options(association->socket, max_packet) &&
        usrsctp_bind(association->socket, (struct sockaddr *)&both, sizeof both) == 0) {
        /* It reports that it is in progress, and shows that by its first packet. */
        usrsctp_connect(association->socket, (struct sockaddr *)&both, sizeof both);
        if (association->packets.length)
            return true;
    }
    release(association);
    return false;
}

struct association *association_open(size_t max_packet)
{
    lock_stack();
    if (!stack.has_started)
        start_stack();
    struct association *association = NULL;
    if (stack.unused.first) {
        association = CONTAINER_OF(stack.unused.first, struct association, unused);
        list_remove(&stack.unused, &association->unused);
    }
    /* usrsctp may hold on to a closed socket's address for a moment. */
    if (!association || !start_connecting(association, max_packet)) {
        association = memory_alloc(1, sizeof *association);
        usrsctp_register_address(association);
        if (!start_connecting(association, max_packet))
            association = NULL;
    }
    unlock_stack();
    return association;
}

void association_close(struct association *association)
{
    if (!association)
        return;
    lock_stack();
    release(association);
    unlock_stack();
}

void associations_tick(int64_t steady)
{
    lock_stack();
    const int64_t elapsed = steady - stack.ticked_at;
    if (elapsed > 0) {
        stack.ticked_at = steady;
        if (stack.has_started)
            usrsctp_handle_timers((uint32_t)MIN(elapsed, MAX_TIMEOUT));
    }
    unlock_stack();
}

void association_receive_packet(struct association *association, struct span packet)
{
    lock_stack();
    usrsctp_conninput(association, packet.data, packet.length, 0);
    unlock_stack();
}

void association_send_packets(struct association *association,
                              void (*send)(void *context, struct span packet), void *context)
{
    lock_stack();
    struct buffer packets = association->packets;
    association->packets = (struct buffer){0};
    unlock_stack();
    for (size_t at = 0, length; at < packets.length; at += 2 + length) {
        length = (size_t)big_endian_get((const uint8_t *)packets.data + at, 2);
        send(context, (struct span){packets.data + at + 2, length});
    }
    buffer_free(&packets);
}

struct association_status association_status(struct association *association)
{
    struct sctp_status status = {0};
    lock_stack();
    const bool exists = usrsctp_getsockopt(association->socket, IPPROTO_SCTP, SCTP_STATUS, &status,
                                           &(socklen_t){sizeof status}) == 0;
    unlock_stack();
    const bool is_open = exists && status.sstat_state == SCTP_ESTABLISHED;
    const bool is_opening = exists && status.sstat_state & (SCTP_COOKIE_WAIT | SCTP_COOKIE_ECHOED);
    return (struct association_status){is_open, !is_open && !is_opening,
                                       is_open && status.sstat_unackdata > 0};
}

size_t association_write(struct association *association, struct span bytes)
{
    lock_stack();
    const ssize_t written = usrsctp_sendv(association->socket, bytes.data, bytes.length, NULL, 0,
                                          NULL, 0, SCTP_SENDV_NOINFO, 0);
    unlock_stack();
    return (size_t)MAX(written, 0);
}

size_t association_read(struct association *association, void *bytes, size_t size)
{
    struct sctp_rcvinfo information;
    lock_stack();
    const ssize_t length =
        usrsctp_recvv(association->socket, bytes, size, NULL, NULL, &information,
                      &(socklen_t){sizeof information}, &(unsigned){0}, &(int){0});
    unlock_stack();
    return (size_t)MAX(length, 0);
}
