#include "handlers/console/plan.h"

#define BAN_ADDRESS "Ban", "do/add-rule?kind=deny_address&value={address}"
#define RETRACT_PEER "Retract", "do/retract?peer={peer}"
#define QUARANTINE_PEER "Quarantine", "do/add-rule?kind=quarantine&scope=peer:{peer}"
#define END_RULE "End", "do/end-rule?id={id}"

const struct console_section console_sections[] = {
    {
        .name = "health",
        .title = "Health",
        .about = "The server's condition, and the latest changes to it.",
        .listings = {{.operation = "show_health"},
                     {"Latest actions", "list_audit", "limit=5",
                      "at,token_name,action,detail,outcome",
                      .empty = "Nothing has been changed yet."}},
    },
    {
        .name = "peers",
        .title = "Peers",
        .about = "Who is registered now.",
        .listings = {{NULL,
                      "list_peers",
                      NULL,
                      "peer,address,port,channel,version,country,expires",
                      "peer,address,channel,version",
                      "No peer fits.",
                      {{RETRACT_PEER}, {QUARANTINE_PEER}, {BAN_ADDRESS}}}},
    },
    {
        .name = "suspects",
        .title = "Suspects",
        .about =
            "Peers whose latest reports lie far above the rest. A retraction is previewed first.",
        .buttons = {{"Retract reports", "do/retract"}},
        .listings = {{NULL,
                      "list_suspects",
                      NULL,
                      "peer,address,species,population,median,score",
                      NULL,
                      "No report stands out.",
                      {{RETRACT_PEER}, {QUARANTINE_PEER}, {BAN_ADDRESS}}}},
    },
    {
        .name = "rules",
        .title = "Rules",
        .about = "Each holds from the next request. Of one kind, the narrowest wins.",
        .buttons = {{"Add a rule", "do/add-rule"}},
        .listings = {{NULL,
                      "list_rules",
                      NULL,
                      "id,kind,value,scope,reason,refused,expires",
                      "kind",
                      "There are no such rules.",
                      {{END_RULE}}}},
    },
    {
        .name = "blacklist",
        .title = "Blacklist",
        .about = "A blacklisted species leaves the totals and the catalogue.",
        .buttons = {{"Blacklist a species", "do/blacklist"}},
        .listings = {{"Blacklisted",
                      "list_rules",
                      "kind=deny_species",
                      "value,scope,reason,refused,created_at",
                      NULL,
                      "No species is blacklisted.",
                      {{END_RULE}}},
                     {"The catalogue",
                      "review_species",
                      NULL,
                      "name,author,email,kind,population,blacklisted",
                      "author,kind",
                      "No species fits.",
                      {{"Blacklist", "do/blacklist?value={name}"},
                       {"Delete", "do/delete-species?name={name}"}}}},
    },
    {
        .name = "releases",
        .title = "Releases",
        .about = "Publishing needs the offline keys. A rollout and a withdrawal do not.",
        .listings = {{NULL,
                      "list_releases",
                      NULL,
                      "version,platform,tracks,critical,withdrawn,peers,published_at",
                      NULL,
                      "Nothing is published. See \"muster release publish --help\".",
                      {{"Roll out", "do/roll-out?version={version}&platform={platform}"},
                       {"Withdraw", "do/withdraw?version={version}&platform={platform}"}}}},
    },
    {
        .name = "messages",
        .title = "Messages",
        .about = "What players read when the game starts.",
        .buttons = {{"Change the messages", "do/set-messages"}},
        .listings = {{.operation = "show_messages"}},
    },
    {
        .name = "crashes",
        .title = "Crashes",
        .about = "Crash reports grouped by cause, and what else players send.",
        .buttons = {{"Usage reports", "usage"}},
        .listings = {{"By cause",
                      "list_crashes",
                      NULL,
                      "title,count,version,versions,first_at,last_at",
                      NULL,
                      "No crash has been reported.",
                      {{"Reports", "crash-reports?cause={cause}"}}},
                     {"Bug reports", "list_bugs", NULL, "at,title,description,area,version", NULL,
                      "No bug has been reported."}},
    },
    {
        .name = "crash-reports",
        .title = "Crash reports",
        .parent = "crashes",
        .listings = {{NULL, "list_crash_reports", NULL, "at,version,platform,log,comment,email",
                      "cause", "There are none."}},
    },
    {
        .name = "usage",
        .title = "Usage reports",
        .parent = "crashes",
        .listings = {{NULL, "list_usage", NULL,
                      "at,version,platform,channel,minutes,creatures,peers", NULL,
                      "There are none."}},
    },
    {
        .name = "tokens",
        .title = "Tokens",
        .about = "Only their hashes are stored.",
        .buttons = {{"Make a token", "do/create-token"}},
        .listings = {{NULL,
                      "list_tokens",
                      NULL,
                      "id,role,name,created_at",
                      NULL,
                      "There are none.",
                      {{"Revoke", "do/revoke-token?id={id}"}}}},
    },
    {
        .name = "audit",
        .title = "Audit log",
        .about = "Every change by an admin or a publisher, from here, the API or a shell.",
        .listings = {{NULL, "list_audit", NULL, "at,token,token_name,address,action,detail,outcome",
                      NULL, "Nothing has been changed yet."}},
    },
    {0},
};

static const struct console_form forms[] = {
    {"add-rule", "Add the rule", "add_rule", "rules", "The rule holds from now on."},
    {"end-rule", "End the rule", "delete_rule", "rules", "The rule has ended."},
    {"retract", "Retract reports", "retract", "suspects"},
    {"blacklist", "Blacklist the species", "add_rule", "blacklist", "The species is blacklisted.",
     "kind=deny_species"},
    {"delete-species", "Delete the species", "delete_species", "blacklist",
     "The species is deleted."},
    {"roll-out", "Set the rollout", "roll_out", "releases", "The rollout is set."},
    {"withdraw", "Withdraw the release", "withdraw", "releases", "The release is withdrawn."},
    {"set-messages", "Save the messages", "set_messages", "messages", "The messages are saved.",
     .filled_by = "show_messages"},
    {"create-token", "Make a token", "create_token", "tokens"},
    {"revoke-token", "Revoke the token", "revoke_token", "tokens", "The token is revoked."},
};

const struct console_section *console_find_section(const char *name)
{
    for (const struct console_section *section = console_sections; section->name; section++)
        if (strcmp(section->name, name) == 0)
            return section;
    return NULL;
}

const struct console_form *console_find_form(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (strcmp(forms[i].name, name) == 0)
            return &forms[i];
    return NULL;
}
