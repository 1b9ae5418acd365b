#include "base/os/program_file.h"

#include "base/os/file.h"

const char program_file_suffix[] = "";

struct problem program_file_replace(const char *path, struct span content)
{
    return file_replace(path, content, 0755);
}

struct problem program_file_remove(const char *path)
{
    return file_remove(path);
}
