/* `muster admin`: the console's functions from a shell. This is the table of its commands, each of
 * which calls one operation of the API through call.h. */
#include "cli/admin/call.h"
#include "cli/commands.h"

#define AT(member) offsetof(struct admin_options, member)
/* An option whose text is stored in admin_options.values[index]. Each option of a command needs its
 * own index. */
#define VALUE(index, name, value, description) \
    { \
        name, value, AT(values[index]), 0, description \
    }
#define REQUIRED_VALUE(index, name, value, description) \
    { \
        name, value, AT(values[index]), OPTION_REQUIRED, description \
    }
#define PAGING_OPTIONS \
    VALUE(7, "--limit", "N", "The most to list (default: 100)"), \
        VALUE(8, "--cursor", "CURSOR", "Where the last list ended")
#define RULE_OPTIONS \
    VALUE(2, "--scope", "SCOPE", "all, channel:NAME, species:NAME, peer:HANDLE or address:RANGE"), \
        VALUE(3, "--reason", "TEXT", "What whoever is refused reads"), \
        VALUE(4, "--expires", "TIME", "When it ends by itself")
#define REPORT_SEARCH_OPTIONS \
    VALUE(0, "--from", "TIME", "Only reports from this time on"), \
        VALUE(1, "--to", "TIME", "Only reports before this time"), \
        VALUE(2, "--address", "RANGE", "Only this address or range"), \
        VALUE(3, "--peer", "HANDLE", "Only this peer"), \
        VALUE(4, "--channel", "NAME", "Only this channel"), \
        VALUE(5, "--species", "NAME", "Only reports with this species, and its population"), \
        VALUE(6, "--min-population", "N", "Only reports with at least this population")
#define RELEASE_OPTIONS \
    REQUIRED_VALUE(0, "VERSION", NULL, "The release"), \
        VALUE(2, "--platform", "P", "Only this platform")
#define JSON_OPTION \
    { \
        "--json", NULL, AT(json), 0, "Print the server's reply as it is" \
    }

/* Defines the struct command `id`, which is typed as `word` and calls `operation`. `kind` is the
 * kind of rule that it implies, or NULL. The remaining arguments are its options. */
#define ADMIN_COMMAND(id, word, operation, kind, description, example, ...) \
    static const struct option_row id##_rows[] = { \
        __VA_ARGS__, \
        {"--server", "URL", AT(server), 0, \
         "The server (default: http://127.0.0.1:8080). Its token comes from MUSTER_TOKEN"}, \
        {0}}; \
    static int id##_run(const void *options) \
    { \
        return admin_call(&(struct admin_action){operation, id##_rows, kind}, options); \
    } \
    static const struct command id = {.name = word, \
                                      .summary = description, \
                                      .options = id##_rows, \
                                      .size = sizeof(struct admin_options), \
                                      .examples = "  muster admin " example "\n", \
                                      .run = id##_run}

#define COMMAND_GROUP(word, description, ...) \
    &(const struct command) \
    { \
        .name = word, .summary = description, .commands = (const struct command *const[]) \
        { \
            __VA_ARGS__, NULL \
        } \
    }

ADMIN_COMMAND(health, "health", "show_health", NULL, "Show the server's condition", "health",
              JSON_OPTION);
ADMIN_COMMAND(peers, "peers", "list_peers", NULL, "List and search the registered peers",
              "peers --address 203.0.113.0/24", VALUE(0, "--peer", "HANDLE", "Only this peer"),
              VALUE(1, "--address", "RANGE", "Only this address or range"),
              VALUE(2, "--channel", "NAME", "Only this channel"),
              VALUE(3, "--version", "V", "Only this version's line"),
              VALUE(4, "--country", "CODE", "Only this country"), PAGING_OPTIONS, JSON_OPTION);
ADMIN_COMMAND(suspects, "suspects", "list_suspects", NULL, "List the peers whose reports stand out",
              "suspects", PAGING_OPTIONS, JSON_OPTION);
ADMIN_COMMAND(senders, "senders", "list_senders", NULL,
              "List who reported the most in a period, from the kept reports",
              "senders --species Mossback --from '2026-01-05 02:00' --to '2026-01-05 03:00'",
              REPORT_SEARCH_OPTIONS, PAGING_OPTIONS, JSON_OPTION);
ADMIN_COMMAND(reports, "reports", "list_reports", NULL, "Search the kept reports",
              "reports --address 203.0.113.9 --min-population 1000", REPORT_SEARCH_OPTIONS,
              PAGING_OPTIONS, JSON_OPTION);
ADMIN_COMMAND(retract, "retract", "retract", NULL,
              "Remove a cheat's reports from the totals and the history",
              "retract --address 203.0.113.9 --since 2026-01-05 --preview",
              VALUE(0, "--address", "RANGE", "The address or range that they came from"),
              VALUE(1, "--peer", "HANDLE", "Or their peer"),
              VALUE(2, "--since", "TIME", "Earlier reports stay"),
              {"--preview", NULL, AT(preview), 0, "Change nothing, and say what would go"},
              JSON_OPTION);

ADMIN_COMMAND(list_rules, "list", "list_rules", NULL, "List the rules, with what each has refused",
              "rules list", VALUE(0, "--kind", "KIND", "Only this kind"),
              VALUE(1, "--search", "TEXT", "Only rules with these words, or on this address"),
              PAGING_OPTIONS, JSON_OPTION);
ADMIN_COMMAND(add_rule, "add", "add_rule", NULL, "Add a rule",
              "rules add deny_address 203.0.113.0/24 --reason flooding",
              REQUIRED_VALUE(0, "KIND", NULL, "Such as deny_address, max_population or quarantine"),
              VALUE(1, "VALUE", NULL, "What the kind takes: a range, a version, words or a limit"),
              RULE_OPTIONS, JSON_OPTION);
ADMIN_COMMAND(end_rule, "end", "delete_rule", NULL, "End a rule", "rules end 3",
              REQUIRED_VALUE(0, "ID", NULL, "Its id in the list"));

ADMIN_COMMAND(list_blacklist, "list", "list_rules", "deny_species", "List the blacklisted species",
              "blacklist list", PAGING_OPTIONS, JSON_OPTION);
ADMIN_COMMAND(blacklist, "add", "add_rule", "deny_species", "Blacklist a species",
              "blacklist add Plaguerat --reason 'escapes the sandbox'",
              REQUIRED_VALUE(0, "VALUE", NULL, "The species"), RULE_OPTIONS, JSON_OPTION);

ADMIN_COMMAND(list_species, "list", "review_species", NULL,
              "List the catalogue, with authors' addresses", "species list",
              VALUE(0, "--author", "NAME", "Only this author's"), PAGING_OPTIONS, JSON_OPTION);
ADMIN_COMMAND(delete_species, "delete", "delete_species", NULL,
              "Delete a species from the catalogue", "species delete Plaguerat",
              REQUIRED_VALUE(0, "NAME", NULL, "The species"));

ADMIN_COMMAND(list_releases, "list", "list_releases", NULL, "List the releases", "releases list",
              PAGING_OPTIONS, JSON_OPTION);
ADMIN_COMMAND(roll_out, "rollout", "roll_out", NULL,
              "Set the share of installs that are offered a version", "releases rollout 1.5.0 25",
              RELEASE_OPTIONS, REQUIRED_VALUE(1, "PERCENT", NULL, "From 0 to 100"),
              VALUE(3, "--track", "T", "Only this track"), JSON_OPTION);
ADMIN_COMMAND(withdraw, "withdraw", "withdraw", NULL, "Stop offering a version, for good",
              "releases withdraw 1.5.0", RELEASE_OPTIONS, JSON_OPTION);

ADMIN_COMMAND(show_messages, "show", "show_messages", NULL, "Show the messages", "messages show",
              JSON_OPTION);
ADMIN_COMMAND(set_messages, "set", "set_messages", NULL, "Set either message, or both",
              "messages set --message-of-the-day 'Plants are winning'",
              VALUE(0, "--welcome", "TEXT", "For a player who has just started"),
              VALUE(1, "--message-of-the-day", "TEXT", "Empty for none"), JSON_OPTION);

ADMIN_COMMAND(list_crashes, "list", "list_crashes", NULL, "List the crashes by cause",
              "crashes list", PAGING_OPTIONS, JSON_OPTION);
ADMIN_COMMAND(crash_reports, "reports", "list_crash_reports", NULL, "List the reports themselves",
              "crashes reports --limit 1 --json", VALUE(0, "--cause", "CAUSE", "Only this cause's"),
              PAGING_OPTIONS, JSON_OPTION);
ADMIN_COMMAND(bugs, "bugs", "list_bugs", NULL, "List the bug reports", "bugs", PAGING_OPTIONS,
              JSON_OPTION);
ADMIN_COMMAND(usage, "usage", "list_usage", NULL, "List the usage reports", "usage", PAGING_OPTIONS,
              JSON_OPTION);

ADMIN_COMMAND(list_tokens, "list", "list_tokens", NULL, "List the valid tokens", "tokens list",
              PAGING_OPTIONS, JSON_OPTION);
ADMIN_COMMAND(create_token, "create", "create_token", NULL, "Make a token, and print it this once",
              "tokens create publisher --name 'nightly builds'",
              REQUIRED_VALUE(0, "ROLE", NULL, "admin, publisher, game, builder or area"),
              VALUE(1, "--name", "TEXT", "What it is for"),
              VALUE(2, "--rectangle", "X,Y,W,H[,Z]", "The only cells that a builder may change"),
              JSON_OPTION);
ADMIN_COMMAND(revoke_token, "revoke", "revoke_token", NULL, "Revoke a token", "tokens revoke 3",
              REQUIRED_VALUE(0, "ID", NULL, "Its id in the list"));

ADMIN_COMMAND(audit, "audit", "list_audit", NULL, "List what admins and publishers have done",
              "audit --limit 20", PAGING_OPTIONS, JSON_OPTION);

ADMIN_COMMAND(limits, "limits", "list_limit_hits", NULL,
              "List the addresses that keep meeting a limit", "limits", PAGING_OPTIONS,
              JSON_OPTION);

const struct command admin_command = {
    .name = "admin",
    .summary = "Look after a running server, as the console does",
    .commands =
        (const struct command *const[]){
            &health,
            &peers,
            &suspects,
            &senders,
            &reports,
            &retract,
            COMMAND_GROUP("rules", "List, add and end rules", &list_rules, &add_rule, &end_rule),
            COMMAND_GROUP("blacklist", "Blacklist species", &list_blacklist, &blacklist, &end_rule),
            COMMAND_GROUP("species", "Review the catalogue", &list_species, &delete_species),
            COMMAND_GROUP("releases", "Roll out and withdraw releases", &list_releases, &roll_out,
                          &withdraw),
            COMMAND_GROUP("messages", "Show and set what players read", &show_messages,
                          &set_messages),
            COMMAND_GROUP("crashes", "Read crash reports", &list_crashes, &crash_reports),
            &bugs,
            &usage,
            COMMAND_GROUP("tokens", "List, make and revoke tokens", &list_tokens, &create_token,
                          &revoke_token),
            &audit,
            &limits,
            NULL,
        },
};
