/* Chooses the local files in which an update or a repair looks for chunks. */
#pragma once

#include "client/launcher/fetch/fetch.h"
#include "client/launcher/install.h"

/* Fills the request's `local_files`, from its own folder and those of the installed versions. Its
 * other members must be set. Files that the release still has unchanged seldom help, so they are
 * listed only if reading them is quick beside the download. */
void local_files_list(struct install *install, struct fetch_request *request);
