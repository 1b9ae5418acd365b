#include "base/crypto/digest.h"

#include "base/os/file.h"

#include <sodium.h>
#include <string.h>

struct digest digest_of(struct span bytes)
{
    struct digest digest;
    crypto_hash_sha256(digest.bytes, (const uint8_t *)bytes.data, bytes.length);
    return digest;
}

bool digest_equal(const struct digest *a, const struct digest *b)
{
    return memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}

uint64_t digest_key(const struct digest *digest)
{
    uint64_t key;
    memcpy(&key, digest->bytes, sizeof key);
    return key;
}

bool hex_parse(struct span text, uint8_t *bytes, size_t size)
{
    if (text.length != 2 * size)
        return false;
    for (size_t i = 0; i < text.length; i++)
        if (text.data[i] >= 'A' && text.data[i] <= 'F')
            return false;
    return sodium_hex2bin(bytes, size, text.data, text.length, NULL, NULL, NULL) == 0;
}

const char *hex_text(struct arena *arena, const uint8_t *bytes, size_t size)
{
    return sodium_bin2hex(arena_alloc(arena, 2 * size + 1, 1), 2 * size + 1, bytes, size);
}

bool digest_parse(struct span text, struct digest *digest)
{
    return hex_parse(text, digest->bytes, sizeof digest->bytes);
}

char *digest_format(const struct digest *digest, char text[DIGEST_TEXT_SIZE])
{
    return sodium_bin2hex(text, DIGEST_TEXT_SIZE, digest->bytes, sizeof digest->bytes);
}

const char *digest_text(struct arena *arena, const struct digest *digest)
{
    return hex_text(arena, digest->bytes, sizeof digest->bytes);
}

struct content content_of_bytes(struct span bytes)
{
    return (struct content){(int64_t)bytes.length, digest_of(bytes)};
}

bool content_equal(const struct content *a, const struct content *b)
{
    return a->size == b->size && digest_equal(&a->digest, &b->digest);
}

static struct problem hash_chunk(void *context, struct span chunk)
{
    struct hashed_file *hashed = context;
    crypto_hash_sha256_update(&hashed->state, (const uint8_t *)chunk.data, chunk.length);
    hashed->size += (int64_t)chunk.length;
    return NO_PROBLEM;
}

static struct problem open_and_hash(struct hashed_file *hashed, const char *path,
                                    enum open_mode mode)
{
    *hashed = (struct hashed_file){.path = path};
    TRY(file_open(path, mode, &hashed->file));
    crypto_hash_sha256_init(&hashed->state);
    const struct problem problem = file_stream(hashed->file, path, hash_chunk, hashed);
    if (problem.code)
        file_close(hashed->file);
    return problem;
}

struct problem content_of_file(const char *path, struct content *content)
{
    struct hashed_file hashed;
    TRY(open_and_hash(&hashed, path, OPEN_TO_READ_NO_LINK));
    *content = hashed_file_close(&hashed);
    return NO_PROBLEM;
}

struct problem hashed_file_open(struct hashed_file *hashed, const char *path)
{
    return open_and_hash(hashed, path, OPEN_TO_UPDATE);
}

struct problem hashed_file_write(void *context, struct span chunk)
{
    const struct hashed_file *hashed = context;
    TRY(file_write(hashed->file, hashed->path, chunk));
    return hash_chunk(context, chunk);
}

struct content hashed_file_close(struct hashed_file *hashed)
{
    struct content content = {.size = hashed->size};
    crypto_hash_sha256_final(&hashed->state, content.digest.bytes);
    file_close(hashed->file);
    return content;
}
