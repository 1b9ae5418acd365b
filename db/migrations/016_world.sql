-- Each batch of edits takes the next revision, and the rows that it writes carry it. The counter
-- has a row of its own, so that deleting the newest object does not set it back.
ALTER TABLE templates ADD COLUMN revision INTEGER NOT NULL DEFAULT 1;
ALTER TABLE characters ADD COLUMN revision INTEGER NOT NULL DEFAULT 1;
ALTER TABLE world_objects ADD COLUMN revision INTEGER NOT NULL DEFAULT 1;
CREATE TABLE armorial_revision (
    singleton INTEGER PRIMARY KEY CHECK (singleton = 1),
    revision INTEGER NOT NULL
) STRICT;

-- The roles builder (4) and area (5). A builder's `rectangle` is X,Y,WIDTH,HEIGHT[,Z], or NULL.
ALTER TABLE tokens RENAME COLUMN role TO former_role;
ALTER TABLE tokens ADD COLUMN role INTEGER NOT NULL DEFAULT 1 CHECK (role BETWEEN 1 AND 5);
UPDATE tokens SET role = former_role;
ALTER TABLE tokens DROP COLUMN former_role;
ALTER TABLE tokens ADD COLUMN rectangle TEXT;

-- Pictures under the map. `digest` is the picture's SHA-256 in hexadecimal.
CREATE TABLE backgrounds (
    name TEXT PRIMARY KEY,
    rectangle TEXT NOT NULL,
    digest TEXT NOT NULL,
    picture BLOB NOT NULL
) STRICT;

-- Lua modules, each with the last failure of its present source.
CREATE TABLE behaviours (
    name TEXT PRIMARY KEY,
    revision INTEGER NOT NULL,
    failed_at INTEGER,
    failed_line INTEGER,
    failure TEXT,
    source TEXT NOT NULL
) STRICT;

-- The rectangles of area servers. `epoch` rises whenever one is set.
CREATE TABLE areas (
    name TEXT PRIMARY KEY,
    rectangle TEXT NOT NULL,
    epoch INTEGER NOT NULL
) STRICT;

-- Tickets that have not been used, by their SHA-256.
CREATE TABLE tickets (
    hash BLOB PRIMARY KEY CHECK (length(hash) = 32),
    "character" TEXT NOT NULL,
    expires_at INTEGER NOT NULL
) STRICT;
CREATE INDEX tickets_by_expiry ON tickets (expires_at);

-- Who is logged in, and on which run of which server, so that a crash leaves nobody online.
CREATE TABLE players (
    "character" TEXT PRIMARY KEY,
    login INTEGER NOT NULL,
    server INTEGER NOT NULL,
    seen_at INTEGER NOT NULL
) STRICT;

-- The characters that visitors have made for themselves.
CREATE TABLE guests (
    "character" TEXT PRIMARY KEY,
    seen_at INTEGER NOT NULL
) STRICT;
CREATE INDEX guests_by_time ON guests (seen_at);
