/* The steps of `muster serve`, for the other programs that run a server. */
#pragma once

#include "base/options.h"
#include "handlers/site.h"

struct serve_options {
    const char *config;
    const char *data;
    const char *listen;
    struct option_list sets;
};

extern const struct option_row serve_option_rows[];

/* Over what `settings` holds: the file, then the environment, then the command line. */
struct problem serve_read_settings(const struct serve_options *options, struct settings *settings);

/* Opens the site and prints its address. From here on, SIGTERM and SIGINT wait for sigwait(). */
struct problem serve_start(const struct settings *settings, const struct log *log,
                           struct site **site);
