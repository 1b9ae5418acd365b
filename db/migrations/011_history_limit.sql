-- About what the series and their blocks take on disk, for census.history_bytes.
ALTER TABLE census ADD COLUMN history_bytes INTEGER NOT NULL DEFAULT 0;
UPDATE census SET history_bytes = (SELECT 300 * count(*) FROM series)
    + (SELECT ifnull(sum(length(points) + 32), 0) FROM blocks);

-- The highest priority that the series had in any sample. When the history is over its limit, the
-- lowest go first. An older series gets what one report of 32 species gives.
ALTER TABLE series ADD COLUMN priority INTEGER NOT NULL DEFAULT 0;
UPDATE series SET priority =
    iif(kind = 0 AND subject > 0 AND channel = 0 AND line = 0, 536870912, 524288);
CREATE INDEX series_by_priority ON series (priority);
CREATE INDEX series_by_first_day ON series (first_at / 86400000, priority DESC);
