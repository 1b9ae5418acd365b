/* SHA-256, by which the files of releases are named and checked. */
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

/* What identifies a file's content. */
struct content {
    int64_t size;
    struct digest digest;
};

struct digest digest_of(struct span bytes);
bool digest_equal(const struct digest *a, const struct digest *b);
/* For a struct table. Two digests may share a key, so compare what is found. */
uint64_t digest_key(const struct digest *digest);

/* Exactly `size` bytes, as hexadecimal digits in lower case. */
bool hex_parse(struct span text, uint8_t *bytes, size_t size);
const char *hex_text(struct arena *arena, const uint8_t *bytes, size_t size);

bool digest_parse(struct span text, struct digest *digest);
/* Returns `text`. */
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

/* Makes the file, or goes on from the end of what it holds. `path` is not copied. */
struct problem hashed_file_open(struct hashed_file *hashed, const char *path);
/* Takes a struct hashed_file, in the form that file_stream() wants. */
struct problem hashed_file_write(void *hashed, struct span piece);
struct content hashed_file_close(struct hashed_file *hashed);
