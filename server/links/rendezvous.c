/* Opens the rendezvous, and runs its thread. */
#include "base/big_endian.h"
#include "base/os/system.h"
#include "server/links/state.h"

#include <errno.h>
#include <poll.h>
#include <sodium.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    LONGEST_WAIT = 500, /* milliseconds */
    RATE_WINDOW = 100,
    /* Under load, the thread lets datagrams gather, since waking costs more than one of them does.
     * These are the longest times for that in microseconds: while peers wait for the relay or an
     * introduction, and while only keep-alives come. */
    BUSY_GATHERING = 1000,
    IDLE_GATHERING = 16000,
    MAX_TOLD_OF_STOP = 100000,
};

const char *const drop_reason_names[DROP_REASONS] = {
    "malformed",  "oversized",   "forged",       "replayed",
    "no_session", "not_allowed", "rate_limited", "not_sent",
};

static void wake(void *context)
{
    struct rendezvous *rendezvous = context;
    if (!atomic_exchange(&rendezvous->is_woken, true))
        eventfd_write(rendezvous->wake, 1);
}

static void apply_rules(void *rendezvous, const struct change *change)
{
    (void)change;
    wake(rendezvous);
}

static bool is_live(void *context, uint64_t handle, uint64_t key_id)
{
    return link_sessions_is_live(&((struct rendezvous *)context)->sessions, handle, key_id);
}

/* How fast datagrams have lately come, on the system's clock. */
struct arrival_rate {
    int64_t per_second;
    int64_t counted_since;
    int64_t count;
};

static void count_arrivals(struct arrival_rate *rate, size_t count)
{
    const int64_t now = system_steady_time();
    rate->count += (int64_t)count;
    if (now - rate->counted_since >= RATE_WINDOW)
        *rate = (struct arrival_rate){rate->count * SECOND / (now - rate->counted_since), now};
}

/* Returns the microseconds in which a batch gathers, or 0 if too few would come to pay for it. */
static int64_t gathering_time(const struct rendezvous *rendezvous, int64_t per_second)
{
    const int64_t longest =
        rendezvous->now.steady < rendezvous->busy_until ? BUSY_GATHERING : IDLE_GATHERING;
    const int64_t gap = 1000 * SECOND / MAX(per_second, 1);
    return longest >= 4 * gap ? MIN(longest, PORT_BATCH * gap) : 0;
}

static void wait_for_work(struct rendezvous *rendezvous, int64_t per_second)
{
    const int64_t gathering = gathering_time(rendezvous, per_second);
    if (gathering) {
        nanosleep(&(struct timespec){0, gathering * 1000}, NULL);
        return;
    }
    struct pollfd sources[] = {{udp_port_descriptor(rendezvous->port), POLLIN, 0},
                               {rendezvous->wake, POLLIN, 0}};
    poll(sources, COUNT_OF(sources), LONGEST_WAIT);
    if (sources[1].revents)
        eventfd_read(rendezvous->wake, &(eventfd_t){0});
}

/* Peers that are told open new sessions as soon as the server is back. The others notice at their
 * next keep-alive. */
static void tell_of_stop(struct rendezvous *rendezvous)
{
    for (uint32_t number = 1; number <= MIN(rendezvous->sessions.last, MAX_TOLD_OF_STOP);
         number++) {
        struct link_session *session = link_sessions_get(&rendezvous->sessions, number);
        if (session)
            rendezvous_send(rendezvous, session, &(struct packet){PACKET_END});
    }
    udp_port_flush(rendezvous->port);
}

static void run(void *context)
{
    struct rendezvous *rendezvous = context;
    pthread_setname_np(pthread_self(), "muster-links");
    struct arrival_rate rate = {0};
    while (!rendezvous->is_stopping) {
        struct received_datagram datagrams[PORT_BATCH];
        const size_t count = udp_port_receive(rendezvous->port, datagrams);
        rendezvous->now = clock_now(rendezvous->services->clock);
        if (rendezvous->is_woken && atomic_exchange(&rendezvous->is_woken, false))
            rendezvous_apply_changes(rendezvous);
        for (size_t i = 0; i < count; i++)
            rendezvous_receive(rendezvous, &datagrams[i]);
        const bool has_more = rendezvous_sweep(rendezvous) || count == PORT_BATCH;
        rendezvous_count(&rendezvous->drops[DROP_NOT_SENT], udp_port_flush(rendezvous->port));
        count_arrivals(&rate, count);
        if (!has_more)
            wait_for_work(rendezvous, rate.per_second);
    }
    tell_of_stop(rendezvous);
}

static void derive(const struct rendezvous *rendezvous, const char *purpose, uint8_t *out,
                   size_t size)
{
    const struct secret *secret = &rendezvous->services->secret;
    crypto_generichash(out, size, (const uint8_t *)purpose, strlen(purpose), secret->bytes,
                       sizeof secret->bytes);
}

static void derive_keys(struct rendezvous *rendezvous)
{
    uint8_t secret[NOISE_KEY_BYTES];
    derive(rendezvous, "rendezvous key", secret, sizeof secret);
    rendezvous->key = key_pair_of(secret);
    derive(rendezvous, "tickets", rendezvous->ticket_key, sizeof rendezvous->ticket_key);
    derive(rendezvous, "passes", rendezvous->pass_key.bytes, sizeof rendezvous->pass_key.bytes);
}

struct session_ticket rendezvous_ticket(const struct rendezvous *rendezvous, uint64_t handle)
{
    uint8_t bytes[sizeof handle];
    big_endian_put(bytes, sizeof bytes, handle);
    struct session_ticket ticket;
    crypto_generichash(ticket.bytes, sizeof ticket.bytes, bytes, sizeof bytes,
                       rendezvous->ticket_key, sizeof rendezvous->ticket_key);
    return ticket;
}

/* The port is 0 where the URL has none. */
static struct listen_address host_and_port_of(struct arena *arena, const char *url)
{
    const char *start = strstr(url, "://") + strlen("://");
    struct span host = {start, strcspn(start, "/")};
    int32_t port = 0;
    address_split_port(host, &host, &port);
    return (struct listen_address){arena_copy(arena, host.data, host.length),
                                   (uint16_t)MAX(port, 0)};
}

static const char *format_address(struct arena *arena, struct listen_address address)
{
    return arena_format(arena, strchr(address.host, ':') ? "[%s]:%u" : "%s:%u", address.host,
                        address.port);
}

static struct problem open_port(struct rendezvous *rendezvous, const char *own_url)
{
    const struct settings *settings = services_settings(rendezvous->services);
    struct listen_address *bound = &rendezvous->bound;
    *bound = settings->links.listen.address;
    const bool is_default = !bound->host;
    if (is_default)
        *bound = host_and_port_of(&rendezvous->arena, own_url);
    if (is_default && settings->server.public_url.whole)
        bound->host = "::";
    const struct problem problem = udp_port_open(bound->host, &bound->port, &rendezvous->port);
    if (!problem.code || !is_default)
        return problem;
    rendezvous->warning = arena_format(
        &rendezvous->arena, "peers cannot link: %s. Set links.listen to another port, or to off",
        problem.detail);
    log_write(rendezvous->services->log, LOG_WARNING, "%s", rendezvous->warning);
    return NO_PROBLEM;
}

static struct problem start(struct rendezvous *rendezvous)
{
    const struct services *services = rendezvous->services;
    rendezvous->wake = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    if (rendezvous->wake < 0)
        return problem_of(PROBLEM_UNAVAILABLE, "cannot start links: %s", strerror(errno));
    rendezvous->listen = format_address(&rendezvous->arena, rendezvous->bound);
    rendezvous->started = rendezvous->swept_at = clock_now(services->clock).steady;
    rendezvous->rule_set = rules_hold(rendezvous->rules);
    derive_keys(rendezvous);
    store_subscribe(services->store, CHANGE_RULES, apply_rules, rendezvous);
    peers_set_session_keeper(rendezvous->peers, (struct session_keeper){rendezvous, is_live, wake});
    log_write(services->log, LOG_INFO, "links between peers use UDP %s", rendezvous->listen);
    return thread_start(run, rendezvous, &rendezvous->thread);
}

static bool follows_public_url(const struct rendezvous *rendezvous)
{
    struct address bound;
    return services_settings(rendezvous->services)->server.public_url.whole ||
           (address_parse(span_of(rendezvous->bound.host), &bound) && address_is_wildcard(&bound));
}

static const char *public_address(const struct rendezvous *rendezvous, const char *public_url,
                                  struct arena *arena)
{
    const struct settings *settings = services_settings(rendezvous->services);
    struct listen_address address = settings->links.public_address;
    if (!address.host)
        address.host = follows_public_url(rendezvous) ? host_and_port_of(arena, public_url).host
                                                      : rendezvous->bound.host;
    if (!address.port)
        address.port = rendezvous->bound.port;
    return format_address(arena, address);
}

static struct problem join_directory(struct rendezvous *rendezvous, const char *own_url)
{
    const struct settings *settings = services_settings(rendezvous->services);
    const char *url =
        settings->server.public_url.whole ? settings->server.public_url.whole : own_url;
    const char *address = public_address(rendezvous, url, &rendezvous->arena);
    if (!settings->links.public_address.host && follows_public_url(rendezvous)) {
        rendezvous->warning = arena_format(
            &rendezvous->arena,
            "peers are told to reach this very server at UDP %s: unless that is right, set "
            "links.public_address, which each server of a cluster needs for itself",
            address);
        log_write(rendezvous->services->log, LOG_WARNING, "%s", rendezvous->warning);
    }
    rendezvous->directory = arena_alloc(&rendezvous->arena, 1, sizeof *rendezvous->directory);
    *rendezvous->directory = (struct directory){rendezvous->services, rendezvous->peers, address};
    return directory_open(rendezvous->directory);
}

bool rendezvous_tick(void *context, struct instant now, bool last)
{
    (void)now;
    const struct rendezvous *rendezvous = context;
    if (rendezvous->directory)
        directory_tick(rendezvous->directory, last);
    return false;
}

struct problem rendezvous_open(const struct services *services, struct rules *rules,
                               struct peers *peers, const char *own_url, struct rendezvous **opened)
{
    struct rendezvous *rendezvous = *opened = memory_alloc(1, sizeof *rendezvous);
    rendezvous->services = services;
    rendezvous->rules = rules;
    rendezvous->peers = peers;
    rendezvous->wake = -1;
    link_sessions_init(&rendezvous->sessions, secret_hash_text(&services->secret, "sessions"));
    if (own_url[0] && !services_settings(services)->links.listen.is_off)
        TRY(open_port(rendezvous, own_url));
    if (rendezvous->port && store_is_shared(services->store))
        TRY(join_directory(rendezvous, own_url));
    return rendezvous->port ? start(rendezvous) : NO_PROBLEM;
}

void rendezvous_close(struct rendezvous *rendezvous)
{
    if (!rendezvous)
        return;
    peers_set_session_keeper(rendezvous->peers, (struct session_keeper){0});
    if (rendezvous->thread) {
        rendezvous->is_stopping = true;
        eventfd_write(rendezvous->wake, 1);
        thread_join(rendezvous->thread);
    }
    if (rendezvous->wake >= 0)
        close(rendezvous->wake);
    if (rendezvous->directory)
        directory_close(rendezvous->directory);
    udp_port_close(rendezvous->port);
    snapshot_release(rendezvous->rule_set);
    link_sessions_free(&rendezvous->sessions);
    network_quota_free(&rendezvous->stun_callers);
    arena_free(&rendezvous->arena);
    free(rendezvous);
}

/* A peer whose server has died is reached nowhere until it renews, so any address does for it. */
static const char *address_of(const struct lease *lease, uint16_t number, const char *own)
{
    for (size_t i = 0; lease->cluster && i < lease->cluster->servers.count; i++)
        if (lease->cluster->servers.items[i].number == number)
            return lease->cluster->servers.items[i].address;
    return own;
}

void rendezvous_add_to_lease(const struct rendezvous *rendezvous, const char *public_url,
                             struct arena *arena, struct lease *lease)
{
    if (!rendezvous->port)
        return;
    const struct session_ticket ticket = rendezvous_ticket(rendezvous, lease->handle);
    struct directory *directory = rendezvous->directory;
    const char *own =
        directory ? directory->address : public_address(rendezvous, public_url, arena);
    lease->cluster = directory ? directory_list(directory, arena) : NULL;
    lease->rendezvous = address_of(lease, lease->rendezvous_number, own);
    lease->rendezvous_key = &rendezvous->key.public_key;
    lease->rendezvous_ticket = ARENA_CLONE(arena, &ticket);
    for (size_t i = 0; i < lease->contacts.count; i++)
        if (lease->contacts.items[i].key)
            lease->contacts.items[i].rendezvous =
                address_of(lease, lease->contacts.items[i].rendezvous_number, own);
}

struct link_stats rendezvous_stats(const struct rendezvous *rendezvous)
{
    struct link_stats stats = {.listen = rendezvous->listen,
                               .warning = rendezvous->warning,
                               .sessions = rendezvous->sessions.live_count,
                               .introductions = rendezvous->introductions,
                               .relayed_bytes = rendezvous->relayed_bytes,
                               .relayed_datagrams = rendezvous->relayed_datagrams,
                               .stun_replies = rendezvous->stun_replies};
    for (enum drop_reason reason = 0; reason < DROP_REASONS; reason++)
        stats.dropped += stats.drops[reason] = rendezvous->drops[reason];
    return stats;
}
