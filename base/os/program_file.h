/* Replaces and removes the file of a program that may be running, which Windows does not allow for
 * the functions of file.h. */
#pragma once

#include "base/problem.h"
#include "base/text/span.h"

/* What the name of a program's file ends with. */
extern const char program_file_suffix[];

/* Like file_replace(), and makes the file executable. */
struct problem program_file_replace(const char *path, struct span content);

/* Like file_remove(). Windows moves a running program to the folder for temporary files. */
struct problem program_file_remove(const char *path);
