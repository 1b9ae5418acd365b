#include "client/launcher/starter/uninstall.h"

#include "base/os/file.h"
#include "base/os/program_file.h"
#include "client/launcher/starter/self_update.h"
#include "client/launcher/starter/setup.h"
#include "client/launcher/versions.h"

static void remove_if_empty(struct install *install, const char *folder)
{
    struct file_names names;
    if (!file_list(&install->arena, folder, &names).code && !names.count)
        file_remove(folder);
}

static struct problem remove_game(struct install *install)
{
    int lock;
    TRY(install_lock(install, INSTALL_LOCK_UPDATE, FILE_LOCK_EXCLUSIVE, &lock));
    const struct problem problem = versions_remove_all(install);
    file_close(lock);
    return problem;
}

/* .launcher/ goes last, since it is what makes the folder an install. Windows cannot remove it
 * while a lock in it is held. */
static struct problem remove_launcher(struct install *install)
{
    static const char *const names[] = {"launch.conf", "launcher.conf", "launcher.conf.old",
                                        ".launcher"};
    TRY(menu_entry_remove(setup_menu_id(install)));
    if (file_status(install_path(install, "current")).kind == PATH_LINK)
        TRY(file_remove(install_path(install, "current")));
    const struct problem problem = program_file_remove(self_installed_path(install));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        TRY(file_remove(install_path(install, "%s", names[i])));
    remove_if_empty(install, install_path(install, "versions"));
    remove_if_empty(install, install->folder);
    return problem;
}

struct problem uninstall_game(struct install *install)
{
    const char *folder = file_native_path(&install->arena, install->folder);
    const char *title = setup_title(install);
    if (!file_exists(install_path(install, ".launcher")))
        return problem_of(PROBLEM_NOT_FOUND, "no game is installed in %s", folder);
    if (!display_confirm(install->display,
                         arena_format(&install->arena,
                                      "Uninstall %s?\n\nYour saved games and other files stay.",
                                      title)))
        return NO_PROBLEM;
    display_wait(install->display, "Uninstalling");
    TRY(remove_game(install));
    TRY(remove_launcher(install));
    display_notice(install->display,
                   file_exists(install->folder)
                       ? arena_format(&install->arena,
                                      "Uninstalled %s. Your own files are still in %s.", title,
                                      folder)
                       : arena_format(&install->arena, "Uninstalled %s.", title));
    return NO_PROBLEM;
}
