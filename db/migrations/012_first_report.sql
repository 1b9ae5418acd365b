-- When the name first came in a report. It is 0 for names from before this column, whose series'
-- first sample stands in.
ALTER TABLE names ADD COLUMN named_at INTEGER NOT NULL DEFAULT 0;
