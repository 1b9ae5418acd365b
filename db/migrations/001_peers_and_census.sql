-- Times are milliseconds since 1970. Packed columns are described beside the code that packs them.

CREATE TABLE server (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    secret BLOB NOT NULL CHECK (length(secret) = 16)
) STRICT;

-- Written and deleted again, to learn whether a full disk has room.
CREATE TABLE probe (filler BLOB NOT NULL) STRICT;

-- Each second's registrations and leavings, dropped once they are older than a lease.
CREATE TABLE lease_batches (
    id INTEGER PRIMARY KEY,
    written_at INTEGER NOT NULL,
    lease INTEGER NOT NULL CHECK (lease > 0),
    changes BLOB NOT NULL
) STRICT;
CREATE INDEX lease_batches_by_time ON lease_batches (written_at);

-- `last_used` is NULL while the server holds the name in memory. Afterwards it is the position in
-- `reports` from which no report uses the name.
CREATE TABLE names (
    id INTEGER PRIMARY KEY,
    kind INTEGER NOT NULL CHECK (kind BETWEEN 0 AND 4),
    key TEXT NOT NULL,
    shown TEXT NOT NULL,
    last_used INTEGER,
    UNIQUE (kind, key)
) STRICT;
CREATE INDEX names_by_use ON names (last_used);

-- Reports and leavings (no `world`) as they came. A row's position is the sum of the sizes of all
-- rows before it, so keeping the last N bytes is deleting a range of keys.
CREATE TABLE reports (
    position INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    peer INTEGER NOT NULL,
    address BLOB NOT NULL CHECK (length(address) = 16),
    country INTEGER NOT NULL,
    world BLOB
) STRICT;

-- Positions in `reports`: where a start must read from, and where the open sample's counters begin.
-- `dropped_at` is when the newest report that is no longer kept came, or 0.
CREATE TABLE census (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    replay_from INTEGER NOT NULL,
    unsampled_from INTEGER NOT NULL CHECK (unsampled_from >= replay_from),
    dropped_at INTEGER NOT NULL
) STRICT;
INSERT INTO census VALUES (1, 0, 0, 0);

-- The last report of each peer that has fallen silent, so that its tick must still rise.
CREATE TABLE silent_reporters (
    peer INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    tick INTEGER NOT NULL,
    digest INTEGER NOT NULL,
    position INTEGER NOT NULL
) STRICT;
CREATE INDEX silent_reporters_by_time ON silent_reporters (at);

-- `subject`, `channel` and `line` are ids in `names`, or 0 for all. The subject is a species (kind
-- 0) or an exact version (kind 1). `weight` is the sum of its peers over all samples.
CREATE TABLE series (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    channel INTEGER NOT NULL,
    line INTEGER NOT NULL,
    kind INTEGER NOT NULL CHECK (kind IN (0, 1)),
    subject INTEGER NOT NULL,
    first_at INTEGER NOT NULL,
    last_at INTEGER NOT NULL,
    alive_at INTEGER,
    peak INTEGER NOT NULL,
    peak_at INTEGER NOT NULL,
    weight INTEGER NOT NULL,
    UNIQUE (channel, line, kind, subject)
) STRICT;
CREATE INDEX series_by_subject ON series (subject);
CREATE INDEX series_by_line ON series (line);

-- Up to 32 points of one series. Ordered by time first, so that a sample rewrites neighbouring
-- pages and retention deletes a range. `step` is the time from one point to the next.
CREATE TABLE blocks (
    tier INTEGER NOT NULL CHECK (tier BETWEEN 0 AND 2),
    step INTEGER NOT NULL CHECK (step > 0),
    start INTEGER NOT NULL,
    series INTEGER NOT NULL,
    points BLOB NOT NULL,
    PRIMARY KEY (tier, step, start, series)
) STRICT, WITHOUT ROWID;
