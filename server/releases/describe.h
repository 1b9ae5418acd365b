/* Changes of the repository in words, for the audit log. Any thread may call. */
#pragma once

#include "server/releases/releases.h"

/* Returns what new signed metadata changed, such as "Published 1.5 for windows-x64, to 10% of
 * stable". The text is in the arena. */
const char *repository_describe_change(struct arena *arena, const struct repository *before,
                                       const struct repository *after);

/* Returns words such as "1.5.0 for windows-x86_64 on beta", in the arena. */
const char *selection_describe(struct arena *arena, const struct release_selection *selection);
