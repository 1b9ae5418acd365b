/* The licences of the libraries that are linked into the launcher. */
#pragma once

/* For a player's build, the text of its NOTICES.txt. */
extern const char launcher_notices[];
