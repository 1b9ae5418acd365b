#include "cli/commands.h"
#include "cli/shared/config_option.h"

static const struct command muster = {
    .name = "muster",
    .summary = "The central server of a peer-to-peer game",
    .commands =
        (const struct command *const[]){
            &serve_command,
            &demo_command,
            &simulate_command,
            &link_command,
            &world_command,
            &area_command,
            &token_command,
            &backup_command,
            &restore_command,
            &check_command,
            &admin_command,
            &keys_command,
            &release_command,
            &settings_command,
            NULL,
        },
    .defaults = &config_option,
};

int main(int argc, char **argv)
{
    return options_run(&muster, argc, argv);
}
