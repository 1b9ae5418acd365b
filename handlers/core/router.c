#include "handlers/core/router.h"

#include "base/text/escape.h"

/* Takes the value of the placeholder at `*pattern`. The path is still escaped, so a name may hold
 * a slash. `values` may be NULL. */
static bool take_value(const char **pattern, const char **path, struct arena *arena,
                       struct node *values)
{
    const char *name = *pattern + 1;
    const size_t name_length = strcspn(name, "*}");
    *pattern = strchr(name, '}') + 1;
    const size_t suffix = strcspn(*pattern, "/");
    const size_t length = name[name_length] == '*' ? strlen(*path) : strcspn(*path, "/");
    if (length <= suffix)
        return false;
    if (values)
        node_add(arena, values, arena_copy(arena, name, name_length), NODE_TEXT)->text =
            unescape_url(arena, (struct span){*path, length - suffix});
    *path += length - suffix;
    return true;
}

static bool matches(const struct operation *operation, const char *path, struct arena *arena,
                    struct node *values)
{
    for (const char *pattern = operation->path; *pattern;) {
        if (*pattern == '{') {
            if (!take_value(&pattern, &path, arena, values))
                return false;
        } else if (*pattern == *path ||
                   (operation->protocol->any_case && strncasecmp(pattern, path, 1) == 0)) {
            pattern++;
            path++;
        } else {
            return false;
        }
    }
    return !path[0] || (path[0] == '/' && !path[1]);
}

/* Returns whether any operation has the path. If none also has the request's method, `allowed` gets
 * the methods that they do have. */
static bool search(const struct route_table *table, struct call *call, const char *path,
                   const struct protocol *only, const char **allowed)
{
    const char *method = strcmp(call->request->method, "HEAD") == 0 ? "GET" : call->request->method;
    for (const struct route_group *group = table->groups; group->title; group++)
        for (const struct operation *row = group->operations; row->path; row++) {
            if ((only && row->protocol != only) || !matches(row, path, NULL, NULL))
                continue;
            call->protocol = row->protocol;
            if (strcmp(row->method, method) == 0) {
                call->operation = row;
                if (strchr(row->path, '{')) {
                    struct node *values = node_add(call->arena, NULL, NULL, NODE_OBJECT);
                    matches(row, path, call->arena, values);
                    call->path = values;
                }
                return true;
            }
            if (!strstr(*allowed, row->method))
                *allowed = arena_format(call->arena, "%s%s%s, ", *allowed, row->method,
                                        strcmp(row->method, "GET") == 0 ? ", HEAD" : "");
        }
    return **allowed != '\0';
}

const char *router_path_below(const char *path, const char *root)
{
    struct span rest = span_of(path);
    if (!root[0] || !span_skip(&rest, root) || (rest.length && rest.data[0] != '/'))
        return NULL;
    return rest.length ? rest.data : "/";
}

static bool search_with_aliases(const struct route_table *table, struct call *call,
                                const char *path, const char **allowed)
{
    if (search(table, call, path, NULL, allowed))
        return true;
    const struct protocol *only = NULL;
    const char *usual = table->resolve_alias(call, path, &only);
    return usual && search(table, call, usual, only, allowed);
}

struct problem router_find(const struct route_table *table, struct call *call)
{
    const char *path = call->request->path;
    const char *allowed = "";
    /* A proxy may strip the path of server.public_url, or pass it on. */
    const char *inner = router_path_below(path, app_settings(call->app)->server.public_url.path);
    if (!(inner && search_with_aliases(table, call, inner, &allowed)) &&
        !search_with_aliases(table, call, path, &allowed)) {
        call->protocol = table->fallback(call, inner ? inner : path);
        return problem_of(PROBLEM_NOT_FOUND, "there is nothing at %.200s", path);
    }
    if (call->operation)
        return NO_PROBLEM;
    request_reply_header(call->request, "Allow", arena_format(call->arena, "%sOPTIONS", allowed));
    return problem_of(PROBLEM_METHOD_NOT_ALLOWED, "%.200s takes %.*s, not %.20s", path,
                      (int)strlen(allowed) - 2, allowed, call->request->method);
}
