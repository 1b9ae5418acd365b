/* The page from which players get the game, its feed, and the files that it links to. */
#pragma once

#include "handlers/core/operation.h"

/* The pages must be routed first, because "feed.atom" is also a valid platform. */
extern const struct operation download_page_operations[];
extern const struct operation download_file_operations[];
