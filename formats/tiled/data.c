/* The tiles of a layer. */
#include "formats/tiled/parts.h"

#include <endian.h>
#include <sodium.h>
#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>

#define WRONG_SIZE "its data is damaged, or does not have its width times its height in tiles"

static const char *read_list(const json_t *data, uint32_t *gids, size_t count)
{
    if (json_array_size(data) != count)
        return WRONG_SIZE;
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_array_get(data, i);
        const double gid = json_number_value(item);
        if (!json_is_number(item) || gid < 0 || gid > UINT32_MAX)
            return "its data holds something that is no tile's number";
        gids[i] = (uint32_t)gid;
    }
    return NULL;
}

static bool inflate_exactly(void *packed, size_t length, void *out, size_t size)
{
    enum {
        ZLIB_OR_GZIP = 15 + 32
    };
    z_stream stream = {
        .next_in = packed, .avail_in = (uInt)length, .next_out = out, .avail_out = (uInt)size};
    const bool is_whole = inflateInit2(&stream, ZLIB_OR_GZIP) == Z_OK &&
                          inflate(&stream, Z_FINISH) == Z_STREAM_END && !stream.avail_out;
    inflateEnd(&stream);
    return is_whole;
}

static const char *decompress(struct span method, uint8_t *packed, size_t length, void *out,
                              size_t size)
{
    if (span_is(method, "zlib") || span_is(method, "gzip"))
        return inflate_exactly(packed, length, out, size) ? NULL : WRONG_SIZE;
    if (span_is(method, "zstd"))
        return ZSTD_decompress(out, size, packed, length) == size ? NULL : WRONG_SIZE;
    if (method.length)
        return "its compression must be zlib, gzip, zstd or none";
    memcpy(out, packed, MIN(length, size));
    return length == size ? NULL : WRONG_SIZE;
}

const char *tiled_decode(const json_t *layer, const json_t *data, uint32_t *gids, size_t count)
{
    if (!json_is_string(data))
        return read_list(data, gids, count);
    const size_t text_length = json_string_length(data);
    uint8_t *packed = memory_alloc(text_length + 1, 1);
    size_t length;
    const char *error =
        sodium_base642bin(packed, text_length, json_string_value(data), text_length, " \t\r\n",
                          &length, NULL, sodium_base64_VARIANT_ORIGINAL) != 0
            ? "its data is not base64"
            : decompress(document_text(layer, "compression"), packed, length, gids,
                         count * sizeof *gids);
    free(packed);
    for (size_t i = 0; i < count; i++)
        gids[i] = le32toh(gids[i]);
    return error;
}
