/* SHA-256 hashes, by which the files of a release are named and verified. The functions keep no
 * state of their own, so any thread may call them. */
#pragma once

#include "base/problem.h"
#include "base/text/span.h"

#include <sodium/crypto_hash_sha256.h>

enum {
    DIGEST_TEXT_SIZE = 65,
};

struct digest {
    uint8_t bytes[32];
};

/* The size and the hash, which together identify a file's content. */
struct content {
    int64_t size;
    struct digest digest;
};

struct digest digest_of(struct span bytes);
bool digest_equal(const struct digest *a, const struct digest *b);
/* Returns the first 64 bits, as a key for a struct table. Two digests may have the same key, so
 * compare the whole digest of what is found. */
uint64_t digest_key(const struct digest *digest);

/* Parses exactly `size` bytes from lower-case hexadecimal digits. */
bool hex_parse(struct span text, uint8_t *bytes, size_t size);
/* Returns the bytes as lower-case hexadecimal digits, in the arena. */
const char *hex_text(struct arena *arena, const uint8_t *bytes, size_t size);

bool digest_parse(struct span text, struct digest *digest);
/* Writes the digest in hexadecimal, and returns `text`. */
char *digest_format(const struct digest *digest, char text[DIGEST_TEXT_SIZE]);
const char *digest_text(struct arena *arena, const struct digest *digest);

struct content content_of_bytes(struct span bytes);
struct problem content_of_file(const char *path, struct content *content);
bool content_equal(const struct content *a, const struct content *b);

/* A file that is hashed as it is written. */
struct hashed_file {
    int file;
    const char *path;
    int64_t size;
    crypto_hash_sha256_state state;
};

/* Creates the file, or hashes what it already holds and appends to it. `path` is not copied. After
 * success the caller must call hashed_file_close(). */
struct problem hashed_file_open(struct hashed_file *hashed, const char *path);
/* Appends bytes. `hashed` is a struct hashed_file, passed as `void *` so that this function can be
 * the callback of file_stream(). */
struct problem hashed_file_write(void *hashed, struct span piece);
/* Closes the file, and returns the size and the hash of all of it. */
struct content hashed_file_close(struct hashed_file *hashed);
