-- A revoked token keeps its row, so that its id and name still say who did what.
CREATE TABLE tokens (
    id INTEGER PRIMARY KEY,
    hash BLOB NOT NULL UNIQUE CHECK (length(hash) = 32),
    role INTEGER NOT NULL CHECK (role BETWEEN 1 AND 3),
    name TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    revoked_at INTEGER
) STRICT;
