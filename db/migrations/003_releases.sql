-- TUF's files: every root, and the last few of each other role.
CREATE TABLE signed_files (
    role INTEGER NOT NULL CHECK (role BETWEEN 0 AND 3),
    version INTEGER NOT NULL CHECK (version > 0),
    expires INTEGER NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (role, version)
) STRICT;

-- The server's own keys, and those that it has offered for the next root.
CREATE TABLE online_keys (
    id INTEGER PRIMARY KEY,
    seed BLOB NOT NULL CHECK (length(seed) = 32)
) STRICT;

-- A signed release whose files are all there.
CREATE TABLE releases (
    id INTEGER PRIMARY KEY,
    version TEXT NOT NULL,
    platform TEXT NOT NULL,
    manifest_sha256 BLOB NOT NULL CHECK (length(manifest_sha256) = 32),
    manifest_size INTEGER NOT NULL,
    size INTEGER NOT NULL,
    files INTEGER NOT NULL,
    notes TEXT NOT NULL,
    critical INTEGER NOT NULL CHECK (critical IN (0, 1)),
    published_at INTEGER NOT NULL,
    withdrawn INTEGER NOT NULL DEFAULT 0 CHECK (withdrawn IN (0, 1)),
    UNIQUE (version, platform)
) STRICT;

-- The share of a track's installs that a release is offered to.
CREATE TABLE offers (
    release INTEGER NOT NULL REFERENCES releases ON DELETE CASCADE,
    track TEXT NOT NULL,
    percent INTEGER NOT NULL CHECK (percent BETWEEN 0 AND 100),
    PRIMARY KEY (release, track)
) STRICT, WITHOUT ROWID;
