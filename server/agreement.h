/* Warns when a server's settings differ from those of others on its database. */
#pragma once

#include "server/services.h"

/* A job, whose context is the services. It compares the settings that shape answers with those of
 * the server that started or reloaded last, logs the names of any that differ, and stores its own.
 */
job_function agreement_check;
