-- The clock as the server last saw it. `steady` can be compared only within one `boot` of the
-- machine. `lead` is how far the clock has jumped forward, and `doubted_for` how long the server has
-- run since.
CREATE TABLE clock (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    wall INTEGER NOT NULL,
    steady INTEGER NOT NULL,
    boot TEXT NOT NULL,
    lead INTEGER NOT NULL CHECK (lead >= 0),
    doubted_for INTEGER NOT NULL
) STRICT;
