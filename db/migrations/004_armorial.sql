-- `properties` holds what a row itself sets, packed as server/armorial/properties.c describes.
-- `key` is the folded name.

CREATE TABLE templates (
    key TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    parent TEXT REFERENCES templates,
    properties BLOB NOT NULL
) STRICT;
CREATE INDEX templates_by_parent ON templates (parent) WHERE parent IS NOT NULL;

-- Players' data has a table of its own, so that reloading the world never touches it.
CREATE TABLE characters (
    id TEXT PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    template TEXT REFERENCES templates,
    hidden INTEGER NOT NULL CHECK (hidden IN (0, 1)),
    properties BLOB NOT NULL
) STRICT;
CREATE INDEX characters_by_template ON characters (template) WHERE template IS NOT NULL;

-- A name that a character has left, until someone takes it.
CREATE TABLE former_names (
    key TEXT PRIMARY KEY,
    character TEXT NOT NULL REFERENCES characters
) STRICT, WITHOUT ROWID;
CREATE INDEX former_names_by_character ON former_names (character);

-- Households (kind 1), items, creatures and places. No id is both here and in `characters`.
CREATE TABLE world_objects (
    id TEXT PRIMARY KEY,
    key TEXT NOT NULL,
    name TEXT NOT NULL,
    template TEXT REFERENCES templates,
    hidden INTEGER NOT NULL CHECK (hidden IN (0, 1)),
    properties BLOB NOT NULL,
    kind INTEGER NOT NULL CHECK (kind BETWEEN 1 AND 4)
) STRICT;
CREATE UNIQUE INDEX households_by_key ON world_objects (key) WHERE kind = 1;
CREATE INDEX world_objects_by_template ON world_objects (template) WHERE template IS NOT NULL;
