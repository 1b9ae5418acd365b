/* The kinds of value that a setting can have, each with its parser. */
#pragma once

#include "base/text/span.h"

struct setting_kind {
    const char *expected; /* completes "must be ..." */
    /* Stores the parsed text in `value`, or returns false if it is invalid. `text` is trimmed and
     * zero-terminated, and lives as long as the arena. */
    bool (*parse)(const struct setting_kind *kind, struct arena *arena, struct span text,
                  void *value);
    int64_t min;
    int64_t max;
    const char *const *choices; /* ended by NULL. The value is an index */
    /* For a comma-separated list, these are the kind and the size of its items. */
    const struct setting_kind *item;
    size_t item_size;
};

/* The comment above each group of kinds gives the C type of their values.
 *
 * int64_t */
extern const struct setting_kind setting_count, setting_threads, setting_version_parts,
    setting_species_count, setting_port, setting_size, setting_duration, setting_period,
    setting_log_level, setting_log_format, setting_sight;
/* bool */
extern const struct setting_kind setting_boolean;
/* const char *. An empty setting_text is NULL. */
extern const struct setting_kind setting_text, setting_folder, setting_url_path;
/* struct name, struct listen_address and struct public_url */
extern const struct setting_kind setting_name, setting_listen, setting_url;
/* struct name, which has no key if it is empty, and struct cell */
extern const struct setting_kind setting_optional_name, setting_cell;
/* struct links_listen for the first two, and struct listen_address */
extern const struct setting_kind setting_links_listen, setting_world_listen, setting_public_address;
/* ARRAY_OF(const char *) */
extern const struct setting_kind setting_paths, setting_properties, setting_counters;
/* ARRAY_OF(struct address_range) and ARRAY_OF(struct geo_override) */
extern const struct setting_kind setting_ranges, setting_overrides;
