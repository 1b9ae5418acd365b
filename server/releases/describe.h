/* Changes of the repository in words, for the audit log. Any thread may call. */
#pragma once

#include "server/releases/repository.h"

/* Returns what new signed metadata changed, such as "Published 1.5 for windows-x64, to 10% of
 * stable". The text is in the arena. */
const char *repository_describe_change(struct arena *arena, const struct repository *before,
                                       const struct repository *after);
