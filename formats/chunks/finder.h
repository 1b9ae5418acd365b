/* Finds the chunks that one side wants among the files that the other side has. First declare all
 * that is wanted, and then offer each source. Memory grows only with what is wanted. */
#pragma once

#include "base/table.h"
#include "formats/chunks/chunker.h"

/* Zero it to start. */
struct chunk_finder {
    struct table places;
};

struct chunk_place {
    size_t source; /* the number that it was offered under */
    int64_t offset;
};

void chunk_finder_want(struct chunk_finder *finder, struct span index);

/* Offers the chunks of one whole file. The first place of a chunk is the one that is kept. */
void chunk_finder_offer(struct chunk_finder *finder, size_t source, struct span index);

/* Returns false if no source has the chunk. */
bool chunk_finder_locate(const struct chunk_finder *finder, struct chunk chunk,
                         struct chunk_place *place);

void chunk_finder_free(struct chunk_finder *finder);
