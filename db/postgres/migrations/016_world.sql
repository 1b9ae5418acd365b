-- The tables of db/migrations/016_world.sql, which describes them.
ALTER TABLE templates ADD COLUMN revision BIGINT NOT NULL DEFAULT 1;
ALTER TABLE characters ADD COLUMN revision BIGINT NOT NULL DEFAULT 1;
ALTER TABLE world_objects ADD COLUMN revision BIGINT NOT NULL DEFAULT 1;
CREATE TABLE armorial_revision (
    singleton BIGINT PRIMARY KEY CHECK (singleton = 1),
    revision BIGINT NOT NULL
);

ALTER TABLE tokens RENAME COLUMN role TO former_role;
ALTER TABLE tokens ADD COLUMN role BIGINT NOT NULL DEFAULT 1 CHECK (role BETWEEN 1 AND 5);
UPDATE tokens SET role = former_role;
ALTER TABLE tokens DROP COLUMN former_role;
ALTER TABLE tokens ADD COLUMN rectangle TEXT COLLATE "C";

CREATE TABLE backgrounds (
    name TEXT COLLATE "C" PRIMARY KEY,
    rectangle TEXT COLLATE "C" NOT NULL,
    digest TEXT COLLATE "C" NOT NULL,
    picture BYTEA NOT NULL
);

CREATE TABLE behaviours (
    name TEXT COLLATE "C" PRIMARY KEY,
    revision BIGINT NOT NULL,
    failed_at BIGINT,
    failed_line BIGINT,
    failure TEXT COLLATE "C",
    source TEXT COLLATE "C" NOT NULL
);

CREATE TABLE areas (
    name TEXT COLLATE "C" PRIMARY KEY,
    rectangle TEXT COLLATE "C" NOT NULL,
    epoch BIGINT NOT NULL
);

CREATE TABLE tickets (
    hash BYTEA PRIMARY KEY CHECK (length(hash) = 32),
    "character" TEXT COLLATE "C" NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX tickets_by_expiry ON tickets (expires_at);

CREATE TABLE players (
    "character" TEXT COLLATE "C" PRIMARY KEY,
    login BIGINT NOT NULL,
    server BIGINT NOT NULL,
    seen_at BIGINT NOT NULL
);

CREATE TABLE guests (
    "character" TEXT COLLATE "C" PRIMARY KEY,
    seen_at BIGINT NOT NULL
);
CREATE INDEX guests_by_time ON guests (seen_at);
