-- Each change to the rules makes a new edition of them.
CREATE TABLE rulebook (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    edition INTEGER NOT NULL
) STRICT;
INSERT INTO rulebook VALUES (1, 0);

-- `scope` and `value` are as the admin wrote them. A rule that has ended keeps its row for a while,
-- so that a sample can be taken again under the rules of its time.
CREATE TABLE rules (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    scope TEXT NOT NULL,
    value TEXT NOT NULL,
    reason TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    expires_at INTEGER,
    refusals INTEGER NOT NULL DEFAULT 0,
    added_in INTEGER NOT NULL,
    ended_in INTEGER CHECK (ended_in > added_in),
    ended_at INTEGER
) STRICT;

-- What went into each recent sample, so that it can be taken again from the kept reports. Its
-- reports end at the position `reports_end`. One counted if it stood at `fresh_from` or later, or
-- came at `fresh_since` or later. Counters are those of the reports from `counted_from` on.
CREATE TABLE samples (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    step INTEGER NOT NULL CHECK (step > 0),
    taken_at INTEGER NOT NULL,
    fresh_since INTEGER NOT NULL,
    fresh_from INTEGER NOT NULL,
    counted_from INTEGER NOT NULL,
    reports_end INTEGER NOT NULL,
    edition INTEGER NOT NULL,
    outdated INTEGER NOT NULL DEFAULT 0 CHECK (outdated IN (0, 1))
) STRICT;
CREATE INDEX samples_by_period ON samples (at);
CREATE INDEX samples_by_time ON samples (taken_at);
CREATE INDEX samples_outdated ON samples (at) WHERE outdated;
