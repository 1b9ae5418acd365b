/* The steps of `muster serve`, which other commands use to run a server or to find its data folder.
 */
#pragma once

#include "base/terminal/options.h"
#include "handlers/site.h"

struct serve_options {
    const char *config;
    const char *data;
    const char *database;
    const char *listen;
    struct option_list sets;
};

/* The rows of --data and --database, for a struct of options with members of those names. */
#define DATA_OPTIONS(owner) \
    {"--data", "DIR", offsetof(owner, data), 0, "The server's data folder (default: data)"}, \
    { \
        "--database", "URL", offsetof(owner, database), 0, \
            "Its PostgreSQL database, if it has one" \
    }

extern const struct option_row serve_option_rows[];

/* Runs a command's `work` with settings at their defaults, and gives the exit status. */
int serve_with_settings(const void *options,
                        struct problem (*work)(const void *options, struct settings *settings));

/* Sets server.data and server.database as `muster serve` would have them, given these options or
 * NULL. */
struct problem serve_find_data(const char *data, const char *database, struct settings *settings);

/* Reads the file, then the environment, then the command line. Each overrides the ones before. */
struct problem serve_read_settings(const struct serve_options *options, struct settings *settings);

/* Opens the site and prints its address. From here on, SIGTERM and SIGINT wait for sigwait(). */
struct problem serve_start(const struct settings *settings, const struct log *log,
                           struct site **site);
