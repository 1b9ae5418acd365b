/* The releases as a page, and as an Atom feed. */
#pragma once

#include "handlers/core/operation.h"

extern const struct operation download_operations[];
