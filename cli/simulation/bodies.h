/* What a peer sends, as JSON. Each text is released with free(). */
#pragma once

#include "server/peers/peers.h"
#include "server/rules/report.h"

char *body_of_registration(const struct registration *registration);
char *body_of_report(const struct report *report);
char *body_of_leaving(const struct uuid *id);
