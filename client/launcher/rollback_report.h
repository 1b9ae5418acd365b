/* Tells the studio of a rollback, as a crash report. A report waits in .launcher/rollbacks/ until
 * the server has had it, since the player may be offline. */
#pragma once

#include "client/launcher/install.h"

/* Saves the report that `from` was rolled back to `to`. `reason` is its first line, by which the
 * server groups crashes. The install's settings must have been read. */
struct problem rollback_report_save(struct install *install, const char *reason,
                                    const struct spelled_version *from,
                                    const struct spelled_version *to);

/* Sends the saved reports, and waits a few seconds at most. Those that cannot be sent stay. It does
 * nothing while another launcher has the install's lock. */
void rollback_report_send_all(struct install *install);
