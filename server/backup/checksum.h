/* A backup's last line, "\nSHA-256 HEX\n", holds the hash of all before it. SQLite has no checksums
 * of its own, and ignores what follows its last page. For the files of server/backup/ alone. */
#pragma once

#include "base/crypto/digest.h"

/* Whether the file starts as a backup does, whole or not. */
bool checksum_is_backup(const char *path);

/* Appends the checksum line. `content` gets the size and the hash of the file before it. */
struct problem checksum_add(const char *path, struct content *content);

/* Fails unless the file is a complete backup that matches its checksum. */
struct problem checksum_verify(const char *path, struct content *content);

/* Copies all but the checksum line to a new file, and refuses if that is no longer `content`. */
struct problem checksum_strip(const char *path, const struct content *content, const char *copy);
