/* The settings of the server that started or reloaded last. */
#pragma once

#include "db/db.h"

/* Stores a setting's value. Returns whether another one was stored before. */
bool db_settings_replace(struct db *db, const char *name, const char *value);
