#include "server/downloads/downloads.h"

#include "base/table.h"
#include "server/downloads/zip.h"
#include "server/store/workers.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    ZIP_THREADS = 2,
    ZIP_NICENESS = 15,
    ZIP_BUDGET = 256 * 1024 * 1024,
    ZIP_NETWORK_BUDGET = ZIP_BUDGET / 4,
    /* A zip takes its buffers, and a directory that grows with the manifest. */
    ZIP_FIXED_COST = 1024 * 1024,
    ZIP_COST_PER_MANIFEST_BYTE = 4,
};

struct manifest_summary {
    int64_t zip_size;
    ARRAY_OF(struct manifest_starter) starters;
};

struct downloads {
    const struct blob_store *blob_store;
    struct workers *workers;

    pthread_mutex_t cache_lock;
    struct arena arena;     /* holds the summaries */
    struct table summaries; /* by the digest_key() of the manifest */

    pthread_mutex_t budget_lock;
    int64_t reserved;
    struct table reserved_by_network;
};

struct zip_download {
    struct task task;
    struct downloads *downloads;
    uint64_t network;
    int64_t cost;
    struct digest manifest_digest;
    int64_t published_at;
    struct arena arena;
    struct manifest manifest;
    struct zip_writer *writer; /* NULL until the first piece is made */
    int64_t start;
    struct buffer *piece;
    struct completion *completion;
};

struct problem downloads_open(const char *database, const struct blob_store *blob_store,
                              struct downloads **opened)
{
    struct downloads *downloads = *opened = memory_alloc(1, sizeof *downloads);
    downloads->blob_store = blob_store;
    pthread_mutex_init(&downloads->cache_lock, NULL);
    pthread_mutex_init(&downloads->budget_lock, NULL);
    return workers_open(database, ZIP_THREADS, ZIP_NICENESS, &downloads->workers);
}

void downloads_close(struct downloads *downloads)
{
    if (!downloads)
        return;
    workers_close(downloads->workers);
    table_free(&downloads->summaries);
    table_free(&downloads->reserved_by_network);
    arena_free(&downloads->arena);
    pthread_mutex_destroy(&downloads->cache_lock);
    pthread_mutex_destroy(&downloads->budget_lock);
    free(downloads);
}

static struct problem add_summary(struct downloads *downloads, struct arena *scratch,
                                  const struct release *release)
{
    struct manifest manifest;
    int64_t zip_size;
    TRY(blob_store_read_manifest(downloads->blob_store, scratch, &release->manifest.digest,
                                 &manifest));
    TRY(zip_measure(&manifest, release->published_at, &zip_size));
    struct manifest_summary *summary = arena_alloc(&downloads->arena, 1, sizeof *summary);
    summary->zip_size = zip_size;
    for (size_t i = 0; i < manifest.starters.count; i++) {
        struct manifest_starter starter = manifest.starters.items[i];
        starter.name = arena_text(&downloads->arena, starter.name);
        *ARENA_PUSH(&downloads->arena, summary->starters) = starter;
    }
    table_set_pointer(&downloads->summaries, digest_key(&release->manifest.digest), summary);
    return NO_PROBLEM;
}

static struct problem summarize(struct downloads *downloads, const struct release *release,
                                const struct manifest_summary **summary)
{
    const uint64_t key = digest_key(&release->manifest.digest);
    struct arena scratch = {0};
    pthread_mutex_lock(&downloads->cache_lock);
    const struct problem problem = table_pointer(&downloads->summaries, key)
                                       ? NO_PROBLEM
                                       : add_summary(downloads, &scratch, release);
    *summary = table_pointer(&downloads->summaries, key);
    pthread_mutex_unlock(&downloads->cache_lock);
    arena_free(&scratch);
    return problem;
}

static bool take_starter(const struct manifest_summary *summary, const struct label *track,
                         struct download_offer *offer)
{
    for (size_t i = 0; i < summary->starters.count; i++)
        if (label_equal(&summary->starters.items[i].track, track)) {
            offer->starter = summary->starters.items[i];
            return true;
        }
    return false;
}

struct problem downloads_find(struct downloads *downloads, const struct repository *repository,
                              const struct label *platform, const struct label *track,
                              struct download_offer *offer)
{
    const struct release *release = repository_latest(repository, platform, track);
    if (!release)
        return problem_of(PROBLEM_NOT_FOUND,
                          "no release for %s is fully rolled out on the track %s", platform->text,
                          track->text);
    const struct manifest_summary *summary;
    TRY(summarize(downloads, release, &summary));
    *offer = (struct download_offer){release, summary->zip_size};
    if (!summary->starters.count || take_starter(summary, track, offer))
        return NO_PROBLEM;
    /* The release was promoted, and its starters would follow other tracks. An earlier release's
     * starter for this track does as well, because it installs the newest release. */
    const struct release *end = repository->releases.items + repository->releases.count;
    for (const struct release *earlier = release + 1; earlier < end; earlier++)
        if (!earlier->withdrawn && label_equal(&earlier->id.platform, platform) &&
            release_offer(earlier, track) && !summarize(downloads, earlier, &summary).code &&
            take_starter(summary, track, offer))
            break;
    return NO_PROBLEM;
}

/* One zip always fits, however large its manifest is. */
static struct problem reserve(struct downloads *downloads, const struct caller *caller,
                              int64_t cost)
{
    const uint64_t network = address_network(&caller->address);
    const int64_t share =
        MIN(caller_limit(caller, ZIP_NETWORK_BUDGET), ZIP_BUDGET - ZIP_NETWORK_BUDGET);
    const int64_t by_network = (int64_t)table_number(&downloads->reserved_by_network, network);
    if (by_network && by_network + cost > share)
        return problem_at_limit("zip_memory",
                                problem_for(30 * SECOND, PROBLEM_RATE_LIMITED,
                                            "this address has too many zip files under way for its "
                                            "share of their memory: try again soon"));
    if (downloads->reserved && downloads->reserved + cost > ZIP_BUDGET)
        return problem_for(30 * SECOND, PROBLEM_UNAVAILABLE,
                           "the server has too many zip files under way: try again soon");
    downloads->reserved += cost;
    table_add(&downloads->reserved_by_network, network, cost);
    return NO_PROBLEM;
}

struct problem zip_download_open(struct downloads *downloads, const struct release *release,
                                 const struct caller *caller, struct zip_download **opened)
{
    const int64_t cost = ZIP_FIXED_COST + ZIP_COST_PER_MANIFEST_BYTE * release->manifest.size;
    pthread_mutex_lock(&downloads->budget_lock);
    const struct problem problem = reserve(downloads, caller, cost);
    pthread_mutex_unlock(&downloads->budget_lock);
    TRY(problem);
    *opened = memory_alloc(1, sizeof **opened);
    **opened = (struct zip_download){.downloads = downloads,
                                     .network = address_network(&caller->address),
                                     .cost = cost,
                                     .manifest_digest = release->manifest.digest,
                                     .published_at = release->published_at};
    return NO_PROBLEM;
}

static struct problem make_piece(struct zip_download *download)
{
    const struct blob_store *blob_store = download->downloads->blob_store;
    if (!download->writer) {
        TRY(blob_store_read_manifest(blob_store, &download->arena, &download->manifest_digest,
                                     &download->manifest));
        download->writer = zip_writer_new(blob_store, &download->manifest, download->published_at);
    }
    return zip_writer_next(download->writer, download->start, download->piece);
}

static void make_piece_on_worker(struct task *task, struct db *reader)
{
    (void)reader;
    struct zip_download *download = CONTAINER_OF(task, struct zip_download, task);
    struct problem problem = make_piece(download);
    /* It is still passing over the part that the reader has, and lets other downloads go first. */
    if (!problem.code && !download->piece->length) {
        problem = workers_submit(download->downloads->workers, task);
        if (!problem.code)
            return;
    }
    completion_finish(download->completion, problem);
}

void zip_download_next(struct zip_download *download, int64_t start, struct buffer *piece,
                       struct completion *completion)
{
    download->start = start;
    download->piece = piece;
    download->completion = completion;
    download->task.run = make_piece_on_worker;
    const struct problem problem = workers_submit(download->downloads->workers, &download->task);
    if (problem.code)
        completion_finish(completion, problem);
}

void zip_download_close(struct zip_download *download)
{
    struct downloads *downloads = download->downloads;
    pthread_mutex_lock(&downloads->budget_lock);
    downloads->reserved -= download->cost;
    table_add(&downloads->reserved_by_network, download->network, -download->cost);
    pthread_mutex_unlock(&downloads->budget_lock);
    zip_writer_free(download->writer);
    arena_free(&download->arena);
    free(download);
}
