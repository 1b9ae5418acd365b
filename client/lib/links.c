/* libmuster's public functions for links and teleports. They check what the game gives, and pass it
 * to the node (links/node.h). */
#include "base/crypto/secret.h"
#include "client/lib/sized.h"
#include "client/lib/worker.h"

#include <sodium.h>

const char *muster_status_text(enum muster_status status)
{
    static const char *const texts[] = {
        [MUSTER_OK] = "no error",
        [MUSTER_INVALID] = "an argument is invalid",
        [MUSTER_TOO_LARGE] = "it is too large",
        [MUSTER_BUSY] = "too much is under way",
        [MUSTER_BLOCKED] = "that peer is cut off",
        [MUSTER_NO_LINKS] = "the library was opened without links",
    };
    return (size_t)status < COUNT_OF(texts) ? texts[status] : "an unknown status";
}

static enum muster_status read_handle(const struct muster *muster, const char *text,
                                      uint64_t *handle)
{
    if (!muster->links)
        return MUSTER_NO_LINKS;
    return text && secret_parse_handle(span_of(text), handle) ? MUSTER_OK : MUSTER_INVALID;
}

static enum muster_status check_bytes(const void *bytes, size_t length)
{
    return length > MUSTER_MAX_BYTES ? MUSTER_TOO_LARGE
           : length && !bytes        ? MUSTER_INVALID
                                     : MUSTER_OK;
}

enum muster_status muster_connect(struct muster *muster, const char *text)
{
    uint64_t handle = 0;
    const enum muster_status status = read_handle(muster, text, &handle);
    return status ? status : link_node_connect(link_runner_node(muster->links), handle);
}

enum muster_status muster_disconnect(struct muster *muster, const char *text, int seconds)
{
    uint64_t handle = 0;
    const enum muster_status status = read_handle(muster, text, &handle);
    if (!status)
        link_node_disconnect(link_runner_node(muster->links), handle,
                             MIN(MAX(seconds, 0) * SECOND, 365 * DAY));
    return status;
}

enum muster_status muster_send(struct muster *muster, const char *text, const void *bytes,
                               size_t length, bool reliable)
{
    uint64_t handle = 0;
    enum muster_status status = read_handle(muster, text, &handle);
    if (!status)
        status = check_bytes(bytes, length);
    return status ? status
                  : link_node_send(link_runner_node(muster->links), handle,
                                   span_of_bytes(bytes, length), reliable);
}

enum muster_path muster_path_to(struct muster *muster, const char *text, double *round_trip)
{
    uint64_t handle = 0;
    int64_t milliseconds = 0;
    const enum muster_path path =
        read_handle(muster, text, &handle)
            ? MUSTER_NO_PATH
            : link_node_path(link_runner_node(muster->links), handle, &milliseconds);
    if (round_trip)
        *round_trip = (double)milliseconds / SECOND;
    return path;
}

uint64_t muster_dropped_datagrams(struct muster *muster)
{
    return muster->links ? link_node_dropped(link_runner_node(muster->links)) : 0;
}

enum muster_status muster_teleport(struct muster *muster, const struct muster_creature *given)
{
    struct muster_creature creature;
    uint64_t handle = 0;
    if (!muster->links)
        return MUSTER_NO_LINKS;
    if (!SIZED_COPY(&creature, given) || !creature.name ||
        (creature.to && read_handle(muster, creature.to, &handle)))
        return MUSTER_INVALID;
    if (strlen(creature.name) > MUSTER_MAX_NAME_BYTES)
        return MUSTER_TOO_LARGE;
    const enum muster_status status = check_bytes(creature.code, creature.code_length);
    return status ? status
                  : link_node_teleport(link_runner_node(muster->links),
                                       creature.to ? &handle : NULL, &creature);
}

void muster_hash(const void *bytes, size_t length, char hash[MUSTER_HASH_SIZE])
{
    uint8_t digest[crypto_hash_sha256_BYTES];
    crypto_hash_sha256(digest, bytes, length);
    sodium_bin2hex(hash, MUSTER_HASH_SIZE, digest, sizeof digest);
}
