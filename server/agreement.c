#include "server/agreement.h"

#include "db/shared/settings.h"
#include "server/settings/table.h"

/* These depend on the machine. */
static bool may_differ(const char *name)
{
    static const char *const starts[] = {
        "server.",          "tls.",          "log.",
        "limits.",          "links.",        "geo.database",
        "peers.max_memory", "portal.folder", "portal.cache_size",
        "world.listen",
    };
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strncmp(name, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

struct problem agreement_check(void *context, struct transaction *transaction)
{
    const struct services *services = context;
    const struct settings *settings = services_settings(services);
    struct buffer names = {0};
    for (size_t i = 0; setting_table[i].name; i++) {
        const char *name = setting_table[i].name;
        if (!may_differ(name) && db_settings_replace(transaction->db, name, settings->written[i]))
            buffer_format(&names, "%s%s", names.length ? ", " : "", name);
    }
    if (names.length)
        log_write(services->log, LOG_WARNING,
                  "these settings differ from those of the server that started or reloaded last, "
                  "so give all servers the same: %s",
                  buffer_text(&names));
    buffer_free(&names);
    return NO_PROBLEM;
}
