/* The steps of `muster serve`, which other commands use to run a server or to find its data folder.
 */
#pragma once

#include "base/terminal/options.h"
#include "handlers/site.h"

struct serve_options {
    const char *config;
    const char *data;
    const char *listen;
    struct option_list sets;
};

/* The row of --data, for a struct of options whose member `data` holds it. */
#define DATA_OPTION(owner) \
    "--data", "DIR", offsetof(owner, data), 0, "The server's data folder (default: data)"

extern const struct option_row serve_option_rows[];

/* Runs a command's `work` with settings at their defaults, and gives the exit status. */
int serve_with_settings(const void *options,
                        struct problem (*work)(const void *options, struct settings *settings));

/* The data folder that `muster serve` would use, given this --data or NULL. */
struct problem serve_find_folder(const char *data, struct settings *settings, const char **folder);

/* Reads the file, then the environment, then the command line. Each overrides the ones before. */
struct problem serve_read_settings(const struct serve_options *options, struct settings *settings);

/* Opens the site and prints its address. From here on, SIGTERM and SIGINT wait for sigwait(). */
struct problem serve_start(const struct settings *settings, const struct log *log,
                           struct site **site);
