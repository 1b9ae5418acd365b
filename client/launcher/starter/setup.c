#include "client/launcher/starter/setup.h"

#include "base/os/file.h"
#include "base/os/program_file.h"
#include "base/os/system.h"
#include "base/product.h"
#include "base/terminal/options.h"
#include "client/launcher/starter/self_update.h"
#include "client/launcher/update.h"
#include "client/launcher/versions.h"
#include "client/net/trust.h"

#include <stdio.h>

#define RECORD ".launcher/self/game"

enum {
    ID_BYTES = 6,
    MAX_RECORD_BYTES = 1024,
};

/* `muster release publish` fills the slot in the program's file. The compiler must not assume that
 * it is empty, so it is read through a volatile pointer. */
static const char slot[STARTER_SLOT_SIZE] = STARTER_MARK MUSTER_VERSION;
static const char *const volatile slot_address = slot;

static const char *short_hash(struct arena *arena, const char *text)
{
    const struct digest digest = digest_of(span_of(text));
    return hex_text(arena, digest.bytes, ID_BYTES);
}

/* Each track of a game is an install of its own. The game's name and server may change. */
static const char *id_of(struct arena *arena, const struct starter *starter)
{
    return short_hash(arena, arena_format(arena, "%s %s %s", digest_text(arena, &starter->game),
                                          starter->platform.text, starter->track.text));
}

/* Returns the install whose own launcher is the program at `path`, or NULL. */
static const char *install_around(struct arena *arena, const char *path)
{
    const char *slash = path ? strrchr(path, '/') : NULL;
    if (!slash ||
        !span_is(span_of(slash), arena_format(arena, "/muster-launcher%s", program_file_suffix)))
        return NULL;
    const char *folder = arena_copy(arena, path, (size_t)(slash - path));
    return file_exists(arena_format(arena, "%s/launcher.conf", folder)) &&
                   file_exists(arena_format(arena, "%s/.launcher", folder))
               ? folder
               : NULL;
}

bool setup_has_game(void)
{
    struct arena arena = {0};
    const bool has_game =
        !starter_slot_is_empty(slot_address) || install_around(&arena, program_path(&arena));
    arena_free(&arena);
    return has_game;
}

/* The folder is named NAME-ID, and is found by its id, so a game that is renamed stays in it. */
static struct problem choose_folder(struct arena *arena, struct setup *setup)
{
    const char *chosen = environment_get(arena, "MUSTER_INSTALL_FOLDER");
    if (chosen && chosen[0]) {
        setup->folder = chosen;
        return NO_PROBLEM;
    }
    const char *parent = desktop_programs_folder(arena);
    if (!parent)
        return problem_of(PROBLEM_NOT_FOUND,
                          "there is no home folder to install into: set MUSTER_INSTALL_FOLDER");
    const char *suffix = arena_format(arena, "-%s", id_of(arena, &setup->starter));
    const char *name = arena_format(
        arena, "%s%s", starter_file_name(arena, starter_title(arena, &setup->starter)), suffix);
    struct file_names names;
    file_list(arena, parent, &names);
    for (size_t i = names.count; i--;) {
        const char *hyphen = strrchr(names.items[i], '-');
        if (hyphen && strcmp(hyphen, suffix) == 0)
            name = names.items[i];
    }
    setup->folder = arena_format(arena, "%s/%s", parent, name);
    return NO_PROBLEM;
}

static struct problem read_starter(struct arena *arena, struct setup *setup)
{
    struct span bytes;
    struct tuf_metadata root;
    const char *name = file_native_path(arena, setup->path);
    TRY(file_read(arena, setup->path, STARTER_MAX_BYTES, &bytes));
    TRY(starter_parse(arena, bytes, name, &setup->starter));
    struct problem problem = tuf_parse(arena, TUF_ROOT, setup->starter.root, &root);
    if (!problem.code)
        problem = tuf_check_signatures(&root, &root);
    return problem.code
               ? problem_of(problem.code, "%.300s has a bad root: %.300s", name, problem.detail)
               : NO_PROBLEM;
}

struct problem setup_read(struct arena *arena, struct setup *setup)
{
    setup->path = program_path(arena);
    if (!setup->path)
        return file_problem("find the file of", program_name());
    setup->folder = install_around(arena, setup->path);
    setup->is_installed = setup->folder != NULL;
    setup->is_starter = !starter_slot_is_empty(slot_address);
    const struct problem problem = setup->is_starter ? read_starter(arena, setup) : NO_PROBLEM;
    if (problem.code)
        return problem_of(PROBLEM_FORBIDDEN, "%.600s. Download it again", problem.detail);
    return setup->is_installed ? NO_PROBLEM : choose_folder(arena, setup);
}

/* Returns false if the install has no valid record. */
static bool read_record(struct install *install, struct span *id, struct span *title)
{
    return !file_read(&install->arena, install_path(install, RECORD), MAX_RECORD_BYTES, title)
                .code &&
           span_split(title, '\n', id) && title->data && starter_name_is_valid(title->data);
}

const char *setup_title(struct install *install)
{
    struct span id;
    struct span title;
    return read_record(install, &id, &title) ? title.data : strrchr(install->folder, '/') + 1;
}

const char *setup_menu_id(struct install *install)
{
    return arena_format(&install->arena, "muster-%s", short_hash(&install->arena, install->folder));
}

static bool has_record_of(struct install *install, const struct starter *starter)
{
    struct span id;
    struct span title;
    return read_record(install, &id, &title) && span_is(id, id_of(&install->arena, starter));
}

/* An install that `muster-launcher install` made has no record. */
static bool holds_game_of(struct install *install, const struct starter *starter)
{
    struct span id;
    struct span title;
    struct span root;
    if (read_record(install, &id, &title))
        return span_is(id, id_of(&install->arena, starter));
    if (!install_read_settings(install).code && strcmp(install->server, starter->server) == 0)
        return true;
    return !file_read(&install->arena, install_path(install, ".launcher/trusted/root.json"),
                      STARTER_SLOT_SIZE, &root)
                .code &&
           strcmp(root.data, starter->root.data) == 0;
}

/* This also repairs an install that has a game. */
static struct problem install_from_starter(const struct starter *starter, struct install *install)
{
    const char *root = install_path(install, ".launcher/self/root.json");
    display_wait(install->display, "Connecting to the server");
    TRY(file_replace(root, starter->root, 0644));
    const struct problem problem = update_first_install(
        install, install->folder,
        &(struct first_install_options){starter->server, root, starter->platform.text,
                                        starter->track.text});
    file_remove(root);
    return problem;
}

static bool can_update(struct install *install)
{
    return !install_read_settings(install).code &&
           !trust_load(&install->arena, install_path(install, ".launcher/trusted"),
                       &(struct trust){0})
                .code;
}

static struct problem apply_starter(const struct setup *setup, struct install *install)
{
    const struct starter *starter = &setup->starter;
    struct arena *arena = &install->arena;
    const char *title = starter_title(arena, starter);
    if (versions_current(install, &(struct launch_target){0}).code) {
        printf("Installing %s into %s\n", title, file_native_path(arena, install->folder));
        fflush(stdout);
        const struct problem problem = install_from_starter(starter, install);
        if (problem.code == PROBLEM_UNAVAILABLE)
            return problem_of(problem.code,
                              "check your internet connection and the free space on your disk, and "
                              "then open the file again.\n\nThe cause: %.480s",
                              problem.detail);
        if (problem.code)
            return problem_of(problem.code, "cannot install from %.200s: %s",
                              file_native_path(arena, setup->path), problem.detail);
    } else if (!holds_game_of(install, starter)) {
        return problem_of(PROBLEM_ALREADY_EXISTS,
                          "%.400s holds another game or track: choose another "
                          "MUSTER_INSTALL_FOLDER",
                          file_native_path(arena, install->folder));
    } else if (!can_update(install)) {
        options_report(install_from_starter(starter, install));
    }
    if (setup->is_installed)
        return NO_PROBLEM;
    /* The game starts without these, as on a full disk. */
    const char *record = arena_format(arena, "%s\n%s", id_of(arena, starter), title);
    options_report(file_replace(install_path(install, RECORD), span_of(record), 0644));
    options_report(self_install(install));
    return NO_PROBLEM;
}

static const char *find_icon(struct install *install, const char *entry)
{
    if (program_file_suffix[0])
        return entry;
    const char *picture = install_path(install, "current/icon.png");
    return file_exists(picture) ? picture : NULL;
}

/* A starter does not know its studio's name, so the server's host stands for it. */
static const char *find_publisher(struct install *install)
{
    if (install_read_settings(install).code)
        return "";
    const char *scheme_end = strstr(install->server, "://");
    const char *host = scheme_end ? scheme_end + strlen("://") : install->server;
    const char *at = memchr(host, '@', strcspn(host, "/"));
    host = at ? at + 1 : host;
    return arena_copy(&install->arena, host, strcspn(host, "/"));
}

/* Each start writes the entry again, because the version and the icon's path change. An entry that
 * the player has removed comes back only if they run the starter that they downloaded. */
static struct problem write_menu_entry(const struct setup *setup, struct install *install,
                                       const char *version, const char *game_program)
{
    const char *title = setup_title(install);
    const struct menu_entry entry = {.id = setup_menu_id(install),
                                     .title = title,
                                     .version = version,
                                     .publisher = find_publisher(install),
                                     .file_name = starter_file_name(&install->arena, title),
                                     .program = self_installed_path(install),
                                     .uninstall = "uninstall --desktop",
                                     .folder = install->folder,
                                     .icon = find_icon(install, game_program)};
    return file_exists(entry.program) && (!setup->is_installed || menu_entry_exists(entry.id))
               ? menu_entry_add(&entry)
               : NO_PROBLEM;
}

static struct problem install_locked(const struct setup *setup, struct install *install)
{
    struct launch_target current;
    if (setup->is_starter)
        TRY(apply_starter(setup, install));
    TRY(versions_current(install, &current));
    const char *program =
        install_path(install, "versions/%s/%s", current.version.text, current.entry);
    /* A virus scanner may have taken the program, or an uninstall was interrupted. */
    if (!file_exists(program))
        options_report(update_verify(install));
    options_report(write_menu_entry(setup, install, current.version.text, program));
    return NO_PROBLEM;
}

struct problem setup_install(struct setup *setup, struct install *install)
{
    if (setup->is_starter)
        install->display->title = starter_title(&install->arena, &setup->starter);
    TRY(file_make_folder(arena_format(&install->arena, "%s/.launcher/self", setup->folder), 0777));
    TRY(install_open(setup->folder, install));
    /* A signed starter is also the successor that its release names. Once that release is promoted,
     * installs of other tracks get it, and to them it is a plain launcher. */
    if (setup->is_installed && setup->is_starter)
        setup->is_starter = has_record_of(install, &setup->starter);
    if (!setup->is_starter)
        install->display->title = setup_title(install);
    /* A player who clicks twice starts two starters, and the second waits. */
    const bool was_missing = versions_current(install, &(struct launch_target){0}).code;
    int lock;
    TRY(file_lock_folder(install_path(install, ".launcher/self"),
                         install_path(install, ".launcher/locks/setup"), FILE_LOCK_EXCLUSIVE,
                         &lock));
    const bool is_new = versions_current(install, &(struct launch_target){0}).code;
    setup->is_second_click = was_missing && !is_new;
    const struct problem problem = install_locked(setup, install);
    file_close(lock);
    fflush(stdout);
    display_close(install->display);
    if (!problem.code && is_new)
        options_report(self_update_check(install));
    return problem;
}
