/* Downloads parts of block files. A block that the host does not have is no fault: its gaps are
 * then downloaded as ranges. */
#include "client/launcher/fetch/state.h"
#include "client/net/trust.h"

enum {
    /* A request is counted as this many bytes, for its headers and its round trip. */
    REQUEST_COST = 16 * 1024,
};

struct block_download {
    struct wanted_block *block;
    struct buffer reply;
    /* On a slow line a block takes many seconds, so the bar moves with its compressed bytes, up to
     * `missing`. `counted` is taken off again before the gaps are filled. */
    struct progress *progress;
    int64_t missing;
    int64_t counted;
};

struct block_batch {
    struct fetch *fetch;
    struct block_download slots[HTTP_CLIENT_PARALLEL];
};

static struct problem add_to_reply(void *context, struct span piece)
{
    struct block_download *download = context;
    buffer_add(&download->reply, piece.data, piece.length);
    const int64_t counted = MIN((int64_t)piece.length, download->missing - download->counted);
    download->counted += counted;
    progress_add(download->progress, counted);
    return NO_PROBLEM;
}

static struct transfer transfer_of(struct block_batch *batch, size_t slot,
                                   struct wanted_block *block, const char *part)
{
    struct arena *arena = &batch->fetch->arena;
    struct block_download *download = &batch->slots[slot];
    download->block = block;
    download->reply.length = 0;
    download->progress = batch->fetch->request->progress;
    download->missing = download->counted = 0;
    for (size_t i = 0; i < block->gaps.count; i++)
        download->missing += block->gaps.items[i].size;
    return (struct transfer){.path = arena_format(arena, "/updates/blocks/%s",
                                                  digest_text(arena, &block->block->index.digest)),
                             .description =
                                 arena_format(arena, "the %s for \"%s\"", part, block->path),
                             .on_data = add_to_reply,
                             .context = download};
}

static struct problem run_batch(struct fetch *fetch, struct http_client_batch callbacks)
{
    struct block_batch batch = {fetch};
    callbacks.context = &batch;
    callbacks.count = fetch->blocks.count;
    const struct problem problem = http_client_run(fetch->host, &callbacks);
    for (size_t i = 0; i < HTTP_CLIENT_PARALLEL; i++)
        buffer_free(&batch.slots[i].reply);
    return problem;
}

/* Counts the reply, and returns whether there is one to read. */
static bool has_reply(struct block_batch *batch, size_t slot, struct problem *problem)
{
    batch->fetch->request->downloaded += (int64_t)batch->slots[slot].reply.length;
    progress_add(batch->slots[slot].progress, -batch->slots[slot].counted);
    if (!trust_is_absent(problem))
        return !problem->code;
    batch->slots[slot].block->frame_length = 0;
    *problem = NO_PROBLEM;
    return false;
}

static int64_t cost_as_ranges(const struct wanted_block *block)
{
    int64_t cost = 0;
    for (size_t i = 0; i < block->gaps.count; i++)
        cost += block->gaps.items[i].size + REQUEST_COST;
    return cost;
}

static struct problem begin_head(void *context, size_t number, size_t slot,
                                 struct transfer *transfer)
{
    struct block_batch *batch = context;
    struct wanted_block *block = &batch->fetch->blocks.items[number];
    if (block->index.length || (!block->is_searched && block->is_all_wanted))
        return NO_PROBLEM;
    *transfer = transfer_of(batch, slot, block, "chunk index");
    transfer->received = block->is_searched ? 0 : block->block->index.size;
    transfer->max_reply = block->block->index.size + BLOCK_LENGTH_BYTES;
    transfer->is_part = true;
    return NO_PROBLEM;
}

static struct problem end_head(void *context, size_t slot, struct problem problem)
{
    struct block_batch *batch = context;
    struct wanted_block *block = batch->slots[slot].block;
    const struct buffer *reply = &batch->slots[slot].reply;
    if (!has_reply(batch, slot, &problem))
        return problem;
    const struct span index = {reply->data,
                               block->is_searched ? (size_t)block->block->index.size : 0};
    bool is_intact = reply->length == index.length + BLOCK_LENGTH_BYTES;
    if (is_intact && index.length) {
        const struct content content = content_of_bytes(index);
        is_intact = content_equal(&content, &block->block->index);
    }
    if (!is_intact)
        return problem_of(PROBLEM_FORBIDDEN,
                          "the chunk index for \"%.400s\" was changed: it is not the signed one",
                          block->path);
    block->index =
        (struct span){arena_copy(&batch->fetch->arena, index.data, index.length), index.length};
    block->frame_length = block_read_length(reply->data + index.length);
    return NO_PROBLEM;
}

struct problem blocks_fetch_heads(struct fetch *fetch)
{
    return run_batch(fetch, (struct http_client_batch){.begin = begin_head, .end = end_head});
}

static struct problem begin_frame(void *context, size_t number, size_t slot,
                                  struct transfer *transfer)
{
    struct block_batch *batch = context;
    struct wanted_block *block = &batch->fetch->blocks.items[number];
    const int64_t length = block->frame_length < 0 ? block->block->size : block->frame_length;
    if (!length || cost_as_ranges(block) < length + REQUEST_COST)
        return NO_PROBLEM;
    *transfer = transfer_of(batch, slot, block, "compressed block");
    transfer->received = block->block->index.size;
    transfer->max_reply =
        block->block->index.size + BLOCK_LENGTH_BYTES + block_max_frame(block->block->size);
    return NO_PROBLEM;
}

static struct problem fill_gaps(struct fetch *fetch, struct wanted_block *block)
{
    for (size_t i = 0; i < block->gaps.count; i++) {
        const struct gap *gap = &block->gaps.items[i];
        const struct span bytes = {fetch->scratch + gap->block_offset, (size_t)gap->size};
        const int64_t file_size = gap->file->item->content.size;
        TRY(gap->size == file_size ? partial_place_whole(fetch, gap->file, bytes)
                                   : partial_write(fetch, gap->file, gap->offset, bytes));
        if (file_size <= MAX_FINISHED_AT_ONCE)
            TRY(partial_finish(fetch, gap->file));
    }
    block->gaps = (struct gap_list){0};
    return NO_PROBLEM;
}

static struct problem end_frame(void *context, size_t slot, struct problem problem)
{
    struct block_batch *batch = context;
    struct wanted_block *block = batch->slots[slot].block;
    const struct buffer *reply = &batch->slots[slot].reply;
    if (!has_reply(batch, slot, &problem))
        return problem;
    const int64_t length = (int64_t)reply->length - BLOCK_LENGTH_BYTES;
    if (length < 0 || length != block_read_length(reply->data) ||
        (length &&
         !block_decompress((struct span){reply->data + BLOCK_LENGTH_BYTES, (size_t)length},
                           batch->fetch->scratch, (size_t)block->block->size)))
        return problem_of(PROBLEM_FORBIDDEN,
                          "the compressed block for \"%.400s\" was changed: it is damaged, or does "
                          "not unpack to its signed size",
                          block->path);
    return length ? fill_gaps(batch->fetch, block) : NO_PROBLEM;
}

struct problem blocks_fetch_frames(struct fetch *fetch)
{
    return run_batch(fetch, (struct http_client_batch){.begin = begin_frame, .end = end_frame});
}
