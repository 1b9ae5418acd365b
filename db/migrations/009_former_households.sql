-- What an object's `household` property may still hold, although no household has it any more: a
-- name from before a rename, or the name or id of a deleted household. `key` is that text, folded.
-- `household` is the renamed household, and NULL once it is deleted.
CREATE TABLE former_households (
    key TEXT PRIMARY KEY,
    household TEXT REFERENCES world_objects
) STRICT, WITHOUT ROWID;
CREATE INDEX former_households_by_household ON former_households (household)
    WHERE household IS NOT NULL;
