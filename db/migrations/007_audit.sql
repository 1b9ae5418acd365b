-- What admins and publishers did. A row is written before its action, and `outcome` after it, so a
-- crash in between leaves a row without one. `token` is NULL for a command on the data folder.
CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    token INTEGER REFERENCES tokens (id),
    address TEXT,
    action TEXT NOT NULL,
    detail TEXT NOT NULL,
    outcome TEXT
) STRICT;
CREATE INDEX audit_by_time ON audit (at);
