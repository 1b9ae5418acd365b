-- A copy of what the signed targets say about a recall. The fallback is a version, or empty.
ALTER TABLE releases ADD COLUMN recalled INTEGER NOT NULL DEFAULT 0 CHECK (recalled IN (0, 1));
ALTER TABLE releases ADD COLUMN fallback TEXT NOT NULL DEFAULT '';

-- The release's files may have been deleted, all but its manifest.
ALTER TABLE releases ADD COLUMN pruned INTEGER NOT NULL DEFAULT 0 CHECK (pruned IN (0, 1));
