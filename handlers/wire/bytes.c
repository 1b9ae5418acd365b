#include "handlers/wire/bytes.h"

#include "base/types/public_key.h"
#include "handlers/wire/decode.h"
#include "handlers/wire/encode.h"
#include "handlers/wire/scalars.h"

#include <sodium.h>

/* Also accepts line breaks, missing padding and the URL-safe alphabet. */
static SCALAR_READER(read_bytes)
{
    struct span text;
    if (!scalar_word(node, &text))
        return false;
    while (text.length && text.data[text.length - 1] == '=')
        text.length--;
    const int variant = strpbrk(text.data, "-_") ? sodium_base64_VARIANT_URLSAFE_NO_PADDING
                                                 : sodium_base64_VARIANT_ORIGINAL_NO_PADDING;
    uint8_t *bytes = arena_alloc(decoder->arena, text.length + 1, 1);
    struct span *span = value;
    span->data = (const char *)bytes;
    return sodium_base642bin(bytes, text.length, text.data, text.length, " \t\r\n", &span->length,
                             NULL, variant) == 0;
}

static SCALAR_WRITER(write_bytes)
{
    const struct span *span = value;
    if (!span->data) {
        encoder_null(encoder);
        return;
    }
    const char *quote = encoder->syntax == SYNTAX_JSON ? "\"" : "";
    const size_t size = sodium_base64_encoded_len(span->length, sodium_base64_VARIANT_ORIGINAL);
    buffer_add_text(encoder->out, quote);
    sodium_bin2base64(buffer_reserve(encoder->out, size), size, (const uint8_t *)span->data,
                      span->length, sodium_base64_VARIANT_ORIGINAL);
    encoder->out->length += size - 1;
    buffer_add_text(encoder->out, quote);
}

static SCALAR_READER(read_key)
{
    struct span bytes;
    if (!read_bytes(decoder, type, node, &bytes) || bytes.length != type->size)
        return false;
    memcpy(value, bytes.data, bytes.length);
    return true;
}

static SCALAR_WRITER(write_key)
{
    write_bytes(encoder, type, &(struct span){value, type->size});
}

const struct type type_key = {.size = PUBLIC_KEY_BYTES,
                              .read = read_key,
                              .write = write_key,
                              .json_type = "string",
                              .format = "byte",
                              .expected = "32 bytes in base64"};

const struct type type_bytes = {.size = sizeof(struct span),
                                .read = read_bytes,
                                .write = write_bytes,
                                .json_type = "string",
                                .format = "byte",
                                .expected = "bytes in base64"};
