#include "handlers/portal/assets.h"

#include "base/crypto/secret.h"
#include "base/os/file.h"
#include "base/text/utf8.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

enum {
    MAX_FILE_BYTES = 16 * 1024 * 1024,
    MAX_DEPTH = 8,
};

const struct span *assets_find(const struct assets *assets, const char *path)
{
    for (size_t i = 0; i < assets->files.count; i++)
        if (strcmp(assets->files.items[i].path, path) == 0)
            return &assets->files.items[i].content;
    return NULL;
}

static struct problem add_template(struct assets *assets, struct span name, const char *origin,
                                   struct span *content)
{
    *content = utf8_from_saved(&assets->arena, *content);
    const size_t valid = utf8_valid_length(*content);
    if (valid < content->length) {
        int line = 1;
        for (size_t i = 0; i < valid; i++)
            line += content->data[i] == '\n';
        return problem_of(PROBLEM_MALFORMED, "%s:%d: this is not UTF-8. Save the file as UTF-8",
                          origin, line);
    }
    const char *extension = strrchr(name.data, '.');
    if (extension && strcmp(extension, ".html") == 0)
        name.length -= strlen(extension);
    return mustache_add(&assets->templates, arena_copy(&assets->arena, name.data, name.length),
                        origin, *content);
}

static struct problem add_file(struct assets *assets, struct embedded_file file, const char *origin)
{
    struct span name = span_of(file.path);
    if (span_skip(&name, "templates/"))
        TRY(add_template(assets, name, origin, &file.content));
    else if (!span_skip(&name, "static/"))
        return NO_PROBLEM;
    for (size_t i = 0; i < assets->files.count; i++)
        if (strcmp(assets->files.items[i].path, file.path) == 0) {
            assets->files.items[i] = file;
            return NO_PROBLEM;
        }
    *ARENA_PUSH(&assets->arena, assets->files) = file;
    return NO_PROBLEM;
}

/* Adds the file, or all below the folder, at `path` inside `root`. */
static struct problem add_path(struct assets *assets, const char *root, const char *path, int depth)
{
    const char *origin = arena_format(&assets->arena, "%s/%s", root, path);
    struct stat status;
    if (stat(origin, &status) != 0)
        return depth ? file_problem("read", origin) : NO_PROBLEM;
    if (S_ISREG(status.st_mode)) {
        struct embedded_file file = {path, {0}};
        TRY(file_read(&assets->arena, origin, MAX_FILE_BYTES, &file.content));
        return add_file(assets, file, origin);
    }
    if (!S_ISDIR(status.st_mode) || depth == MAX_DEPTH)
        return NO_PROBLEM;
    DIR *folder = opendir(origin);
    if (!folder)
        return file_problem("read", origin);
    struct problem problem = NO_PROBLEM;
    for (const struct dirent *entry; !problem.code && (entry = readdir(folder));) {
        const char *name = entry->d_name;
        /* Hidden files and editors' backups are not meant to be served. */
        if (name[0] != '.' && name[strlen(name) - 1] != '~')
            problem = add_path(assets, root, arena_format(&assets->arena, "%s/%s", path, name),
                               depth + 1);
    }
    closedir(folder);
    return problem;
}

static struct problem add_folder(struct assets *assets, const char *root)
{
    struct stat status;
    if (stat(root, &status) != 0)
        return file_problem("read", root);
    if (stat(arena_format(&assets->arena, "%s/templates", root), &status) != 0 &&
        stat(arena_format(&assets->arena, "%s/static", root), &status) != 0)
        return problem_of(PROBLEM_NOT_FOUND, "%s has neither templates/ nor static/ in it", root);
    TRY(add_path(assets, root, "templates", 0));
    TRY(add_path(assets, root, "static", 0));
    return mustache_check(&assets->templates);
}

struct problem assets_load(struct assets *assets, const char *folder)
{
    *assets = (struct assets){0};
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        TRY(add_file(assets, *file, file->path));
    TRY(mustache_check(&assets->templates));
    const struct problem problem = folder ? add_folder(assets, folder) : NO_PROBLEM;
    if (problem.code)
        return problem_of(PROBLEM_INVALID_FIELD, "portal.folder: %s", problem.detail);

    uint64_t stamp = 0;
    for (size_t i = 0; i < assets->files.count; i++) {
        const struct span content = assets->files.items[i].content;
        stamp += secret_hash(&(struct secret){{0}}, content.data, content.length);
    }
    snprintf(assets->stamp, sizeof assets->stamp, "%016" PRIx64, stamp);
    return NO_PROBLEM;
}

void assets_free(struct assets *assets)
{
    mustache_free(&assets->templates);
    arena_free(&assets->arena);
}
