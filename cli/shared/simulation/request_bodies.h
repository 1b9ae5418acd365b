/* The JSON bodies that a simulated peer sends. The caller frees each with free(). */
#pragma once

#include "server/peers/peers.h"
#include "server/types/report.h"

char *request_body_register(const struct registration *registration);
char *request_body_report(const struct report *report);
char *request_body_leave(const struct uuid *id);
