#include "formats/chunks/patch.h"

#include "formats/pack/pack.h"

#include <assert.h>
#include <stdlib.h>

#define MAX_COPY_NUMBER (UINT64_C(1) << 60)

void patch_write_copy(struct buffer *out, const struct patch_copy *copy)
{
    buffer_add_char(out, 'C');
    buffer_add(out, copy->source.bytes, sizeof copy->source.bytes);
    pack_hash(out, (uint64_t)copy->offset);
    pack_hash(out, (uint64_t)copy->size);
}

void patch_write_new(struct buffer *out, struct span bytes)
{
    assert(bytes.length && bytes.length <= PATCH_MAX_NEW_BYTES);
    struct buffer frame = {0};
    block_compress(&frame, bytes);
    buffer_add_char(out, 'N');
    pack_hash(out, bytes.length);
    pack_hash(out, frame.length);
    buffer_add(out, frame.data, frame.length);
    buffer_free(&frame);
}

/* These two leave `from->damaged` set if the step has not arrived in full. */

static struct problem run_copy(const struct patch_reader *reader, struct unpacker *from)
{
    struct digest source;
    unpack_bytes(from, source.bytes, sizeof source.bytes);
    const uint64_t offset = unpack_hash(from);
    const uint64_t size = unpack_hash(from);
    if (from->damaged)
        return NO_PROBLEM;
    if (offset > MAX_COPY_NUMBER || size > MAX_COPY_NUMBER)
        return problem_of(PROBLEM_MALFORMED, "the patch copies a range that no file has");
    return reader->copy(reader->context,
                        &(struct patch_copy){source, (int64_t)offset, (int64_t)size});
}

static struct problem run_new(const struct patch_reader *reader, struct unpacker *from)
{
    const uint64_t size = unpack_hash(from);
    const uint64_t length = unpack_hash(from);
    if (size > PATCH_MAX_NEW_BYTES || length > (uint64_t)block_max_frame((int64_t)size))
        return problem_of(PROBLEM_MALFORMED, "the patch has too many new bytes in one step");
    const struct span frame = {unpack_in_place(from, length), length};
    if (from->damaged)
        return NO_PROBLEM;
    char *bytes = memory_alloc(size + 1, 1);
    const struct problem problem =
        block_decompress(frame, bytes, size)
            ? reader->add(reader->context, (struct span){bytes, size})
            : problem_of(PROBLEM_MALFORMED, "the patch has new bytes that are damaged, or not of "
                                            "their stated size");
    free(bytes);
    return problem;
}

struct problem patch_reader_add(struct patch_reader *reader, struct span piece)
{
    struct buffer *pending = &reader->pending;
    buffer_add(pending, piece.data, piece.length);
    size_t done = 0;
    while (done < pending->length) {
        const char kind = pending->data[done];
        struct unpacker from = {(const uint8_t *)pending->data + done + 1,
                                pending->length - done - 1};
        if (kind != 'C' && kind != 'N')
            return problem_of(PROBLEM_MALFORMED, "the patch has a step of an unknown kind");
        TRY(kind == 'C' ? run_copy(reader, &from) : run_new(reader, &from));
        if (from.damaged)
            break;
        done = pending->length - from.left;
    }
    if (done)
        memmove(pending->data, pending->data + done, pending->length - done);
    pending->length -= done;
    return NO_PROBLEM;
}

struct problem patch_reader_end(const struct patch_reader *reader)
{
    return reader->pending.length ? problem_of(PROBLEM_MALFORMED, "the patch is cut short")
                                  : NO_PROBLEM;
}

void patch_reader_free(struct patch_reader *reader)
{
    buffer_free(&reader->pending);
}
