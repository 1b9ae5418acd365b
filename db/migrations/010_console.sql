-- What an audited action did, in words. NULL where the action gave none.
ALTER TABLE audit ADD COLUMN summary TEXT;

-- The reports that were accepted, and the requests that were refused, in the period that starts at
-- `at`. A period with neither has no row.
CREATE TABLE activity (
    at INTEGER PRIMARY KEY,
    reports INTEGER NOT NULL,
    refusals INTEGER NOT NULL
) STRICT;

-- Adding a rule deletes those that ended long ago, which must not read every rule.
CREATE INDEX rules_by_end ON rules (ended_at) WHERE ended_at IS NOT NULL;
