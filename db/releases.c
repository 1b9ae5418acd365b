#include "db/releases.h"

#include "db/query.h"

#include <string.h>

static void read_offers(struct db *db, struct arena *arena, struct release *release)
{
    struct query *query =
        DB_QUERY(db, "SELECT track, percent FROM offers WHERE release = ? ORDER BY track",
                 db_integer(release->row));
    while (query_next(query)) {
        struct offer *offer = ARENA_PUSH(arena, release->offers);
        offer->percent = query_integer(query, 1);
        if (!label_parse(span_of(query_text(query, 0)), &offer->track))
            db_fail_damaged(db, "track");
    }
}

struct release_list db_releases_all(struct db *db, struct arena *arena)
{
    struct release_list all = {0};
    struct query *query =
        DB_QUERY(db, "SELECT id, version, platform, manifest_sha256, manifest_size, size, files,"
                     " notes, critical, withdrawn, published_at, recalled, pruned, fallback"
                     " FROM releases ORDER BY id");
    while (query_next(query)) {
        struct release *release = ARENA_PUSH(arena, all);
        *release = (struct release){.row = query_integer(query, 0),
                                    .manifest.size = query_integer(query, 4),
                                    .size = query_integer(query, 5),
                                    .files = query_integer(query, 6),
                                    .notes = arena_text(arena, query_text(query, 7)),
                                    .critical = query_integer(query, 8),
                                    .withdrawn = query_integer(query, 9),
                                    .published_at = query_integer(query, 10),
                                    .recalled = query_integer(query, 11),
                                    .pruned = query_integer(query, 12)};
        const struct span fallback = span_of(query_text(query, 13));
        const struct span hash = query_blob(query, 3);
        memcpy(release->manifest.digest.bytes, hash.data, MIN(hash.length, sizeof(struct digest)));
        if (!spelled_version_parse(span_of(query_text(query, 1)), &release->id.version) ||
            !label_parse(span_of(query_text(query, 2)), &release->id.platform) ||
            (fallback.length && !spelled_version_parse(fallback, &release->fallback)))
            db_fail_damaged(db, "release");
        read_offers(db, arena, release);
    }
    return all;
}

int64_t db_releases_add(struct db *db, const struct release *release)
{
    return DB_RUN(db,
                  "INSERT INTO releases (version, platform, manifest_sha256, manifest_size, size,"
                  " files, notes, critical, published_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
                  " RETURNING id",
                  db_text(release->id.version.text), db_text(release->id.platform.text),
                  db_blob(release->manifest.digest.bytes, sizeof(struct digest)),
                  db_integer(release->manifest.size), db_integer(release->size),
                  db_integer(release->files), db_text(release->notes),
                  db_integer(release->critical), db_integer(release->published_at));
}

void db_releases_remove(struct db *db, int64_t row)
{
    DB_RUN(db, "DELETE FROM releases WHERE id = ?", db_integer(row));
}

void db_releases_withdraw(struct db *db, int64_t row)
{
    DB_RUN(db, "UPDATE releases SET withdrawn = 1 WHERE id = ?", db_integer(row));
}

void db_releases_recall(struct db *db, int64_t row, const struct spelled_version *fallback)
{
    DB_RUN(db, "UPDATE releases SET withdrawn = 1, recalled = 1, fallback = ? WHERE id = ?",
           db_text(fallback->text), db_integer(row));
}

void db_releases_mark_pruned(struct db *db, int64_t row)
{
    DB_RUN(db, "UPDATE releases SET withdrawn = 1, pruned = 1 WHERE id = ?", db_integer(row));
}

void db_releases_set_offer(struct db *db, int64_t row, const struct offer *offer)
{
    DB_RUN(db,
           "INSERT INTO offers VALUES (?1, ?2, ?3)"
           " ON CONFLICT (release, track) DO UPDATE SET percent = ?3",
           db_integer(row), db_text(offer->track.text), db_integer(offer->percent));
}

void db_releases_remove_offer(struct db *db, int64_t row, const struct label *track)
{
    DB_RUN(db, "DELETE FROM offers WHERE release = ? AND track = ?", db_integer(row),
           db_text(track->text));
}

struct signed_files db_signed_files(struct db *db, struct arena *arena)
{
    struct signed_files all = {0};
    struct query *query =
        DB_QUERY(db, "SELECT role, version, expires, bytes FROM signed_files ORDER BY 1, 2");
    while (query_next(query)) {
        const struct span bytes = query_blob(query, 3);
        const struct signed_file file = {
            (enum tuf_role)query_integer(query, 0),
            query_integer(query, 1),
            query_integer(query, 2),
            {arena_copy(arena, bytes.data, bytes.length), bytes.length}};
        *ARENA_PUSH(arena, all) = file;
    }
    return all;
}

void db_signed_files_add(struct db *db, const struct tuf_metadata *metadata)
{
    DB_RUN(db, "INSERT INTO signed_files VALUES (?, ?, ?, ?)", db_integer(metadata->role),
           db_integer(metadata->version), db_integer(metadata->expires),
           db_blob(metadata->bytes.data, metadata->bytes.length));
    if (metadata->role != TUF_ROOT)
        DB_RUN(db,
               "DELETE FROM signed_files WHERE role = ?1 AND version NOT IN"
               " (SELECT version FROM signed_files WHERE role = ?1 ORDER BY version DESC LIMIT 3)",
               db_integer(metadata->role));
}

struct online_keys db_online_keys(struct db *db, struct arena *arena)
{
    struct online_keys all = {0};
    struct query *query =
        DB_QUERY(db, "SELECT id, seed FROM online_keys WHERE length(seed) = 32 ORDER BY id");
    while (query_next(query)) {
        const struct online_key key = {query_integer(query, 0),
                                       tuf_signer_from((const uint8_t *)query_blob(query, 1).data)};
        *ARENA_PUSH(arena, all) = key;
    }
    return all;
}

void db_online_keys_add(struct db *db, const struct tuf_signer *signer)
{
    DB_RUN(db, "INSERT INTO online_keys (seed) VALUES (?)",
           db_blob(signer->seed, sizeof signer->seed));
}

void db_online_keys_remove(struct db *db, int64_t row)
{
    DB_RUN(db, "DELETE FROM online_keys WHERE id = ?", db_integer(row));
}
