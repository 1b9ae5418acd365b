#include "server/downloads/zip.h"

#include "base/clock.h"
#include "base/os/file.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <stdlib.h>

enum {
    PIECE_SIZE = 256 * 1024,
    BLOCK_SIZE = 128 * 1024,
};

struct zip_writer {
    const struct blob_store *blob_store; /* NULL while measuring: files then read as zeros */
    const struct manifest *manifest;
    int64_t wall;
    /* libarchive marks names as UTF-8 only if the thread's locale is. */
    locale_t utf8_locale;
    struct archive *archive;
    bool finished;

    size_t next_item;
    int file;       /* of the item before that, or -1 */
    int64_t unread; /* bytes of that file */

    struct buffer *piece; /* NULL to discard the output */
    int64_t size;         /* of all output so far */
    int64_t start;        /* the output before this is discarded */
    char block[BLOCK_SIZE];
};

static la_ssize_t take_output(struct archive *archive, void *context, const void *bytes,
                              size_t length)
{
    (void)archive;
    struct zip_writer *writer = context;
    const size_t skipped = (size_t)MIN(MAX(writer->start - writer->size, 0), (int64_t)length);
    if (writer->piece)
        buffer_add(writer->piece, (const char *)bytes + skipped, length - skipped);
    writer->size += (int64_t)length;
    return (la_ssize_t)length;
}

static struct problem check_status(struct zip_writer *writer, la_ssize_t status)
{
    return status >= ARCHIVE_OK ? NO_PROBLEM
                                : problem_of(PROBLEM_UNAVAILABLE, "cannot write a zip file: %s",
                                             archive_error_string(writer->archive));
}

static struct problem open_archive(struct zip_writer *writer)
{
    struct archive *archive = writer->archive = archive_write_new();
    const char *options = writer->blob_store ? "compression=store" : "compression=store,fakecrc32";
    TRY(check_status(writer, archive_write_set_format_zip(archive)));
    TRY(check_status(writer, archive_write_set_options(archive, options)));
    TRY(check_status(writer, archive_write_set_bytes_per_block(archive, 0)));
    return check_status(writer, archive_write_open(archive, writer, NULL, take_output, NULL));
}

static void close_file(struct zip_writer *writer)
{
    file_close(writer->file);
    writer->file = -1;
}

static struct problem begin_item(struct zip_writer *writer, const struct manifest_item *item)
{
    static const mode_t modes[ITEM_KINDS] = {[ITEM_FOLDER] = AE_IFDIR | 0755,
                                             [ITEM_FILE] = AE_IFREG | 0644,
                                             [ITEM_LINK] = AE_IFLNK | 0777};
    int64_t size;
    close_file(writer);
    writer->unread = item->content.size;
    if (writer->unread && writer->blob_store)
        TRY(blob_store_open_file(writer->blob_store, BLOB_FILE, &item->content.digest,
                                 &writer->file, &size));
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, item->path);
    archive_entry_set_mode(entry, modes[item->kind] | (item->executable ? 0111 : 0));
    archive_entry_set_size(entry, item->content.size);
    archive_entry_set_symlink(entry, item->target);
    archive_entry_set_mtime(entry, writer->wall / SECOND, 0);
    const int status = archive_write_header(writer->archive, entry);
    archive_entry_free(entry);
    return check_status(writer, status);
}

static struct problem copy_block(struct zip_writer *writer)
{
    const struct manifest_item *item = &writer->manifest->items.items[writer->next_item - 1];
    size_t length = (size_t)MIN(writer->unread, BLOCK_SIZE);
    if (writer->blob_store)
        TRY(file_read_at(writer->file, item->path, item->content.size - writer->unread,
                         writer->block, length, &length));
    if (!length)
        return problem_of(PROBLEM_UNAVAILABLE, "the stored copy of %.400s is too short",
                          item->path);
    writer->unread -= (int64_t)length;
    return check_status(writer, archive_write_data(writer->archive, writer->block, length));
}

static struct problem write_some(struct zip_writer *writer)
{
    if (!writer->archive)
        return open_archive(writer);
    if (writer->unread)
        return copy_block(writer);
    if (writer->next_item < writer->manifest->items.count)
        return begin_item(writer, &writer->manifest->items.items[writer->next_item++]);
    writer->finished = true;
    return check_status(writer, archive_write_close(writer->archive));
}

static struct problem write_until(struct zip_writer *writer, int64_t size)
{
    if (!writer->utf8_locale)
        return problem_of(PROBLEM_UNAVAILABLE,
                          "cannot write a zip file without the locale C.UTF-8");
    locale_t previous = uselocale(writer->utf8_locale);
    struct problem problem = NO_PROBLEM;
    while (!problem.code && !writer->finished && writer->size < size)
        problem = write_some(writer);
    uselocale(previous);
    return problem;
}

struct zip_writer *zip_writer_new(const struct blob_store *blob_store,
                                  const struct manifest *manifest, int64_t wall)
{
    struct zip_writer *writer = memory_alloc(1, sizeof *writer);
    writer->blob_store = blob_store;
    writer->manifest = manifest;
    writer->wall = wall;
    writer->utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    writer->file = -1;
    return writer;
}

struct problem zip_writer_next(struct zip_writer *writer, int64_t start, struct buffer *piece)
{
    if (writer->finished)
        return problem_of(PROBLEM_INTERNAL, "the zip file ended before its measured size");
    writer->start = start;
    writer->piece = piece;
    const struct problem problem = write_until(writer, writer->size + PIECE_SIZE);
    writer->piece = NULL;
    return problem;
}

void zip_writer_free(struct zip_writer *writer)
{
    if (!writer)
        return;
    close_file(writer);
    archive_write_free(writer->archive);
    if (writer->utf8_locale)
        freelocale(writer->utf8_locale);
    free(writer);
}

struct problem zip_measure(const struct manifest *manifest, int64_t wall, int64_t *size)
{
    struct zip_writer *writer = zip_writer_new(NULL, manifest, wall);
    const struct problem problem = write_until(writer, INT64_MAX);
    *size = writer->size;
    zip_writer_free(writer);
    return problem;
}
