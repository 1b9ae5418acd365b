/* `muster admin`: what the console does, from a shell. */
#include "cli/admin/perform.h"
#include "cli/commands.h"

#define AT(member) offsetof(struct admin_options, member)
#define VALUE(place, name, value, about) \
    { \
        name, value, AT(values[place]), 0, about \
    }
#define NEEDED(place, name, value, about) \
    { \
        name, value, AT(values[place]), OPTION_REQUIRED, about \
    }
#define PAGING \
    VALUE(6, "--limit", "N", "The most to list (default: 100)"), \
        VALUE(7, "--cursor", "CURSOR", "Where the last list ended")
#define RULE_OPTIONS \
    VALUE(2, "--scope", "SCOPE", "all, channel:NAME, species:NAME, peer:HANDLE or address:RANGE"), \
        VALUE(3, "--reason", "TEXT", "What whoever is refused reads"), \
        VALUE(4, "--expires", "TIME", "When it ends by itself")
#define RELEASE_OPTIONS \
    NEEDED(0, "VERSION", NULL, "The release"), VALUE(2, "--platform", "P", "Only this platform")
#define AS_JSON \
    { \
        "--json", NULL, AT(json), 0, "Print the server's reply as it is" \
    }

/* Defines the command `id`. Its own options come last. */
#define TASK(id, word, operation, kind, about, example, ...) \
    static const struct option_row id##_rows[] = { \
        __VA_ARGS__, \
        {"--server", "URL", AT(server), 0, \
         "The server (default: http://127.0.0.1:8080). Its token comes from MUSTER_TOKEN"}, \
        {0}}; \
    static int id##_run(const void *options) \
    { \
        return admin_perform(&(struct admin_task){operation, id##_rows, kind}, options); \
    } \
    static const struct command id = {.name = word, \
                                      .summary = about, \
                                      .options = id##_rows, \
                                      .size = sizeof(struct admin_options), \
                                      .examples = "  muster admin " example "\n", \
                                      .run = id##_run}

#define GROUP(word, about, ...) \
    &(const struct command) \
    { \
        .name = word, .summary = about, .commands = (const struct command *const[]) \
        { \
            __VA_ARGS__, NULL \
        } \
    }

TASK(health, "health", "show_health", NULL, "Show the server's condition", "health", AS_JSON);
TASK(peers, "peers", "list_peers", NULL, "List and search the registered peers",
     "peers --address 203.0.113.0/24", VALUE(0, "--peer", "HANDLE", "Only this peer"),
     VALUE(1, "--address", "RANGE", "Only this address or range"),
     VALUE(2, "--channel", "NAME", "Only this channel"),
     VALUE(3, "--version", "V", "Only this version's line"),
     VALUE(4, "--country", "CODE", "Only this country"), PAGING, AS_JSON);
TASK(suspects, "suspects", "list_suspects", NULL, "List the peers whose reports stand out",
     "suspects", PAGING, AS_JSON);
TASK(retract, "retract", "retract", NULL,
     "Remove a cheat's reports from the totals and the history",
     "retract --address 203.0.113.9 --since 2026-01-05 --preview",
     VALUE(0, "--address", "RANGE", "The address or range that they came from"),
     VALUE(1, "--peer", "HANDLE", "Or their peer"),
     VALUE(2, "--since", "TIME", "Earlier reports stay"),
     {"--preview", NULL, AT(preview), 0, "Change nothing, and say what would go"}, AS_JSON);

TASK(list_rules, "list", "list_rules", NULL, "List the rules, with what each has refused",
     "rules list", VALUE(0, "--kind", "KIND", "Only this kind"), PAGING, AS_JSON);
TASK(add_rule, "add", "add_rule", NULL, "Add a rule",
     "rules add deny_address 203.0.113.0/24 --reason flooding",
     NEEDED(0, "KIND", NULL, "Such as deny_address, max_population or quarantine"),
     VALUE(1, "VALUE", NULL, "What the kind takes: a range, a version, words or a limit"),
     RULE_OPTIONS, AS_JSON);
TASK(end_rule, "end", "delete_rule", NULL, "End a rule", "rules end 3",
     NEEDED(0, "ID", NULL, "Its id in the list"));

TASK(list_blacklist, "list", "list_rules", "deny_species", "List the blacklisted species",
     "blacklist list", PAGING, AS_JSON);
TASK(blacklist, "add", "add_rule", "deny_species", "Blacklist a species",
     "blacklist add Plaguerat --reason 'escapes the sandbox'",
     NEEDED(0, "VALUE", NULL, "The species"), RULE_OPTIONS, AS_JSON);

TASK(list_species, "list", "review_species", NULL, "List the catalogue, with authors' addresses",
     "species list", VALUE(0, "--author", "NAME", "Only this author's"), PAGING, AS_JSON);
TASK(delete_species, "delete", "delete_species", NULL, "Delete a species from the catalogue",
     "species delete Plaguerat", NEEDED(0, "NAME", NULL, "The species"));

TASK(list_releases, "list", "list_releases", NULL, "List the releases", "releases list", PAGING,
     AS_JSON);
TASK(roll_out, "rollout", "roll_out", NULL, "Set the share of installs that are offered a version",
     "releases rollout 1.5.0 25", RELEASE_OPTIONS, NEEDED(1, "PERCENT", NULL, "From 0 to 100"),
     VALUE(3, "--track", "T", "Only this track"), AS_JSON);
TASK(withdraw, "withdraw", "withdraw", NULL, "Stop offering a version, for good",
     "releases withdraw 1.5.0", RELEASE_OPTIONS, AS_JSON);

TASK(show_messages, "show", "show_messages", NULL, "Show the messages", "messages show", AS_JSON);
TASK(set_messages, "set", "set_messages", NULL, "Set either message, or both",
     "messages set --message-of-the-day 'Plants are winning'",
     VALUE(0, "--welcome", "TEXT", "For a player who has just started"),
     VALUE(1, "--message-of-the-day", "TEXT", "Empty for none"), AS_JSON);

TASK(list_crashes, "list", "list_crashes", NULL, "List the crashes by cause", "crashes list",
     PAGING, AS_JSON);
TASK(crash_reports, "reports", "list_crash_reports", NULL, "List the reports themselves",
     "crashes reports --limit 1 --json", VALUE(0, "--cause", "CAUSE", "Only this cause's"), PAGING,
     AS_JSON);
TASK(bugs, "bugs", "list_bugs", NULL, "List the bug reports", "bugs", PAGING, AS_JSON);
TASK(usage, "usage", "list_usage", NULL, "List the usage reports", "usage", PAGING, AS_JSON);

TASK(list_tokens, "list", "list_tokens", NULL, "List the valid tokens", "tokens list", PAGING,
     AS_JSON);
TASK(create_token, "create", "create_token", NULL, "Make a token, and print it this once",
     "tokens create publisher --name 'nightly builds'",
     NEEDED(0, "ROLE", NULL, "admin, publisher or game"),
     VALUE(1, "--name", "TEXT", "What it is for"), AS_JSON);
TASK(revoke_token, "revoke", "revoke_token", NULL, "Revoke a token", "tokens revoke 3",
     NEEDED(0, "ID", NULL, "Its id in the list"));

TASK(audit, "audit", "list_audit", NULL, "List what admins and publishers have done",
     "audit --limit 20", PAGING, AS_JSON);

const struct command admin_command = {
    .name = "admin",
    .summary = "Look after a running server, as the console does",
    .commands =
        (const struct command *const[]){
            &health,
            &peers,
            &suspects,
            &retract,
            GROUP("rules", "List, add and end rules", &list_rules, &add_rule, &end_rule),
            GROUP("blacklist", "Blacklist species", &list_blacklist, &blacklist, &end_rule),
            GROUP("species", "Review the catalogue", &list_species, &delete_species),
            GROUP("releases", "Roll out and withdraw releases", &list_releases, &roll_out,
                  &withdraw),
            GROUP("messages", "Show and set what players read", &show_messages, &set_messages),
            GROUP("crashes", "Read crash reports", &list_crashes, &crash_reports),
            &bugs,
            &usage,
            GROUP("tokens", "List, make and revoke tokens", &list_tokens, &create_token,
                  &revoke_token),
            &audit,
            NULL,
        },
};
