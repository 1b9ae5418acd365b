-- The catalogue. `origin` is a keyed hash of the network that a species came from, for the limits on
-- rate. `bytes` is what it counts as towards species.max_storage.
CREATE TABLE species (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    kind_key TEXT NOT NULL,
    kind TEXT NOT NULL,
    author_key TEXT NOT NULL,
    author TEXT NOT NULL,
    email TEXT,
    version TEXT NOT NULL,
    code_name TEXT,
    origin INTEGER NOT NULL,
    bytes INTEGER NOT NULL CHECK (bytes > 0),
    added_at INTEGER NOT NULL,
    reintroduced_at INTEGER,
    reintroductions INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX species_by_origin ON species (origin, added_at);

-- Apart, so that a list never reads it.
CREATE TABLE species_code (
    species INTEGER PRIMARY KEY REFERENCES species ON DELETE CASCADE,
    code BLOB NOT NULL
) STRICT;

-- NULL where the admin has set none.
CREATE TABLE messages (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    welcome TEXT,
    of_the_day TEXT
) STRICT;
INSERT INTO messages (id) VALUES (1);

-- Crash (0), bug (1) and usage (2) reports. `position` is the sum of the sizes of the kind's rows up
-- to and with this one, so keeping the last N bytes is deleting a range. Crashes with the same
-- `cause` are one group.
CREATE TABLE feedback (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind INTEGER NOT NULL CHECK (kind BETWEEN 0 AND 2),
    position INTEGER NOT NULL,
    at INTEGER NOT NULL,
    cause TEXT,
    version TEXT,
    platform TEXT,
    runtime TEXT,
    channel TEXT,
    contact TEXT,
    title TEXT,
    text TEXT,
    comment TEXT,
    minutes INTEGER NOT NULL,
    creatures INTEGER NOT NULL,
    peers INTEGER NOT NULL,
    UNIQUE (kind, position)
) STRICT;
CREATE INDEX feedback_by_time ON feedback (at);
CREATE INDEX feedback_by_cause ON feedback (cause, version, at) WHERE cause IS NOT NULL;
