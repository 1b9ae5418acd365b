#include "server/backup/checksum.h"

#include "base/os/file.h"
#include "db/sqlite/migrate.h"

#include <endian.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define CHECKSUM_START "\nSHA-256 "

enum {
    CHECKSUM_SIZE = sizeof CHECKSUM_START - 1 + DIGEST_TEXT_SIZE,
    APPLICATION_ID_AT = 68, /* in SQLite's header */
};

struct checksum {
    char text[CHECKSUM_SIZE + 1];
};

static struct checksum checksum_of(const struct digest *digest)
{
    struct checksum checksum;
    char hex[DIGEST_TEXT_SIZE];
    snprintf(checksum.text, sizeof checksum.text, CHECKSUM_START "%s\n",
             digest_format(digest, hex));
    return checksum;
}

bool checksum_is_backup(const char *path)
{
    const int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return false;
    uint32_t id;
    const bool was_read = pread(file, &id, sizeof id, APPLICATION_ID_AT) == sizeof id;
    close(file);
    return was_read && be32toh(id) == DB_BACKUP;
}

struct problem checksum_add(const char *path, struct content *content)
{
    TRY(content_of_file(path, content));
    const int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file < 0)
        return file_problem("write", path);
    const struct checksum checksum = checksum_of(&content->digest);
    const struct problem problem = file_write(file, path, span_of(checksum.text));
    close(file);
    return problem;
}

struct checksum_reader {
    int64_t left; /* bytes before the checksum */
    crypto_hash_sha256_state state;
    const char *copy_path;
    int copy; /* or -1 */
};

static struct problem take_piece(void *context, struct span piece)
{
    struct checksum_reader *reader = context;
    piece.length = MIN(piece.length, (size_t)reader->left);
    reader->left -= (int64_t)piece.length;
    crypto_hash_sha256_update(&reader->state, (const uint8_t *)piece.data, piece.length);
    return reader->copy < 0 ? NO_PROBLEM : file_write(reader->copy, reader->copy_path, piece);
}

static struct problem read_and_compare(int file, const char *path, struct checksum_reader *reader,
                                       struct content *content)
{
    struct checksum found = {0};
    content->size = reader->left = lseek(file, 0, SEEK_END) - CHECKSUM_SIZE;
    if (pread(file, found.text, CHECKSUM_SIZE, content->size) != CHECKSUM_SIZE ||
        strncmp(found.text, CHECKSUM_START, strlen(CHECKSUM_START)) != 0)
        return problem_of(PROBLEM_UNAVAILABLE,
                          "%s is cut short or damaged: it does not end with its checksum", path);
    lseek(file, 0, SEEK_SET);
    crypto_hash_sha256_init(&reader->state);
    TRY(file_stream(file, path, take_piece, reader));
    crypto_hash_sha256_final(&reader->state, content->digest.bytes);
    const struct checksum expected = checksum_of(&content->digest);
    if (strcmp(found.text, expected.text) != 0)
        return problem_of(PROBLEM_UNAVAILABLE, "%s is damaged: it does not match its checksum",
                          path);
    return NO_PROBLEM;
}

static struct problem read_backup(const char *path, struct checksum_reader *reader,
                                  struct content *content)
{
    const int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return file_problem("read", path);
    const struct problem problem =
        checksum_is_backup(path)
            ? read_and_compare(file, path, reader, content)
            : problem_of(PROBLEM_UNAVAILABLE, "%s is not a file that \"muster backup\" wrote",
                         path);
    close(file);
    return problem;
}

struct problem checksum_verify(const char *path, struct content *content)
{
    return read_backup(path, &(struct checksum_reader){.copy = -1}, content);
}

struct problem checksum_strip(const char *path, const struct content *content, const char *copy)
{
    struct checksum_reader reader = {
        .copy_path = copy, .copy = open(copy, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)};
    if (reader.copy < 0)
        return file_problem("write", copy);
    struct content copied;
    const struct problem problem = read_backup(path, &reader, &copied);
    close(reader.copy);
    if (!problem.code && !content_equal(content, &copied))
        return problem_of(PROBLEM_UNAVAILABLE, "%s was replaced while it was read", path);
    return problem;
}
