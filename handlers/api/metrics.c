/* The server's figures in Prometheus's text format. docs/operations.md lists them. */
#include "base/os/file.h"
#include "base/product.h"
#include "handlers/api/operations.h"
#include "handlers/api/protocol.h"
#include "handlers/api/releases.h"
#include "handlers/live/hub.h"
#include "handlers/site.h"
#include "server/rules/rules.h"
#include "server/species/catalog.h"
#include "server/store/disk_usage.h"

#include <inttypes.h>
#include <stdarg.h>
#include <time.h>
#include <unistd.h>

struct metrics_writer {
    struct buffer *out;
    const char *family; /* that the next samples belong to */
};

static void start_family(struct metrics_writer *writer, const char *name, const char *help)
{
    const char *ending = strrchr(name, '_');
    writer->family = name;
    buffer_format(writer->out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name,
                  strcmp(ending, "_total") == 0 ? "counter" : "gauge");
}

/* No label holds users' text, so none needs escaping, and their number is bounded. */
PRINTF_LIKE(3)
static void write_sample(struct metrics_writer *writer, int64_t value, const char *labels, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, labels);
    vsnprintf(text, sizeof text, labels, arguments);
    va_end(arguments);
    buffer_format(writer->out, "%s{%s} %" PRId64 "\n", writer->family, text, value);
}

static void write_single(struct metrics_writer *writer, const char *name, int64_t value,
                         const char *help)
{
    start_family(writer, name, help);
    buffer_format(writer->out, "%s %" PRId64 "\n", name, value);
}

static void write_traffic(struct metrics_writer *writer, struct call *call)
{
    static const char *const cut_names[HTTP_CUTS] = {"too_slow", "server_full", "address_full"};
    const struct http_stats stats = http_stats(call->site->http, call->arena);
    start_family(writer, "muster_requests_total", "Replies, by operation and HTTP status.");
    for (size_t i = 0; i < stats.replies.count; i++) {
        const struct reply_count *each = &stats.replies.items[i];
        write_sample(writer, each->count, "operation=\"%s\",status=\"%u\"", each->name,
                     each->status);
    }
    start_family(writer, "muster_refusals_total", "Refused requests, by the problem's code.");
    for (enum problem_code code = PROBLEM_NONE + 1; code < PROBLEM_CODES; code++)
        write_sample(writer, call->site->refusals[code], "code=\"%s\"", problem_kind(code)->name);
    write_single(writer, "muster_connections", stats.connections, "Open connections.");
    write_single(writer, "muster_connection_limit", stats.connection_limit,
                 "The most that may be open.");
    start_family(writer, "muster_connections_cut_total",
                 "Connections closed for a limit or a deadline.");
    for (size_t i = 0; i < HTTP_CUTS; i++)
        write_sample(writer, stats.cuts[i], "reason=\"%s\"", cut_names[i]);
    start_family(writer, "muster_body_memory_bytes", "What counts towards limits.body_memory.");
    write_sample(writer, stats.body_bytes, "of=\"requests\"");
    write_sample(writer, stats.reply_bytes, "of=\"replies\"");
    if (stats.certificate_expires)
        write_single(writer, "muster_certificate_expiry_timestamp_seconds",
                     stats.certificate_expires / SECOND, "When the TLS certificate expires.");
}

static void write_game(struct metrics_writer *writer, struct call *call)
{
    const struct app *app = call->app;
    const struct slice all = {0};
    const struct ranking_scope world = {all, call->arena, .reader = call->reader};
    const struct ranking_summary live =
        ranking_read(species_catalog_ranking(app->catalog), &world, &(struct ranking_query){0})
            .summary;
    write_single(writer, "muster_peers", peers_count(app->peers, &all, call->caller->now),
                 "Registered peers.");
    write_single(writer, "muster_reporting_peers", live.peers, "Peers whose reports count.");
    write_single(writer, "muster_population", live.total, "Creatures in the live totals.");
    write_single(writer, "muster_living_species", live.living, "Species in the live totals.");

    start_family(writer, "muster_rule_refusals_total", "What each rule in force has refused.");
    const struct rule_set *rule_set = rules_hold(app->rules);
    for (size_t i = 0; i < rule_set->rules.count; i++) {
        const struct rule *rule = rule_set->rules.items[i];
        write_sample(writer, rule->refusals->count, "rule=\"%" PRId64 "\",kind=\"%s\"",
                     rule->row.id, rule_kind_names[rule->kind]);
    }
    snapshot_release(rule_set);
}

static void write_world(struct metrics_writer *writer, const struct call *call)
{
    const struct live_counts counts = hub_counts(call->site->hub);
    write_single(writer, "muster_world_players", counts.players,
                 "Players who are logged in to this server.");
    write_single(writer, "muster_world_commands_total", counts.commands,
                 "Commands that were sent to area servers.");
    write_single(writer, "muster_world_retries_total", counts.retries,
                 "Times that a command had to be decided again.");
}

static void write_links(struct metrics_writer *writer, struct call *call)
{
    const struct link_stats stats = rendezvous_stats(call->app->rendezvous);
    write_single(writer, "muster_links_listening", stats.listen != NULL,
                 "1 while the UDP port for links is open.");
    write_single(writer, "muster_link_sessions", stats.sessions, "Peers with a live session.");
    write_single(writer, "muster_link_introductions_total", stats.introductions,
                 "Requests for a link that were passed on.");
    write_single(writer, "muster_relayed_bytes_total", stats.relayed_bytes,
                 "Bytes that were relayed between peers.");
    write_single(writer, "muster_relayed_datagrams_total", stats.relayed_datagrams,
                 "Datagrams that were relayed between peers.");
    write_single(writer, "muster_stun_replies_total", stats.stun_replies,
                 "STUN requests that were answered.");
    start_family(writer, "muster_link_drops_total", "Datagrams that were dropped, by reason.");
    for (enum drop_reason reason = 0; reason < DROP_REASONS; reason++)
        write_sample(writer, stats.drops[reason], "reason=\"%s\"", drop_reason_names[reason]);
    write_single(writer, "muster_listed_servers",
                 server_list_count(call->app->server_list, call->caller->now),
                 "Peers in the server list.");
}

static void write_store(struct metrics_writer *writer, struct call *call)
{
    struct store *store = call->app->services.store;
    write_single(writer, "muster_store_healthy", !store_health(store).code,
                 "1 while the server can store.");
    write_single(writer, "muster_store_queued_jobs", (int64_t)store_queued(store),
                 "Writes that wait for the disk.");
    const struct disk_usage usage = disk_usage_measure(call->arena, store, call->app->database,
                                                       app_settings(call->app)->server.data);
    write_single(writer, "muster_database_bytes", usage.database_bytes,
                 "The database with its write-ahead log.");
    if (usage.free_bytes >= 0)
        write_single(writer, "muster_disk_free_bytes", usage.free_bytes,
                     "Free space on the data folder's disk.");
}

static void write_releases(struct metrics_writer *writer, struct call *call)
{
    const struct repository *repository = call_repository(call);
    const struct signed_file *files[] = {repository_signed_file(repository, TUF_ROOT, 0),
                                         repository_signed_file(repository, TUF_TARGETS, 0)};
    start_family(writer, "muster_release_role_expiry_timestamp_seconds",
                 "When an offline role expires.");
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (files[i])
            write_sample(writer, files[i]->expires / SECOND, "role=\"%s\"",
                         tuf_roles[files[i]->role].name);
    start_family(writer, "muster_release_role_expiring",
                 "1 from 90 days before an offline role expires.");
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (files[i])
            write_sample(writer, files[i]->expires - call->caller->now.wall < EXPIRY_WARNING,
                         "role=\"%s\"", tuf_roles[files[i]->role].name);
}

static void write_process(struct metrics_writer *writer, struct call *call)
{
    start_family(writer, "muster_build_info", "Always 1.");
    write_sample(writer, 1, "version=\"%s\"", MUSTER_VERSION);
    write_single(writer, "process_start_time_seconds", call->site->started / SECOND,
                 "When the server started.");

    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    start_family(writer, "process_cpu_seconds_total", "User and system time.");
    buffer_format(writer->out, "%s %lld.%03ld\n", writer->family, (long long)used.tv_sec,
                  used.tv_nsec / 1000000);

    struct span sizes;
    struct span whole;
    int64_t pages;
    if (!file_read(call->arena, "/proc/self/statm", 4096, &sizes).code &&
        span_split(&sizes, ' ', &whole) && span_take_digits(&sizes, &pages))
        write_single(writer, "process_resident_memory_bytes", pages * sysconf(_SC_PAGESIZE),
                     "Memory in use.");
}

static struct problem get_metrics(struct call *call, const void *input UNUSED, void *output UNUSED)
{
    struct metrics_writer writer = {.out = &call->request->reply.body};
    write_traffic(&writer, call);
    write_game(&writer, call);
    write_links(&writer, call);
    write_world(&writer, call);
    write_store(&writer, call);
    write_releases(&writer, call);
    write_process(&writer, call);
    return NO_PROBLEM;
}

const struct operation metrics_operations[] = {
    {
        .method = "GET",
        .path = "/metrics",
        .name = "metrics",
        .summary = "Get the server's figures, for Prometheus",
        .protocol = &api_protocol,
        .role = ROLE_ADMIN,
        .on_worker = true,
        .media_type = "text/plain; version=0.0.4; charset=utf-8",
        .run = get_metrics,
    },
    OPERATIONS_END,
};
