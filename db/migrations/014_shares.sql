-- Old batches of leases are deleted twice a minute, by a scan of about a thousand rows. That writes
-- far less than keeping an index up to date each second.
DROP INDEX lease_batches_by_time;

-- `sender` is 16 bits of a keyed hash of the network that a report came from. That tells senders
-- apart, and is too short to lead back to an address. Earlier reports count as from many senders.
ALTER TABLE feedback ADD COLUMN sender INTEGER NOT NULL DEFAULT 0;
ALTER TABLE feedback ADD COLUMN bytes INTEGER NOT NULL DEFAULT 0;
UPDATE feedback SET sender = id % 65536, bytes = 120 + length(CAST(
    coalesce(version, '') || coalesce(platform, '') || coalesce(runtime, '') ||
    coalesce(channel, '') || coalesce(contact, '') || coalesce(title, '') || coalesce(text, '') ||
    coalesce(comment, '') AS BLOB));
CREATE INDEX feedback_by_sender ON feedback (kind, sender, position);

-- The sum of `bytes` for each kind and sender. The sender -1 stands for all of them.
CREATE TABLE feedback_shares (
    kind INTEGER NOT NULL,
    sender INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    PRIMARY KEY (kind, sender)
) STRICT, WITHOUT ROWID;
CREATE INDEX feedback_shares_by_size ON feedback_shares (kind, bytes);
INSERT INTO feedback_shares SELECT kind, sender, sum(bytes) FROM feedback GROUP BY kind, sender;
INSERT INTO feedback_shares SELECT kind, -1, sum(bytes) FROM feedback GROUP BY kind;

-- Like `origin`, but for IPv6 it stands for the /48, which has one share of the catalogue.
ALTER TABLE species ADD COLUMN wide_origin INTEGER NOT NULL DEFAULT 0;
UPDATE species SET wide_origin = origin;
CREATE INDEX species_by_wide_origin ON species (wide_origin, bytes);
