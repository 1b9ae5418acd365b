/* The peers whose latest reports lie far above the rest of their channel: in the creatures of one
 * species, or in all their creatures. It is a hint for an admin, and changes nothing. */
#pragma once

#include "server/reports/report_log.h"

struct suspect {
    uint64_t handle;
    struct address address;
    const char *channel;
    const char *species; /* NULL for all its creatures */
    int64_t population;
    int64_t median; /* among the peers that have the species */
    int64_t peers;  /* how many those are */
    double score;   /* how many usual deviations above the median */
    int64_t reported_at;
};

struct suspects {
    struct suspect *items;
    size_t count;
};

/* Returns the suspects, highest score first, each with its highest-scoring figure. For a worker: it
 * reads every fresh report. */
struct suspects moderation_suspects(const struct report_log *log, struct db *reader,
                                    struct arena *arena);
