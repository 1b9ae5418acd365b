/* What the files of client/launcher/fetch/ share. */
#pragma once

#include "client/launcher/fetch/fetch.h"
#include "formats/chunks/layout.h"

enum {
    /* A file up to this size is verified as soon as it is complete, between two reads of the
     * network. */
    MAX_FINISHED_AT_ONCE = 16 * 1024 * 1024,
};

struct wanted_file {
    const struct manifest_item **entry; /* in the request; NULL if the file is not wanted */
    const struct manifest_item *item;
    const char *partial;
    int64_t missing;  /* the bytes that the partial file still lacks */
    bool has_partial; /* from an earlier run */
    bool unverified;  /* the start of that partial file was kept without an index to check it */
    bool is_finished; /* its hash has been checked, with whatever result */
    int downloads;    /* the transfers that have the partial file open */
};

/* Bytes of one file that must be downloaded. */
struct gap {
    struct wanted_file *file;
    int64_t offset;
    int64_t size;
    int64_t block_offset;
};

struct gap_list {
    struct gap *items;
    size_t count;
};

struct wanted_block {
    const struct block *block;
    const struct block_pieces *pieces;
    const char *path; /* of the wanted file that has the most of it, for messages */
    bool is_all_wanted;
    bool is_searched;     /* local files may have some of its wanted chunks */
    struct span index;    /* empty until it is known */
    int64_t frame_length; /* -1 until it is known, and 0 if the host has no frame */
    struct gap_list gaps;
};

struct fetch {
    struct fetch_request *request;
    struct http_client *host;
    struct arena arena;
    struct layout layout;
    struct wanted_file *files; /* one for each of the layout's files */
    ARRAY_OF(struct wanted_block) blocks;
    struct span *local_indexes; /* one for each of the request's local files */
    char *scratch;              /* BLOCK_MAX_BYTES */
    struct gap_list ranges;
    bool must_repeat; /* an unverified partial file turned out to be wrong, and was deleted */
};

/* reuse.c */

/* Cuts the local files into chunks, and gives each searched block its index if a local file has the
 * same block. */
void reuse_scan(struct fetch *fetch);
/* Copies local chunks to the partial files, and sets the gaps of every block. */
struct problem reuse_copy(struct fetch *fetch);

/* blocks.c */

/* Downloads the indexes and frame lengths that are needed to choose between blocks and ranges. */
struct problem blocks_fetch_heads(struct fetch *fetch);
/* Downloads the blocks that are cheaper than their gaps, and fills and clears those gaps. */
struct problem blocks_fetch_frames(struct fetch *fetch);

/* ranges.c */

/* Appends a gap, or extends the last one if the two are neighbours. */
void gaps_add(struct arena *arena, struct gap_list *gaps, const struct gap *gap);
/* Downloads `fetch->ranges`. */
struct problem ranges_fetch(struct fetch *fetch);

/* partial.c */

/* Counts bytes of the file as present. */
void partial_count(struct fetch *fetch, struct wanted_file *file, int64_t size);
/* Writes bytes to the partial file, and counts them. */
struct problem partial_write(struct fetch *fetch, struct wanted_file *file, int64_t offset,
                             struct span bytes);
/* Verifies a whole file in memory and puts it in place, which spares writing and reading it twice.
 */
struct problem partial_place_whole(struct fetch *fetch, struct wanted_file *file,
                                   struct span bytes);
/* Verifies the partial file and puts it in place, if it is wanted and lacks nothing. */
struct problem partial_finish(struct fetch *fetch, struct wanted_file *file);
