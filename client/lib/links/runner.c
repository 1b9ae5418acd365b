#include "client/lib/links/runner.h"

#include "base/crypto/secret.h"
#include "base/os/system.h"
#include "base/os/thread.h"
#include "base/os/udp.h"
#include "formats/json/document.h"

#include <sodium.h>
#include <stdlib.h>

enum {
    DATAGRAMS_PER_TICK = 64,
    FLUSH_POLL_MILLISECONDS = 5,
    MAX_SERVERS = 256,
};

struct link_runner {
    struct udp *udp;
    struct link_node *node;
    struct thread *thread;
    atomic_bool is_woken;
    atomic_bool is_stopping;
    void (*renew_lease)(void *context);
    void *context;
};

static void send_datagram(void *runner, const struct endpoint *to, struct span datagram)
{
    udp_send(((struct link_runner *)runner)->udp, to, datagram);
}

static size_t local_addresses(void *runner, struct address *addresses, size_t max)
{
    (void)runner;
    return udp_local_addresses(addresses, max);
}

static void renew_lease(void *context)
{
    const struct link_runner *runner = context;
    runner->renew_lease(runner->context);
}

static void wake(void *context)
{
    struct link_runner *runner = context;
    if (!atomic_exchange(&runner->is_woken, true))
        udp_wake(runner->udp);
}

static void run(void *context)
{
    struct link_runner *runner = context;
    while (!runner->is_stopping) {
        runner->is_woken = false;
        uint8_t bytes[MAX_DATAGRAM_BYTES + 1];
        size_t length;
        struct endpoint from;
        size_t count = 0;
        for (; count < DATAGRAMS_PER_TICK &&
               udp_receive(runner->udp, bytes, sizeof bytes, &length, &from);
             count++)
            link_node_receive(runner->node, &from, span_of_bytes(bytes, length),
                              system_steady_time());
        const int64_t wait = link_node_tick(runner->node, system_steady_time());
        if (count < DATAGRAMS_PER_TICK)
            udp_wait(runner->udp, wait);
    }
}

struct problem link_runner_open(const struct muster_options *options,
                                const struct muster_link_options *link_options,
                                void (*renew)(void *context), void *context,
                                struct link_runner **opened)
{
    struct udp *udp;
    if (udp_open(options->port, &udp).code)
        TRY(udp_open(0, &udp));
    struct link_runner *runner = *opened = memory_alloc(1, sizeof *runner);
    runner->udp = udp;
    runner->renew_lease = renew;
    runner->context = context;
    const struct link_host host = {runner,          udp_port(udp), send_datagram,
                                   local_addresses, renew_lease,   wake};
    runner->node = link_node_new(options, link_options, &host, system_steady_time());
    return thread_start(run, runner, &runner->thread);
}

void link_runner_stop(struct link_runner *runner, int64_t deadline)
{
    if (!runner || !runner->thread)
        return;
    link_node_start_closing(runner->node);
    while (!link_node_is_flushed(runner->node) && system_steady_time() < deadline)
        system_sleep(FLUSH_POLL_MILLISECONDS);
    runner->is_stopping = true;
    udp_wake(runner->udp);
    thread_join(runner->thread);
    runner->thread = NULL;
    link_node_say_goodbye(runner->node);
}

void link_runner_free(struct link_runner *runner)
{
    if (!runner)
        return;
    link_runner_stop(runner, 0);
    link_node_free(runner->node);
    udp_close(runner->udp);
    free(runner);
}

struct link_node *link_runner_node(const struct link_runner *runner)
{
    return runner->node;
}

uint16_t link_runner_port(const struct link_runner *runner)
{
    return udp_port(runner->udp);
}

static bool read_key(const json_t *object, const char *name, uint8_t bytes[static PUBLIC_KEY_BYTES])
{
    const struct span text = document_text(object, name);
    size_t length = 0;
    return sodium_base642bin(bytes, PUBLIC_KEY_BYTES, text.data, text.length, NULL, &length, NULL,
                             sodium_base64_VARIANT_ORIGINAL) == 0 &&
           length == PUBLIC_KEY_BYTES;
}

/* IPv4 comes first. Only the server can tell a peer its public IPv4 endpoint, while its IPv6 ones
 * are its own. */
static void resolve(struct link_server *server)
{
    struct span host;
    int32_t port;
    char name[256];
    if (!address_split_port(span_of(server->name), &host, &port) || port <= 0 ||
        !span_copy(host, name, sizeof name))
        return;
    struct address found[4 * LINK_MAX_SERVER_ENDPOINTS];
    const size_t count = udp_resolve(name, found, COUNT_OF(found));
    for (int ipv4 = 1; ipv4 >= 0; ipv4--)
        for (size_t i = 0, taken = 0; i < count && taken < LINK_MAX_SERVER_ENDPOINTS / 2; i++)
            if (address_is_ipv4(&found[i]) == ipv4) {
                server->endpoints[server->endpoint_count++] =
                    (struct endpoint){found[i], (uint16_t)port};
                taken++;
            }
}

/* Returns the other servers, for the caller to free. */
static struct link_server *read_cluster(const json_t *reply, struct link_lease *lease)
{
    const json_t *servers = json_object_get(json_object_get(reply, "cluster"), "servers");
    const size_t count = MIN(json_array_size(servers), MAX_SERVERS);
    struct link_server *others = memory_alloc(count + 1, sizeof *others);
    for (size_t i = 0; i < count; i++) {
        const json_t *each = json_array_get(servers, i);
        struct link_server server = {(uint16_t)json_integer_value(json_object_get(each, "number")),
                                     document_text(each, "address").data};
        if (!server.number)
            continue;
        if (strcmp(server.name, lease->rendezvous.name) == 0) {
            lease->rendezvous.number = server.number;
        } else {
            resolve(&server);
            others[lease->other_count++] = server;
        }
    }
    lease->others = others;
    return others;
}

void link_runner_take_lease(struct link_runner *runner, const json_t *reply)
{
    struct link_lease lease = {0};
    secret_parse_handle(document_text(reply, "handle"), &lease.handle);
    if (read_key(reply, "rendezvous_key", lease.server_key.bytes) &&
        read_key(reply, "rendezvous_ticket", lease.ticket.bytes)) {
        lease.rendezvous.name = document_text(reply, "rendezvous").data;
    }
    struct link_server *others = NULL;
    if (lease.rendezvous.name) {
        resolve(&lease.rendezvous);
        others = read_cluster(reply, &lease);
    }
    const json_t *contacts = json_object_get(reply, "contacts");
    for (size_t i = 0; i < json_array_size(contacts) && lease.contact_count < LINK_MAX_CONTACTS;
         i++) {
        const json_t *each = json_array_get(contacts, i);
        struct link_contact *contact = &lease.contacts[lease.contact_count];
        lease.contact_count +=
            secret_parse_handle(document_text(each, "handle"), &contact->handle) &&
            read_key(each, "key", contact->key.bytes);
    }
    link_node_set_lease(runner->node, &lease);
    free(others);
}
