/* The top of the downloads page: what this visitor should download, and the other platforms. */
#pragma once

#include "formats/tuf/platform.h"
#include "handlers/core/operation.h"
#include "handlers/render/view.h"

/* Guesses the visitor's machine from the User-Agent header, which may be NULL. */
struct platform_traits offers_visitor(const char *user_agent);

/* Adds the offers of a track to the page's view. Returns the release whose notes it has added, or
 * NULL if there is nothing to download. */
const struct release *offers_show(struct call *call, struct view view, const struct label *track);
