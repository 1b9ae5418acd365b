/* Whole files and folders. Problems name the path and the system's reason. */
#pragma once

#include "base/problem.h"
#include "base/text.h"

#include <sys/types.h>

/* Reads at most `most` bytes into the arena, terminated. A missing file is PROBLEM_NOT_FOUND. */
struct problem file_read(struct arena *arena, const char *path, size_t most, struct span *content);

/* Makes the folder, and those above it, where they are missing. `mode` is for the last. */
struct problem file_make_folder(const char *path, mode_t mode);

/* "cannot VERB PATH: " and the reason in errno. */
struct problem file_problem(const char *verb, const char *path);
