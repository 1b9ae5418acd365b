/* The folders and the menu of desktop.h, as freedesktop.org specifies them. */
#include "base/buffer.h"
#include "base/os/desktop.h"
#include "base/os/file.h"

#include <stdlib.h>

/* Returns a path below the user's data folder, or NULL. */
static const char *data_path(struct arena *arena, const char *tail)
{
    const char *data = getenv("XDG_DATA_HOME");
    const char *home = getenv("HOME");
    if (data && data[0] == '/')
        return arena_format(arena, "%s/%s", data, tail);
    return home && home[0] ? arena_format(arena, "%s/.local/share/%s", home, tail) : NULL;
}

const char *desktop_programs_folder(struct arena *arena)
{
    return data_path(arena, "muster-games");
}

static const char *entry_path(struct arena *arena, const char *id)
{
    return data_path(arena, arena_format(arena, "applications/%s.desktop", id));
}

static void add_value_byte(struct buffer *out, char byte)
{
    static const char special[] = "\\\n\r\t";
    const char *found = strchr(special, byte);
    if (found)
        buffer_format(out, "\\%c", "\\nrt"[found - special]);
    else
        buffer_add_char(out, byte);
}

static void add_line(struct buffer *out, const char *key, const char *value)
{
    buffer_format(out, "%s=", key);
    for (; *value; value++)
        add_value_byte(out, *value);
    buffer_add_char(out, '\n');
}

/* A command line has quoting of its own, inside that of every value. A program's path may not hold
 * "=", and GLib does not find one with "%", but the arguments of nice may have both. */
static void add_command(struct buffer *out, const char *program, const char *arguments)
{
    buffer_add_text(out, strpbrk(program, "=%") ? "Exec=nice -n 0 \"" : "Exec=\"");
    for (; *program; program++) {
        if (strchr("\"`$\\", *program))
            add_value_byte(out, '\\');
        if (*program == '%')
            buffer_add_char(out, '%');
        add_value_byte(out, *program);
    }
    buffer_format(out, "\"%s%s\n", arguments[0] ? " " : "", arguments);
}

static struct problem write_entry(struct arena *arena, const char *id, struct span text)
{
    const char *path = entry_path(arena, id);
    struct span before;
    if (!path)
        return problem_of(PROBLEM_NOT_FOUND, "there is no menu, because HOME is not set");
    /* The desktop reads all entries again after each write. */
    if (!file_read(arena, path, text.length, &before).code && strcmp(before.data, text.data) == 0)
        return NO_PROBLEM;
    TRY(file_make_folder(data_path(arena, "applications"), 0777));
    return file_replace(path, text, 0644);
}

struct problem menu_entry_add(const struct menu_entry *entry)
{
    struct arena arena = {0};
    struct buffer text = {0};
    buffer_add_text(&text, "[Desktop Entry]\nType=Application\n");
    add_line(&text, "Name", entry->title);
    add_line(&text, "Icon", entry->icon ? entry->icon : "applications-games");
    add_command(&text, entry->program, "");
    buffer_add_text(&text, "Terminal=false\nCategories=Game;\nActions=uninstall;\n\n"
                           "[Desktop Action uninstall]\nName=Uninstall\n");
    add_command(&text, entry->program, entry->uninstall);
    const struct problem problem = write_entry(&arena, entry->id, span_of(buffer_text(&text)));
    buffer_free(&text);
    arena_free(&arena);
    return problem;
}

bool menu_entry_exists(const char *id)
{
    struct arena arena = {0};
    const char *path = entry_path(&arena, id);
    const bool exists = path && file_exists(path);
    arena_free(&arena);
    return exists;
}

struct problem menu_entry_remove(const char *id)
{
    struct arena arena = {0};
    const char *path = entry_path(&arena, id);
    const struct problem problem = path ? file_remove(path) : NO_PROBLEM;
    arena_free(&arena);
    return problem;
}
