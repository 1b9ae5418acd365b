/* Writes a release as a zip file, piece by piece, with its modes, links and empty folders, and with
 * Zip64 where that is needed. The files are not compressed: that keeps a download cheap for the
 * server, and its size is known at the start, so a browser can show its progress.
 *
 * `wall` is the time that the files get. Only one thread at a time may use a writer. */
#pragma once

#include "server/releases/blob_store.h"

struct zip_writer;

/* Computes the zip's exact size without reading any file. */
struct problem zip_measure(const struct manifest *manifest, int64_t wall, int64_t *size);

/* The manifest must outlive the writer. */
struct zip_writer *zip_writer_new(const struct blob_store *blob_store,
                                  const struct manifest *manifest, int64_t wall);

/* Makes the next piece, of about 256 KiB, and appends the part of it that lies after the zip's
 * first `start` bytes. Those must be made too, for their checksums. It fails once the zip is
 * complete. */
struct problem zip_writer_next(struct zip_writer *writer, int64_t start, struct buffer *piece);

/* The writer may be NULL or unfinished. */
void zip_writer_free(struct zip_writer *writer);
